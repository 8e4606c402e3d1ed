"""No call or route lets a tenant use or list another's source, or a web page any."""

import json

import grpc
import pytest

import hashlane as package
from tests.support.http import request
from tests.support.raw import framed
from tests.support.tenants import as_tenant, reload, write_tenants
from tests.support.tools import hashlane
from tests.support.wire import SERVICE, Code, digest, pb, refused
from tools.served import ROOT

OBJECTS = "/hashlane.v1.HashService/HashObjects"


@pytest.fixture
def sources(tmp_path):
    for name in ("ours", "payroll"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").write_text(name)
    return [f"--source={name}={tmp_path / name}" for name in ("ours", "payroll")]


@pytest.fixture
def shared(start_server, sources, tmp_path):
    file = write_tenants(
        tmp_path,
        us={"tokens": ["us"], "sources": ["ours"]},
        finance={"tokens": ["finance"], "sources": ["payroll"]},
        bare={"tokens": ["bare"]},
    )
    (tmp_path / "tokens").write_text("legacy\n")
    return start_server("--tenant-file", file, "--token-file", tmp_path / "tokens", *sources)


def digests(stub, source, **fields):
    pages = stub.HashObjects(pb.HashObjectsRequest(source=source, **fields))
    return [each.digest for page in pages for each in page.objects]


@pytest.mark.parametrize(("token", "own"), [("us", ["ours"]), ("bare", []), ("legacy", [])])
def test_a_tenant_neither_uses_nor_hears_of_anothers_source(shared, token, own):
    assert digests(as_tenant(shared, "finance"), "payroll") == [digest(b"payroll")]
    stub = as_tenant(shared, token)
    assert [source.name for source in stub.describe().sources] == own
    assert [digests(stub, name) for name in own] == [[digest(b"ours")]] * len(own)
    for fields in ({}, {"paths": ["file"]}):
        with refused(Code.PERMISSION_DENIED):
            digests(stub, "payroll", **fields)
    # The options are checked before any source is looked up.
    with refused(Code.INVALID_ARGUMENT):
        digests(stub, "payroll", algorithm="none")
    assert request(shared, "/v1/objects", {"source": "payroll"}, token=token).status == 403
    with refused(Code.PERMISSION_DENIED):
        stub.Prehash(pb.PrehashRequest(scheme="ecdsa", source="payroll", path="file"))
    from_source = "/v1/prehash?scheme=ecdsa&source=payroll&path=file"
    assert request(shared, from_source, b"", token=token).status == 403
    assert request(shared, "/v1/chunk?source=payroll&path=file", b"", token=token).status == 403
    with refused(Code.NOT_FOUND) as unknown:
        digests(stub, "other")

    heard = [unknown.value.details(), request(shared, "/v1/objects", {}, token=token).text]
    paths = json.loads((ROOT / "proto/openapi.json").read_text())["paths"]
    for path in [*paths, "/metrics", "/v1/openapi.json", "/"]:
        heard += [request(shared, path, body, token=token).text for body in (None, b"{}")]
    for method in SERVICE.methods:
        call = shared.stub.channel.stream_stream(f"/{SERVICE.full_name}/{method.name}")
        try:
            heard += map(repr, call(iter([b""]), metadata=[("authorization", f"Bearer {token}")]))
        except grpc.RpcError as error:
            heard.append(error.details())
    assert not [text for text in heard if "payroll" in text or "finance" in text]
    assert shared.metric("hashlane_source_bytes_total", source="payroll") == len(b"payroll")


def test_a_path_cannot_lead_into_anothers_source(shared, tmp_path):
    (tmp_path / "ours/link").symlink_to(tmp_path / "payroll/file")
    paths = ["../payroll/file", str(tmp_path / "payroll/file"), "link"]
    assert digests(as_tenant(shared, "us"), "ours", paths=paths) == [b""] * 3


def test_a_source_that_is_taken_away_is_gone_from_the_next_call(shared, tmp_path):
    reload(shared, lambda: write_tenants(tmp_path, us={"tokens": ["us"]}))
    with refused(Code.PERMISSION_DENIED, "tenant us has no sources"):
        digests(as_tenant(shared, "us"), "ours")


def test_our_clients_say_that_it_is_denied(shared, connect):
    with pytest.raises(package.PermissionDenied, match="choose ours"):
        list(connect(shared.address, token="us").hash_objects("payroll"))
    command = ["sum", "--server", shared.address, "--source=payroll", "file"]
    done = hashlane(*command, env={"HASHLANE_TOKEN": "us"}, code=None)
    assert done.returncode and b"ours" in done.stderr and not done.stdout


@pytest.mark.parametrize(
    ("headers", "is_let_in"),
    [
        ({}, True),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, True),
        ({"Host": "[::1]:1"}, True),
        ({"Host": "Hashlane.Internal:1"}, True),
        ({"Host": "rebound.example:1"}, False),
        ({"Host": "rebound.example:1", "Origin": "http://rebound.example:1"}, False),
        ({"Host": "localhost.example"}, False),
        ({"Host": "other:81"}, True),
        ({"Host": "127.0.0.1.example"}, False),
        ({"Origin": "https://site.example"}, False),
        ({"Origin": "http://127.0.0.1:1"}, False),
        ({"Origin": "null"}, False),
    ],
)
def test_without_credentials_a_web_page_gets_no_source(start_server, sources, headers, is_let_in):
    server = start_server(*sources, "--allow-host=other:81,hashlane.internal")
    reply = request(server, "/v1/objects", {"source": "ours"}, headers=headers)
    assert reply.status == (200 if is_let_in else 403)
    assert not [name for name in reply.headers if name.lower().startswith("access-control")]
    for path in ("/v1/describe", "/metrics"):
        assert ("payroll" in request(server, path, headers=headers).text) == is_let_in
    assert request(server, "/v1/hash", b"abc", headers=headers).status == 200


def test_a_web_page_cannot_speak_grpc_to_a_source_either(start_server, sources):
    server = start_server(*sources)
    page = {"Host": "a.example", "Origin": "http://a.example", "Content-Type": "application/grpc"}
    body = framed(pb.HashObjectsRequest(source="ours"))
    assert request(server, OBJECTS, body, headers=page).text == ""
    assert server.metric("hashlane_requests_total", code="PERMISSION_DENIED") == 1
    with grpc.insecure_channel(server.address, [("grpc.default_authority", "a.example")]) as named:
        assert list(named.unary_stream(OBJECTS)(body[5:]))


def test_with_credentials_any_host_will_do(shared):
    headers = {"Host": "hashlane.example", "Origin": "https://console.example"}
    assert request(shared, "/v1/objects", {"source": "ours"}, "us", headers=headers).status == 200
