"""A stand-in for a server that ignores some fields, as gRPC does with any that it does not know."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import grpc

from tests.support.wire import SERVICE, Stub, pb

_METHODS = ("Describe", "Hash", "HashBatch", "HashStream", "Prehash", "PrehashStream")
_REQUEST_FIELDS = {
    *("extra_algorithms", "expected_digests", "source", "path", "path_bytes"),
    *("packed_items", "packed_ends"),
}
# A scheme that needs `public_key` fails without it, so the reply loses its proof instead.
_REPLY_FIELDS = {"scheme"}


class Forgetful:
    """Passes calls to a real server, without those fields in the hashing calls that it picks.

    `forgets` is given each hashing call's number, from 0. A test fails if nothing was forgotten.
    """

    def __init__(self, upstream: Stub, forgets: Callable[[int], bool] = lambda _: True) -> None:
        self.calls = 0
        self._upstream = upstream
        self._forgets = forgets
        self._has_forgotten = False
        handlers = {name: self._handler(name) for name in _METHODS}
        handlers["Chunk"] = grpc.stream_stream_rpc_method_handler(
            self._chunk, pb.ChunkRequest.FromString, pb.ChunkResponse.SerializeToString
        )
        service = grpc.method_handlers_generic_handler(SERVICE.full_name, handlers)
        self._server = grpc.server(ThreadPoolExecutor(2), [service])
        self.address = f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"

    def __enter__(self) -> Self:
        self._server.start()
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        self._server.stop(0).wait()
        assert error_type or self._has_forgotten, "no call had a field to forget"

    def _handler(self, name: str) -> grpc.RpcMethodHandler:
        def answer(stream: Iterator[Any], context: grpc.ServicerContext) -> bytes:
            requests = list(stream)
            is_picked = name != "Describe" and self._picks_next_call()
            if is_picked:
                for request in requests:
                    self._forget(request, _REQUEST_FIELDS)
            call = getattr(self._upstream, name)
            try:
                reply = call(iter(requests) if name.endswith("Stream") else requests[0])
            except grpc.RpcError as error:
                context.abort(error.code(), error.details())
            if is_picked:
                self._forget(reply, _REPLY_FIELDS)
            return reply.SerializeToString()

        # On the wire, a unary call is a stream of one request.
        return grpc.stream_unary_rpc_method_handler(
            answer, getattr(pb, f"{name}Request").FromString
        )

    def _chunk(self, stream: Iterator[Any], _: grpc.ServicerContext) -> Iterator[Any]:
        requests = list(stream)
        for request in requests:
            self._forget(request, _REQUEST_FIELDS)
        yield from self._upstream.Chunk(iter(requests))

    def _picks_next_call(self) -> bool:
        number = self.calls
        self.calls += 1
        return self._forgets(number)

    def _forget(self, message: Any, names: set[str]) -> None:
        for field, _ in message.ListFields():
            if field.name in names:
                message.ClearField(field.name)
                self._has_forgotten = True
