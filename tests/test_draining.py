"""What SIGTERM does to health, to new calls and to open ones."""

import signal

from grpc_health.v1 import health_pb2, health_pb2_grpc

from support.tools import eventually, hashlane
from support.wire import Code, OpenStream, digest, refused


def open_stream(server):
    stream = OpenStream(server.stub, data=b"a")
    eventually(lambda: server.metric("hashlane_active_streams") == 1)
    return stream


def test_open_streams_finish_and_new_calls_are_refused(start_server):
    server = start_server()
    probe = ["health", "--metrics-listen", server.metrics_address]
    watch = health_pb2_grpc.HealthStub(server.stub.channel).Watch(health_pb2.HealthCheckRequest())
    assert next(watch).status == health_pb2.HealthCheckResponse.SERVING
    assert hashlane(*probe).stdout == b"serving\n"
    stream = open_stream(server)

    server.process.send_signal(signal.SIGTERM)
    assert next(watch).status == health_pb2.HealthCheckResponse.NOT_SERVING
    assert hashlane(*probe, code=1).stdout == b"not serving\n"
    with refused(Code.UNAVAILABLE, "draining"):
        server.stub.hash()
    stream.send(data=b"bc")
    assert stream.finish().digest == digest(b"abc")
    assert server.process.wait() == 0


def test_the_grace_period_ends_a_stream_that_does_not(start_server):
    server = start_server("--grace-period", "200ms")
    stream = open_stream(server)
    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait() == 0 and "unfinished_calls=1" in server.log()
    with refused(Code.UNAVAILABLE):
        stream.call.result()
    stream.close()


def test_a_second_signal_cuts_the_grace_period_short(start_server):
    server = start_server("--grace-period", "1h", "--idle-timeout", "1h")
    stream = open_stream(server)
    server.process.send_signal(signal.SIGINT)
    eventually(lambda: "draining" in server.log())
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait() == 0
    stream.close()
