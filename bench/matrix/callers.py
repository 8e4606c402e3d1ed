"""The ways to do a job from this process. Each makes one call, and gives its digests in hex."""

import base64
import http.client
import json
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import grpc
from google.protobuf.message import Message

import hashlane
from bench.load import KIB
from bench.matrix.jobs import FOLDER, SOURCE, Feature, Job
from bench.matrix.programs import Outcome
from hashlane import messages

Caller = Callable[[Job, list[Path]], list[str]]
PIECE_BYTES = 256 * KIB


def timed_calls(caller: Caller, threads: ThreadPoolExecutor, job: Job) -> Outcome:
    each = map if job.case.at_once == 1 else threads.map
    start = time.process_time()
    digests = [digest for found in each(partial(caller, job), job.calls) for digest in found]
    return Outcome(time.process_time() - start, digests)


def _in_source(files: list[Path]) -> list[str]:
    return [str(file.relative_to(FOLDER)) for file in files]


class PythonCaller:
    def __init__(self, client: hashlane.Client) -> None:
        self._client = client

    def __call__(self, job: Job, files: list[Path]) -> list[str]:
        client = self._client
        first, *extras = job.algorithms
        match job.feature:
            case Feature.BATCH:
                items = map(Path.read_bytes, files)
                return [digest.hex() for digest in client.hash_batch(items, algorithm=first)]
            case Feature.PREHASH:
                return [client.prehash(files[0], "ecdsa", algorithm=first).signer_input.hex()]
            case Feature.CHUNK:
                return [chunk.digest.hex() for chunk in client.chunks(files[0], algorithm=first)]
            case Feature.SOURCE:
                objects = client.hash_objects(SOURCE, _in_source(files), algorithm=first)
                return [found.digest.hex() for found in objects]
        hashed = client.hash_file(files[0], algorithm=first, extra_algorithms=extras)
        return [hashed.hex, *(extra.digest.hex() for extra in hashed.extra_digests)]


class GrpcCaller:
    """A client as the schema's generated code makes it, in grpcio."""

    def __init__(self, channel: grpc.Channel) -> None:
        self._channel = channel

    def call(self, kind: str, name: str, request: Message | Iterator[Message]) -> Any:
        method = getattr(self._channel, kind)(
            f"/hashlane.v1.HashService/{name}",
            request_serializer=lambda message: message.SerializeToString(),
            response_deserializer=getattr(messages, f"{name}Response").FromString,
        )
        return method(request)

    def _send(self, name: str, file: Path, **options: object) -> Any:
        if file.stat().st_size > PIECE_BYTES:
            return self.call(
                "stream_unary", f"{name}Stream", _pieces(f"{name}Stream", file, options)
            )
        request = getattr(messages, f"{name}Request")(data=file.read_bytes(), **options)
        return self.call("unary_unary", name, request)

    def __call__(self, job: Job, files: list[Path]) -> list[str]:
        first, *extras = job.algorithms
        match job.feature:
            case Feature.BATCH:
                batch = messages.HashBatchRequest(
                    algorithm=first, items=[file.read_bytes() for file in files]
                )
                return [each.hex() for each in self.call("unary_unary", "HashBatch", batch).digests]
            case Feature.PREHASH:
                return [self._send("Prehash", files[0], algorithm=first, scheme="ecdsa").hex]
            case Feature.CHUNK:
                requests = _pieces("Chunk", files[0], {"algorithm": first})
                pages = self.call("stream_stream", "Chunk", requests)
                return [chunk.digest.hex() for page in pages for chunk in page.chunks]
            case Feature.SOURCE:
                paths = _in_source(files)
                request = messages.HashObjectsRequest(algorithm=first, source=SOURCE, paths=paths)
                pages = self.call("unary_stream", "HashObjects", request)
                return [found.hex for page in pages for found in page.objects]
        reply = self._send("Hash", files[0], algorithm=first, extra_algorithms=extras)
        return [each.hex for each in (reply, *reply.extra_digests)]


def _pieces(call: str, path: Path, options: dict[str, object]) -> Iterator[Message]:
    request = getattr(messages, f"{call}Request")
    with path.open("rb") as file:
        yield request(data=file.read(PIECE_BYTES), **options)
        while data := file.read(PIECE_BYTES):
            yield request(data=data)
    yield request(finish=True)


class HttpCaller(threading.local):
    """Each thread keeps a connection of its own."""

    def __init__(self, address: str) -> None:
        self._connection = http.client.HTTPConnection(address)
        self._last_used = 0.0

    def post(self, path: str, body: bytes) -> list[Any]:
        """Gives the reply's lines."""
        # The server closes a connection that has been idle for long.
        if time.monotonic() > self._last_used + 10:
            self._connection.close()
        self._connection.request("POST", f"/v1/{path}", body)
        self._last_used = time.monotonic()
        return [json.loads(line) for line in self._connection.getresponse().read().splitlines()]

    def __call__(self, job: Job, files: list[Path]) -> list[str]:
        first, *extras = job.algorithms
        query = f"?algorithm={first}" + "".join(f"&extra_algorithms={name}" for name in extras)
        match job.feature:
            case Feature.BATCH:
                body = batch_in_json(first, list(map(Path.read_bytes, files)))
                return [_hex(digest) for digest in self.post("batch", body)[0]["digests"]]
            case Feature.PREHASH:
                return [self.post(f"prehash{query}&scheme=ecdsa", files[0].read_bytes())[0]["hex"]]
            case Feature.CHUNK:
                pages = self.post(f"chunk{query}", files[0].read_bytes())
                return [_hex(chunk["digest"]) for page in pages for chunk in page["chunks"]]
            case Feature.SOURCE:
                request = {"algorithm": first, "source": SOURCE, "paths": _in_source(files)}
                pages = self.post("objects", json.dumps(request).encode())
                return [found["hex"] for page in pages for found in page["objects"]]
        (reply,) = self.post(f"hash{query}", files[0].read_bytes())
        return [each["hex"] for each in (reply, *reply.get("extra_digests", ()))]


def batch_in_json(algorithm: str, items: list[bytes]) -> bytes:
    texts = [base64.b64encode(item).decode() for item in items]
    return json.dumps({"algorithm": algorithm, "items": texts}).encode()


def _hex(in_base64: str) -> str:
    return base64.b64decode(in_base64).hex()
