"""Stock grpcio, with messages that Google's protoc makes from the schema."""

import itertools
import queue
import struct
import tempfile
from pathlib import Path
from types import SimpleNamespace

import grpc
import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from grpc_tools import protoc

from tests.support.algorithms import by_peer
from tools.served import ROOT, Served

Code = grpc.StatusCode
KIB, MIB = 1 << 10, 1 << 20


def _compile_schema():
    name = "hashlane/v1/hash_service.proto"
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "schema.bin")
        assert protoc.main(["protoc", f"-I{ROOT / 'proto'}", f"-o{out}", name]) == 0
        pool = descriptor_pool.DescriptorPool()
        pool.Add(descriptor_pb2.FileDescriptorSet.FromString(out.read_bytes()).file[0])
    return pool.FindFileByName(name)


SCHEMA = _compile_schema()
SERVICE = SCHEMA.services_by_name["HashService"]
pb = SimpleNamespace(
    **{name: message_factory.GetMessageClass(m) for name, m in SCHEMA.message_types_by_name.items()}
)


def open_channel(address, credentials=None):
    """A channel with a connection of its own."""
    options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
    if address.startswith("unix:"):
        options.append(("grpc.default_authority", "localhost"))
    if credentials:
        return grpc.secure_channel(address, credentials, options)
    return grpc.insecure_channel(address, options)


def packed_ends(*offsets):
    return struct.pack(f"<{len(offsets)}I", *offsets)


def packed(items, **fields):
    ends = packed_ends(*itertools.accumulate(map(len, items)))
    return pb.HashBatchRequest(packed_items=b"".join(items), packed_ends=ends, **fields)


class Stub:
    """The service's calls under their own names, and shorthands for the common ones."""

    def __init__(self, channel):
        self.channel = channel
        for method in SERVICE.methods:
            sides = (method.client_streaming, method.server_streaming)
            kind = "_".join("stream" if streaming else "unary" for streaming in sides)
            call = getattr(channel, kind)(
                f"/{SERVICE.full_name}/{method.name}",
                lambda request: request.SerializeToString(),
                getattr(pb, method.output_type.name).FromString,
            )
            setattr(self, method.name, call)

    def hash(self, data=b"", **options):
        return self.Hash(pb.HashRequest(data=data, **options))

    def batch(self, items, **options):
        return self.HashBatch(pb.HashBatchRequest(items=items, **options))

    def stream(self, pieces, **options):
        return self.HashStream(requests(pb.HashStreamRequest, pieces, **options))

    def describe(self):
        return self.Describe(pb.DescribeRequest())


class Server(Served):
    """A server, with a stub connected to it."""

    def __init__(self, *flags, **settings):
        super().__init__(*flags, **settings)
        self.stub = Stub(open_channel(self.address))

    def stop(self):
        if hasattr(self, "stub"):
            self.stub.channel.close()
        super().stop()


class OpenStream:
    """A HashStream that the test feeds by hand."""

    def __init__(self, stub, timeout=None, **first):
        self._requests = queue.Queue()
        self.call = stub.HashStream.future(iter(self._requests.get, None), timeout=timeout)
        self.send(**first)

    def send(self, **fields):
        self._requests.put(pb.HashStreamRequest(**fields))

    def close(self):
        self._requests.put(None)

    def finish(self):
        self.send(finish=True)
        self.close()
        return self.call.result()


def requests(message, pieces, end="finish", **options):
    yield message(**options)
    yield from (message(data=piece) for piece in pieces)
    yield message(**{end: True})


def suspend(stub, pieces, **options):
    return stub.HashStream(requests(pb.HashStreamRequest, pieces, "suspend", **options))


def split(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


def digest(data, algorithm="sha512/256"):
    return by_peer(data, algorithm)


def refused(code, *phrases):
    """Expects a call to fail with this code, and with a message that has these phrases."""

    def check(error):
        assert error.code() == code, error.details()
        assert all(phrase in error.details() for phrase in phrases), error.details()
        return True

    return pytest.raises(grpc.RpcError, check=check)


def refused_before_the_upload(stub, options, code, *phrases):
    """Hash fails, and so does a HashStream that has sent only its options."""
    with refused(code, *phrases):
        stub.hash(b"a", **options)
    stream = OpenStream(stub, timeout=20, **options)
    try:
        with refused(code, *phrases):
            stream.call.result()
    finally:
        stream.close()


def asking(algorithms):
    """The options that ask for all of these."""
    return {"algorithm": algorithms[0], "extra_algorithms": algorithms[1:]}


def digests_of(data, algorithms):
    return [(algorithm, digest(data, algorithm)) for algorithm in algorithms]


def digests_in(reply):
    """Each algorithm and its digest, with the main one first."""
    parts = [reply, *reply.extra_digests]
    assert all(part.hex == part.digest.hex() for part in parts)
    return [(part.algorithm, part.digest) for part in parts]
