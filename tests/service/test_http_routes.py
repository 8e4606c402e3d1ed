"""The routes beside /v1/hash give what their gRPC calls give, in protobuf's JSON."""

import base64
import hashlib
import json
import os
import socket
import sys

import pytest
from google.protobuf import json_format

from tests.support.http import request
from tests.support.tools import program, run
from tests.support.wire import MIB, digest, pb, requests, split
from tools.openapi.routes import document
from tools.served import ROOT


def as_json(message):
    """What Google's own library makes of it."""
    return json_format.MessageToDict(message, always_print_fields_with_no_presence=True)


def base64_of(data):
    return base64.b64encode(data).decode()


@pytest.fixture
def with_source(start_server, tmp_path):
    (folder := tmp_path / "data").mkdir()
    for name in (b"a", b'line\n"<b>', b"\xff"):
        (folder / os.fsdecode(name)).write_bytes(name)
    return start_server(f"--source=data={folder}")


@pytest.mark.parametrize("spelling", ["extraAlgorithms", "extra_algorithms"])
def test_batch(server, data, spelling):
    items = [b"", b"abc", data[: 3 * MIB]]
    reply = request(server, "/v1/batch", {"items": list(map(base64_of, items)), spelling: ["md5"]})
    assert reply.json["digests"] == [base64_of(digest(item)) for item in items]
    assert reply.json == as_json(server.stub.batch(items, extra_algorithms=["md5"]))


def test_the_largest_batch_fits(server, data):
    items = [base64_of(item) for item in split(data[: 50_000 * 83], 83)]
    reply = request(server, "/v1/batch", json.dumps({"items": items}, indent=4).encode("utf-8-sig"))
    assert reply.json["digests"][-1] == base64_of(digest(base64.b64decode(items[-1])))


def test_prehash(server, data):
    context = b"\xfb\xef"
    reply = request(server, f"/v1/prehash?scheme=ed25519ph&context={base64_of(context)}", data)
    stream = requests(
        pb.PrehashStreamRequest, split(data, MIB), scheme="ed25519ph", context=context
    )
    assert reply.json == as_json(server.stub.PrehashStream(stream))
    assert reply.json["signerInput"] == base64_of(hashlib.sha512(data).digest())


@pytest.mark.parametrize("flags", [[], ["--http2-prior-knowledge"]], ids=["HTTP/1.1", "HTTP/2"])
def test_chunk(server, data, flags):
    url = f"http://{server.address}/v1/chunk?averageBytes=4096&whole_digest=true"
    printed = run(program("curl"), "-sS", "--noproxy", "*", *flags, "-T", "-", url, input=data)
    pages = [json.loads(line) for line in printed.stdout.splitlines()]
    stream = requests(pb.ChunkRequest, split(data, MIB), average_bytes=4096, whole_digest=True)
    expected = [as_json(page) for page in server.stub.Chunk(stream)]
    assert [c for page in pages for c in page["chunks"]] == [
        chunk for page in expected for chunk in page["chunks"]
    ]
    assert pages[-1] == expected[-1] and pages[-1]["summary"]["hex"] == digest(data).hex()


def test_a_failure_after_the_first_page_is_the_last_line(server, data):
    reply = request(server, f"/v1/chunk?expected_size_bytes={6 * len(data)}", [data] * 10)
    assert reply.status == 200 and reply.lines[0]["chunks"]
    assert reply.lines[-1]["error"]["code"] == "INVALID_ARGUMENT"
    assert not any("summary" in line for line in reply.lines)


@pytest.mark.parametrize("target", ["/v1/chunk", "/v1/prehash?scheme=ecdsa", "/v1/batch"])
def test_a_cut_off_body_gives_no_result(server, target):
    with socket.create_connection(tuple(server.address.split(":"))) as client:
        client.sendall(
            f"POST {target} HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{{}}".encode()
        )
        client.shutdown(socket.SHUT_WR)
        assert b"algorithm" not in client.makefile("rb").read()


def test_objects_and_describe(with_source):
    reply = request(with_source, "/v1/objects", {"source": "data", "partBytes": 5 * MIB})
    pages = with_source.stub.HashObjects(pb.HashObjectsRequest(source="data", part_bytes=5 * MIB))
    expected = [as_json(each) for page in pages for each in page.objects]
    assert [each for line in reply.lines for each in line["objects"]] == expected
    assert reply.lines[-1]["summary"]["objectCount"] == "3"
    assert request(with_source, "/v1/describe").json == as_json(with_source.stub.describe())
    for method in ("HttpObjects", "HttpDescribe"):
        assert with_source.metric("hashlane_requests_total", method=method, code="OK") == 1


REFUSALS = {
    "unknown field": ("/v1/batch", {"algoritm": "md5"}, 400, "algoritm"),
    "not base64": ("/v1/batch", {"items": ["not base64!" * 999]}, 400, "base64"),
    "no body": ("/v1/batch", b"", 400, "HashBatchRequest"),
    "two bodies": ("/v1/batch", b"{}{}", 400, "trailing"),
    "deep": ("/v1/batch", b"[" * 100_000, 400, "HashBatchRequest"),
    "query": ("/v1/batch?algorithm=md5", {}, 400, "no parameters"),
    "too many": ("/v1/batch", {"items": [""] * 50_001}, 413, "max_batch_items"),
    "far too many": ("/v1/batch", {"items": [""] * 1_000_000}, 413, "max_batch_items"),
    "too large": ("/v1/batch", {"items": ["AAAA" * (MIB * 3 // 2)]}, 413, "max_message_bytes"),
    "far too large": ("/v1/batch", [b" " * MIB] * 20, 413, "max_message_bytes"),
    "get": ("/v1/batch", None, 405, "POST"),
    "post": ("/v1/describe", b"", 405, "GET"),
    "no scheme": ("/v1/prehash", bytes(20 * MIB), 400, "scheme"),
    "bad bytes": ("/v1/prehash?scheme=ed25519ph&context=!", b"", 400, "context is not base64"),
    "suspend": ("/v1/prehash?scheme=ecdsa&suspend=true", b"", 400, "unknown"),
    "bad size": ("/v1/chunk?average_bytes=3", bytes(20 * MIB), 400, "average"),
    "bad switch": ("/v1/chunk?whole_digest=maybe", b"", 400, "true or false"),
    "no source": ("/v1/objects", {"source": "none"}, 404, "unknown source"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_refusals(server, case):
    target, body, status, cause = REFUSALS[case]
    reply = request(server, target, body)
    assert reply.status == status and cause in reply.json["message"] and len(reply.text) < 500
    assert reply.headers["Allow"] == (cause if status == 405 else None)


def test_compressed_json_is_refused_by_name(server):
    reply = request(server, "/v1/batch", b"\x1f\x8b", headers={"Content-Encoding": "gzip"})
    assert reply.status == 400 and "Content-Encoding" in reply.text


def test_prehash_of_a_source_needs_no_body(start_server, tmp_path):
    (tmp_path / "a").write_bytes(b"abc")
    server = start_server(f"--source=own={tmp_path}")
    url = f"http://{server.address}/v1/prehash?scheme=ecdsa&source=own&path=a"
    printed = run(program("curl"), "--noproxy", "*", "-X", "POST", url).stdout
    assert json.loads(printed)["hex"] == digest(b"abc", "sha512").hex()


def test_the_document_is_served_and_follows_the_schema(server):
    committed = json.loads((ROOT / "proto/openapi.json").read_text())
    assert request(server, "/v1/openapi.json").json == committed == document(), "run make openapi"


def test_schemathesis_finds_the_server_true_to_the_document(with_source, tmp_path):
    # The checks left out take any value of the right type for a good one, and any other for a bad
    # one. But a name must be known, and protobuf's JSON takes a number with or without quotes.
    command = [sys.executable, "-m", "schemathesis.cli", "run", "--seed=1", "--max-examples=15"]
    command += ["--checks=all", "--exclude-checks=positive_data_acceptance,negative_data_rejection"]
    command += ["--phases=examples,coverage,fuzzing", "--generation-database=none"]
    url = f"http://{with_source.address}/v1/openapi.json"
    done = run(*command, url, cwd=tmp_path, env={"NO_PROXY": "*", "no_proxy": "*"}, code=None)
    assert done.returncode == 0, done.stdout.decode() + done.stderr.decode()
    for name in ("Hash", "Batch", "Prehash", "Chunk", "Objects", "Describe"):
        assert with_source.metric("hashlane_requests_total", method=f"Http{name}", code="OK"), name
