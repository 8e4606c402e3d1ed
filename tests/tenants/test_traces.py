"""Spans, as a receiver of our own decodes them with OpenTelemetry's schema."""

import contextlib
import http.server
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc

from tests.support.http import request
from tests.support.tenants import write_tenants
from tests.support.tools import eventually
from tests.support.wire import MIB, digest, pb

TRACE, PARENT = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"


class Receiver(trace_service_pb2_grpc.TraceServiceServicer):
    def __init__(self):
        self.spans, self.resource, self.env = [], {}, {"NO_PROXY": "*", "no_proxy": "*"}

    def Export(self, export, context):
        for group in export.resource_spans:
            self.resource = attributes(group.resource)
            self.spans += [span for scope in group.scope_spans for span in scope.spans]
        return trace_service_pb2.ExportTraceServiceResponse()

    def listens_at(self, port, protocol):
        self.env["OTEL_EXPORTER_OTLP_ENDPOINT"] = f"http://127.0.0.1:{port}"
        self.env |= {"OTEL_EXPORTER_OTLP_PROTOCOL": protocol, "OTEL_BSP_SCHEDULE_DELAY": "20"}
        return self


@contextlib.contextmanager
def over_http(receiver):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if self.path == "/v1/traces":
                receiver.Export(trace_service_pb2.ExportTraceServiceRequest.FromString(body), None)
            self.send_response(200)
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield receiver.listens_at(server.server_port, "http/protobuf")
        server.shutdown()


@contextlib.contextmanager
def over_grpc(receiver):
    server = grpc.server(ThreadPoolExecutor(1))
    trace_service_pb2_grpc.add_TraceServiceServicer_to_server(receiver, server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    yield receiver.listens_at(port, "grpc")
    server.stop(0)


@pytest.fixture(params=[over_http, over_grpc])
def receiver(request):
    with request.param(Receiver()) as running:
        yield running


def attributes(owner):
    def plain(value):
        found = getattr(value, value.WhichOneof("value"))
        return [plain(item) for item in found.values] if hasattr(found, "values") else found

    return {each.key: plain(each.value) for each in owner.attributes}


def stop(server):
    server.process.terminate()
    assert server.process.wait(60) == 0


def test_a_span_continues_the_callers_trace(start_server, receiver, tmp_path, data):
    file = write_tenants(tmp_path, team={"tokens": ["t"]})
    server = start_server("--tenant-file", file, "--request-log", env=receiver.env)
    metadata = [("authorization", "Bearer t"), ("traceparent", f"00-{TRACE}-{PARENT}-01")]
    _, call = server.stub.Hash.with_call(pb.HashRequest(data=data[:MIB]), metadata=metadata)
    (span,) = eventually(lambda: receiver.spans)
    assert (span.trace_id.hex(), span.parent_span_id.hex()) == (TRACE, PARENT)
    assert (span.name, span.kind) == ("hashlane.v1.HashService/Hash", span.SPAN_KIND_SERVER)
    found, seconds = attributes(span), (span.end_time_unix_nano - span.start_time_unix_nano) / 1e9
    required = [found[f"rpc.{key}"] for key in ("system.name", "method", "response.status_code")]
    assert required == ["grpc", span.name, "OK"]
    assert found["hashlane.request_id"] == dict(call.initial_metadata())["x-request-id"]
    assert (found["hashlane.tenant"], found["hashlane.backends"]) == ("team", ["cpu"])
    assert found["hashlane.bytes"] == MIB and 0 < found["hashlane.queue_wait_seconds"] < seconds
    assert receiver.resource["service.name"] == "hashlane"
    eventually(lambda: f"trace_id={TRACE}" in server.log())


def test_a_span_shows_a_failover_and_a_failure(start_server, receiver, faulty):
    env = receiver.env | faulty.env() | {"OTEL_SERVICE_NAME": "edge"}
    server = start_server("--route=faulty,cpu", env=env)
    faulty.control.stray_every = 1
    assert server.stub.hash(b"abc").digest == digest(b"abc")
    assert request(server, "/v1/hash?backend=faulty", b"abc").status == 503
    eventually(lambda: len(receiver.spans) == 2)
    moved, failed = receiver.spans
    assert attributes(moved)["hashlane.backends"] == ["faulty", "cpu"]
    (event,) = moved.events
    assert (event.name, attributes(event)["hashlane.from"]) == ("failover", "faulty")
    assert moved.start_time_unix_nano <= event.time_unix_nano <= moved.end_time_unix_nano
    assert (moved.status.code, failed.status.code) == (0, failed.status.STATUS_CODE_ERROR)
    assert receiver.resource["service.name"] == "edge"


def test_the_last_spans_go_at_the_exit_unless_they_are_not_sampled(start_server, receiver):
    server = start_server(env=receiver.env | {"OTEL_BSP_SCHEDULE_DELAY": "600000"})
    for parent in (f"00-{TRACE}-{PARENT}-00", "malformed"):
        assert request(server, "/v1/hash", b"", headers={"traceparent": parent}).status == 200
    stop(server)
    (span,) = receiver.spans
    assert span.trace_id.hex() != TRACE and not span.parent_span_id


@pytest.mark.parametrize("off", [{"OTEL_SDK_DISABLED": "true"}, {"OTEL_TRACES_EXPORTER": "none"}])
def test_the_standard_variables_turn_it_off(start_server, receiver, off):
    server = start_server(env=receiver.env | off)
    server.stub.hash(b"abc")
    stop(server)
    assert receiver.spans == []


@pytest.mark.parametrize("protocol", ["http/protobuf", "grpc"])
@pytest.mark.parametrize("collector", ["refuses", "never answers"])
def test_an_absent_collector_costs_no_call(start_server, protocol, collector):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if collector == "never answers":
            port.listen()
        env = Receiver().listens_at(port.getsockname()[1], protocol).env
        server = start_server(env=env | {"OTEL_BSP_MAX_QUEUE_SIZE": "8"})
        assert {server.stub.hash(b"abc").digest for _ in range(200)} == {digest(b"abc")}
        stop(server)
