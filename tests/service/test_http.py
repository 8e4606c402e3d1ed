"""POST /v1/hash, through curl."""

import base64
import http.client
import json
import socket
from urllib.parse import quote

import pytest

from tests.support.tools import eventually, program, run
from tests.support.wire import MIB, OpenStream, digest


def curl(server, target, *flags, data=b""):
    command = [program("curl"), "-sS", "--noproxy", "*", "-w", "%{http_code}", *flags]
    body, status = run(*command, f"http://{server.address}{target}", input=data).stdout.splitlines()
    return int(status), json.loads(body)


@pytest.mark.parametrize(
    "flags",
    [["--data-binary", "@-"], ["-T", "-"], ["--http2-prior-knowledge", "--data-binary", "@-"]],
    ids=["with a length", "chunked", "HTTP/2"],
)
@pytest.mark.parametrize("size", [0, 3, 5 << 20])
def test_a_body_gives_the_fields_of_hash(server, data, flags, size):
    expected = digest(data[:size], "sha384")
    assert curl(server, "/v1/hash?algorithm=SHA-384", *flags, data=data[:size]) == (
        200,
        {
            "digest": base64.b64encode(expected).decode(),
            "hex": expected.hex(),
            "algorithm": "sha384",
            "backend": "cpu",
            "backends_used": ["cpu"],
            "size_bytes": size,
            "simulated_cycles": 0,
        },
    )


@pytest.mark.parametrize("size", [0, 5 << 20])
@pytest.mark.parametrize("extras", ["md5,blake3,CRC-32", "md5,blake3&extra_algorithms=crc32"])
def test_several_digests(server, data, extras, size):
    def fields(name):
        value = digest(data[:size], name)
        return {"algorithm": name, "digest": base64.b64encode(value).decode(), "hex": value.hex()}

    query = f"extra_algorithms={extras}&expected_digests=sha1:{fields('sha1')['hex']}"
    status, reply = curl(server, f"/v1/hash?{query}", "-T", "-", data=data[:size])
    assert (status, reply["hex"]) == (200, fields("sha512/256")["hex"])
    assert reply["extra_digests"] == [fields(name) for name in ("md5", "blake3", "crc32", "sha1")]
    assert reply["expected_digest_count"] == 1


def test_an_expectation_may_be_pasted_or_escaped_and_a_mismatch_is_422(server):
    integrity = "sha256-" + base64.b64encode(digest(b"abc", "sha256")).decode()
    assert "+" in integrity
    for form in (integrity, quote(integrity, safe="")):
        target = f"/v1/hash?expected_digests={form}"
        assert curl(server, target, "-d", "abc")[0] == 200
        status, reply = curl(server, target, "-d", "abd")
        assert (status, reply["code"]) == (422, "DATA_LOSS")
        assert all(digest(each, "sha256").hex() in reply["message"] for each in (b"abc", b"abd"))


def test_every_backend(server, backend):
    _, reply = curl(server, f"/v1/hash?algorithm=sha512%2F256&backend={backend}", "-d", "abc")
    assert (reply["hex"], reply["backend"]) == (digest(b"abc").hex(), backend)


@pytest.mark.parametrize(
    ("target", "flags", "status", "cause"),
    [
        ("/v1/hash?algorithm=%3Cb%3E", ["-d", "a"], 400, '"<b>"'),
        ("/v1/hash?alg=sha256", ["-d", "a"], 400, "choose algorithm"),
        ("/v1/hash?backend=cpu&backend=hls", ["-d", "a"], 400, "repeated"),
        ("/v1/hash?backend=hls&algorithm=md5", ["-d", "a"], 400, "does not have"),
        ("/v1/hash?expected_size_bytes=2", ["-d", "a"], 400, "got 1 bytes"),
        ("/v1/hash?expected_digests=", ["-d", "a"], 400, "ALGORITHM:HEX"),
        ("/v1/hash?expected_digest=crc32:00000000", ["-d", "a"], 400, "expected_digests"),
        ("/v1/hash?extra_algorithms=md5" + ",md5" * 7, ["-d", "a"], 400, "8 algorithms"),
        ("/v1/hash?backend=hls&extra_algorithms=md5", ["-d", "a"], 400, "does not have md5"),
        ("/v1/hash", ["-F", "file=a"], 400, "--data-binary"),
        ("/v1/hash", ["-d", "a", "-H", "Content-Encoding: gzip"], 400, "Content-Encoding"),
        ("/v1/hash", ["-d", "a", "-H", "Transfer-Encoding: gzip, chunked"], 400, "but chunked"),
        ("/v1/hash", ["-d", "a", "-H", "Content-Range: bytes 3-3/4"], 400, "Content-Range"),
        ("/v1/hash", ["-X", "POST"], 400, "Content-Length"),
        ("/v1/hash", [], 405, "POST"),
        ("/", [], 404, "/v1/hash"),
    ],
)
def test_refusals(server, target, flags, status, cause):
    got, reply = curl(server, target, *flags)
    assert got == status and cause in reply["message"] and reply["code"].isupper()


@pytest.mark.parametrize(
    "rest", [b"Content-Length: 9\r\n\r\nabc", b"Transfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n"]
)
def test_a_cut_off_body_gives_no_digest(start_server, rest):
    server = start_server()
    with socket.create_connection(tuple(server.address.split(":"))) as client:
        client.sendall(b"POST /v1/hash HTTP/1.1\r\nHost: test\r\n" + rest)
        eventually(lambda: server.metric("hashlane_active_streams"))
        client.shutdown(socket.SHUT_WR)
        assert b"hex" not in client.makefile("rb").read()
    eventually(
        lambda: server.metric("hashlane_requests_total", method="HttpHash", code="CANCELLED")
    )
    assert server.metric("hashlane_digests_total") == 0


def post(server, target, body):
    """Unlike curl, it reads nothing until it has sent everything."""
    connection = http.client.HTTPConnection(server.address, timeout=60)
    connection.request("POST", target, body)
    return connection.getresponse()


@pytest.mark.parametrize(
    ("target", "status"),
    [("/v1/hash?algorithm=none", 400), ("/other", 404), ("/hashlane.v1.HashService/Hash", 415)],
)
def test_a_refusal_reaches_a_client_that_is_still_sending(server, target, status):
    reply = post(server, target, bytes(40 * MIB))
    assert reply.status == status and json.load(reply)["message"]


def test_a_refused_body_is_not_read_for_ever(server):
    with pytest.raises(ConnectionError):
        post(server, "/other", [bytes(MIB)] * 512)


def test_a_busy_or_unavailable_server_says_when_to_retry(start_server, faulty):
    server = start_server("--max-streams=1", "--route=faulty", env=faulty.env())
    occupant = OpenStream(server.stub, data=b"a")
    eventually(lambda: server.metric("hashlane_active_streams"))
    replies = [post(server, "/v1/hash", b"a")]
    occupant.finish()
    faulty.control.stray_every = 1
    replies += [post(server, "/v1/hash", b"a"), post(server, "/healthz", b"")]
    assert [reply.status for reply in replies] == [429, 503, 503]
    assert {reply.headers["Retry-After"] for reply in replies} == {"1"}
