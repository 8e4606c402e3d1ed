"""A field that states a body's digest is checked or refused: on every route, wherever it stands."""

import base64
import gzip
import hashlib
import http.client
import json
import socket
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

import h2.connection
import h2.events
import pytest

from tests.support.http import request
from tests.support.raw import framed
from tests.support.tools import program, run
from tests.support.wire import Code, Server, digest, pb, refused

Fields = dict[str, str]
NAMES = ["Content-Digest", "Repr-Digest", "Content-MD5"]
# Each route's method and body, and whether it checks a header and a trailer.
ROUTES = {
    "/v1/hash": ("POST", b"abc", True, False),
    "/v1/batch": ("POST", b'{"items": ["YWJj"]}', True, True),
    "/v1/objects": ("POST", b'{"source": "data"}', True, True),
    "/v1/describe": ("GET", b"", True, True),
    "/v1/prehash?scheme=ecdsa": ("POST", b"abc", False, False),
    "/v1/chunk": ("POST", b"abc", False, False),
    "/v1/openapi.json": ("GET", b"", False, False),
    "/metrics": ("GET", b"", False, False),
    "/healthz": ("GET", b"", False, False),
}
# The example of RFC 9530, section 2, and its digests in appendix D.
RFC_BODY = b'{"hello": "world"}'
SHA256 = "sha-256=:X48E9qOokqqrvdts8nOJRJN3OWDUoyWxBf7kbu9DBPE=:"
WRONG_SHA256 = SHA256.replace("X48", "Y48")
MD5 = "md5=:Sd/dVLAcvNLSq16eXua5uQ==:"


@dataclass
class Message:
    method: str
    target: str
    body: bytes
    headers: Fields = field(default_factory=dict)
    trailers: Fields = field(default_factory=dict)


Send = Callable[[Message], tuple[int, str]]


def stating(name: str, body: bytes) -> Fields:
    if name == "Content-MD5":
        return {name: base64.b64encode(hashlib.md5(body).digest()).decode()}
    return {name: f"sha-256=:{base64.b64encode(hashlib.sha256(body).digest()).decode()}:"}


def connect(address: str) -> socket.socket:
    host, port = address.split(":")
    return socket.create_connection((host, int(port)), timeout=60)


def by_http1(address: str, message: Message) -> tuple[int, str]:
    def section(fields: Fields) -> bytes:
        return "".join(f"{name}: {value}\r\n" for name, value in fields.items()).encode() + b"\r\n"

    start = f"{message.method} {message.target} HTTP/1.1\r\n".encode()
    head = section({"Host": "localhost", "Transfer-Encoding": "chunked"} | message.headers)
    chunk = b"%x\r\n%b\r\n" % (len(message.body), message.body) if message.body else b""
    with connect(address) as client:
        client.sendall(start + head + chunk + b"0\r\n" + section(message.trailers))
        reply = http.client.HTTPResponse(client)
        reply.begin()
        return reply.status, reply.read().decode()


def by_http2(address: str, message: Message) -> tuple[int, str]:
    """The text is the body, or else gRPC's message."""
    connection = h2.connection.H2Connection()
    connection.initiate_connection()
    target = {":method": message.method, ":path": message.target}
    origin = {":scheme": "http", ":authority": "localhost"}
    connection.send_headers(1, list((target | origin | message.headers).items()))
    connection.send_data(1, message.body, end_stream=not message.trailers)
    if message.trailers:
        connection.send_headers(1, list(message.trailers.items()), end_stream=True)
    head: dict[bytes, bytes] = {}
    body = b""
    with connect(address) as client:
        while True:
            client.sendall(connection.data_to_send())
            received = client.recv(1 << 16)
            assert received, "the server closed the connection"
            for event in connection.receive_data(received):
                if isinstance(event, h2.events.ResponseReceived):
                    head = dict(event.headers)
                elif isinstance(event, h2.events.DataReceived):
                    body += event.data
                    connection.acknowledge_received_data(event.flow_controlled_length, 1)
                elif isinstance(event, h2.events.StreamEnded):
                    return int(head[b":status"]), (body or head.get(b"grpc-message", b"")).decode()


@pytest.fixture(scope="module")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    with Server(f"--source=data={tmp_path_factory.mktemp('source')}") as running:
        yield running


@pytest.fixture(params=[by_http1, by_http2], ids=["HTTP/1.1", "HTTP/2"])
def send(request: pytest.FixtureRequest, server: Server) -> Send:
    return partial(request.param, server.address)


@pytest.mark.parametrize("place", ["header", "trailer", "announced trailer"])
@pytest.mark.parametrize("target", ROUTES)
def test_each_field_is_checked_or_refused(send: Send, target: str, place: str) -> None:
    method, body, checks_header, checks_trailer = ROUTES[target]
    assert send(Message(method, target, body, trailers={"X-Note": "harmless"}))[0] == 200
    is_checked = checks_header if place == "header" else checks_trailer
    for name in NAMES:
        for stated_body, status_if_checked in [(body, 200), (b"other", 422)]:
            message = Message(method, target, body)
            fields = message.headers if place == "header" else message.trailers
            fields.update(stating(name, stated_body))
            if place == "announced trailer":
                message.headers["Trailer"] = f"X-Note, {name}"
            status, text = send(message)
            assert status == (status_if_checked if is_checked else 400), (name, text)
            assert is_checked or name in text


@pytest.mark.parametrize("target", ROUTES)
def test_a_field_that_could_check_nothing_is_refused(send: Send, target: str) -> None:
    method, body, *_ = ROUTES[target]
    useless = [
        ("Content-Digest", "unixsum=:GQU=:"),
        ("Repr-Digest", "sha-384=:GQU=:"),
        ("Repr-Digest", "sha-256=:GQU=:"),
        ("Repr-Digest", SHA256.replace(":", "")),
        ("Repr-Digest", SHA256.upper()),
        ("Content-Digest", ""),
        ("Content-MD5", ""),
        ("Content-MD5", hashlib.md5(body).hexdigest()),
        ("Digest", SHA256.replace(":", "")),
    ]
    for name, value in useless:
        for place in ("headers", "trailers"):
            status, text = send(Message(method, target, body, **{place: {name: value}}))
            assert status == 400 and name in text, (place, name, value)
    for name in NAMES:
        assert send(Message(method, target, body, {"Trailer": name}))[0] == 400


@pytest.mark.parametrize("target", ["/v1/hash", "/v1/batch"])
def test_a_right_header_does_not_excuse_another_field(send: Send, target: str) -> None:
    method, body, *_ = ROUTES[target]
    right = stating("Content-Digest", body)
    repeated = Message(method, target, body, right | {"Trailer": "Content-Digest"}, right)
    assert send(repeated)[0] == 200
    for name in NAMES:
        assert send(Message(method, target, body, right, stating(name, b"")))[0] in (400, 422)
    assert send(Message(method, target, body, right | stating("Content-MD5", b"")))[0] == 422


@pytest.mark.parametrize("target", ["/v1/hash", "/v1/batch", "/v1/objects"])
def test_an_encoded_body_is_refused_whichever_digest_it_states(send: Send, target: str) -> None:
    method, body, *_ = ROUTES[target]
    packed = gzip.compress(body)
    for name in NAMES:
        for stated_body in (body, packed):
            headers = {"Content-Encoding": "gzip"} | stating(name, stated_body)
            status, text = send(Message(method, target, packed, headers))
            assert status == 400 and "Content-Encoding" in text


@pytest.mark.parametrize("name", ["Content-Digest", "Repr-Digest"])
@pytest.mark.parametrize(
    ("value", "status"),
    [
        (SHA256, 200),
        (f"unixsum=:GQU=:, {MD5};note, {SHA256}", 200),
        ("sha=:07CavjDP4u3/TungoUHJO/Wzr4c=:,crc32c=:Q3lHIA==:", 200),
        (f"{MD5}, {WRONG_SHA256}", 422),
        (f"{WRONG_SHA256}, {SHA256}", 422),
    ],
)
def test_every_known_member_counts(server: Server, name: str, value: str, status: int) -> None:
    reply = request(server, "/v1/hash", RFC_BODY, headers={name: value})
    assert reply.status == status, reply.text
    if status == 200:
        assert reply.json["hex"] == digest(RFC_BODY).hex() and reply.json["expected_digest_count"]
        assert request(server, "/v1/hash", RFC_BODY + b"\n", headers={name: value}).status == 422


@pytest.mark.parametrize("version", ["--http1.1", "--http2-prior-knowledge"])
def test_curls_upload_is_checked(server: Server, data: bytes, version: str) -> None:
    def upload(stated_body: bytes) -> Fields:
        header = f"Content-MD5: {stating('Content-MD5', stated_body)['Content-MD5']}"
        command = [program("curl"), "-sS", "--noproxy", "*", version, "-H", header, "-T", "-"]
        printed = run(*command, f"http://{server.address}/v1/hash", input=data).stdout
        return dict(json.loads(printed))

    assert upload(data)["hex"] == digest(data).hex()
    assert upload(data[:-1])["code"] == "DATA_LOSS"


def test_a_trailer_after_the_first_page_takes_the_summarys_place(
    server: Server, data: bytes
) -> None:
    message = Message("POST", "/v1/chunk", data * 4, trailers=stating("Content-Digest", b""))
    _, text = by_http1(server.address, message)
    assert "summary" not in text and "Content-Digest" in text.splitlines()[-1]


@pytest.mark.parametrize("name", NAMES)
def test_grpc_and_the_metrics_port_refuse_them(server: Server, name: str) -> None:
    fields = stating(name, b"other")
    call = pb.HashRequest(data=b"abc")
    with refused(Code.INVALID_ARGUMENT, name, "expected_digests"):
        server.stub.Hash(call, metadata=[(name.lower(), fields[name])])
    grpc_head = {"content-type": "application/grpc"}
    message = Message("POST", "/hashlane.v1.HashService/Hash", framed(call), grpc_head, fields)
    assert name in by_http2(server.address, message)[1]
    for place in ("headers", "trailers"):
        message = Message("GET", "/healthz", b"", **{place: fields})
        assert by_http1(server.metrics_address, message)[0] == 400
