"""A server that is not hashlane's."""

import hashlib
import time
from concurrent.futures import ThreadPoolExecutor

import grpc

from hashlane import messages
from tests.support.wire import MIB


class Slow:
    """A stock gRPC server that takes `seconds` over each Hash, and notes whose turn it was."""

    def __init__(self, seconds, seconds_per_mib=0):
        self.backends, self.times, self.seconds = [], [], seconds

        def answer(request, _):
            if request.data:
                self.backends.append(request.backend)
                self.times.append(time.monotonic())
                time.sleep(self.seconds + seconds_per_mib * len(request.data) / MIB)
            return messages.HashResponse(digest=hashlib.new("sha512_256", request.data).digest())

        def handler(function, request):
            return grpc.unary_unary_rpc_method_handler(
                function, request.FromString, lambda reply: reply.SerializeToString()
            )

        described = messages.DescribeResponse(limits={"max_message_bytes": MIB})
        handlers = {
            "Hash": handler(answer, messages.HashRequest),
            "Describe": handler(lambda *_: described, messages.DescribeRequest),
        }
        service = grpc.method_handlers_generic_handler("hashlane.v1.HashService", handlers)
        self.server = grpc.server(ThreadPoolExecutor(4), [service])
        self.address = f"127.0.0.1:{self.server.add_insecure_port('127.0.0.1:0')}"

    def __enter__(self):
        self.server.start()
        return self

    def __exit__(self, *_):
        self.server.stop(0)
