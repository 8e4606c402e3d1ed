"""Lets one test body drive both Python clients, and a scripted server for them to call."""

import asyncio
import contextlib
import inspect
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor

import grpc

import hashlane
from tests.support.script import Script
from tests.support.wire import SERVICE, digest, pb

KINDS = ["blocking", "asyncio"]


class Awaited:
    """An asyncio object, behind the interface of its blocking twin."""

    def __init__(self, inner, loop):
        self._inner, self._loop = inner, loop

    def __getattr__(self, name):
        value = getattr(self._inner, "aclose" if name == "close" and self._is_iterator() else name)
        if not callable(value):
            return value
        return lambda *arguments, **options: self._run(value, *arguments, **options)

    def __iter__(self):
        return self

    def __next__(self):
        if (item := self._run(anext, self._inner, None)) is None:
            raise StopIteration
        return item

    def _is_iterator(self):
        return isinstance(self._inner, AsyncIterator)

    def _run(self, function, *arguments, **options):
        async def call():
            result = function(*arguments, **options)
            return await result if inspect.isawaitable(result) else result

        result = self._loop.run_until_complete(call())
        is_async = isinstance(result, hashlane.AsyncHasher | AsyncIterator)
        return Awaited(result, self._loop) if is_async else result


@contextlib.contextmanager
def connected(kind, *address, in_process=False, **settings):
    make = hashlane.Client if kind == "blocking" else hashlane.AsyncClient
    make = make.in_process if in_process else make
    if kind == "blocking":
        with make(*address, **settings) as client:
            yield client
    else:
        with asyncio.Runner() as runner:
            client = Awaited(make(*address, **settings), runner.get_loop())
            with contextlib.closing(client):
                yield client


class Scripted:
    """Answers Hash, after failing with each of `failures`: a code, a message and any trailers."""

    def __init__(self, *failures, listen="127.0.0.1:0", credentials=None):
        self.failures = Script(failures)
        self.calls = []
        handler = grpc.unary_unary_rpc_method_handler(self._hash, pb.HashRequest.FromString)
        service = grpc.method_handlers_generic_handler(SERVICE.full_name, {"Hash": handler})
        self._server = grpc.server(ThreadPoolExecutor(2), [service])
        if credentials:
            port = self._server.add_secure_port(listen, credentials)
        else:
            port = self._server.add_insecure_port(listen)
        self.address = listen if listen.startswith("unix:") else f"127.0.0.1:{port}"

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, error_type, *_):
        self._server.stop(0).wait()
        if not error_type:
            self.check_used()

    def check_used(self):
        self.failures.check_used()

    def _hash(self, request, context):
        self.calls.append(dict(context.invocation_metadata()))
        if failure := self.failures.take(otherwise=None):
            code, details, *trailers = failure
            context.set_trailing_metadata(trailers)
            context.abort(code, details)
        return pb.HashResponse(digest=digest(request.data)).SerializeToString()
