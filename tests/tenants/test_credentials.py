"""The tenant file, and who a caller is."""

import hashlib

import pytest

from tests.support.http import request
from tests.support.pki import Authority, secure
from tests.support.tenants import as_tenant, reload, write_tenants
from tests.support.tools import hashlane
from tests.support.wire import Code, OpenStream, Stub, digest, refused

SECRET = "s3cret"
SECRET_SHA256 = hashlib.sha256(SECRET.encode()).hexdigest()


def name_of(stub):
    return stub.describe().tenant.name


def test_a_tenant_is_known_by_a_token_or_by_its_digest(start_server, tmp_path):
    file = write_tenants(
        tmp_path,
        plain={"tokens": ["one", "two"], "max_streams": 7},
        hashed={"token_sha256": [SECRET_SHA256.upper()], "max_bytes_per_second": 9000},
    )
    server = start_server("--tenant-file", file)
    tenants = [as_tenant(server, token).describe().tenant for token in ("one", "two", SECRET)]
    assert [(t.name, t.max_streams, t.max_bytes_per_second) for t in tenants] == [
        ("plain", 7, 0),
        ("plain", 7, 0),
        ("hashed", 0, 9000),
    ]
    for wrong in (SECRET_SHA256, SECRET_SHA256.upper(), "plain", ""):
        with refused(Code.UNAUTHENTICATED):
            as_tenant(server, wrong).hash(b"abc")
        assert request(server, "/v1/hash", b"abc", token=wrong).status == 401
    with refused(Code.UNAUTHENTICATED, "HASHLANE_TOKEN"):
        server.stub.describe()


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (f'tokens = ["{SECRET}"]\n[tenants.a]\ntokens = ["{SECRET}"]', 4, "tenant z's, on line 2"),
        (
            f'tokens = ["{SECRET}"]\n[tenants.a]\ntoken_sha256 = ["{SECRET_SHA256}"]',
            4,
            "tenant z's",
        ),
        (f'tokens = [\n"a",\n"{SECRET} "]', 4, "has a space"),
        (f'tokens = "{SECRET}"', 2, "list of strings"),
        (f"tokens = [{SECRET}]", 2, "not valid TOML"),
        (f'token = ["{SECRET}"]', 2, 'unknown key "token"; choose tokens,'),
        (f'token_sha256 = ["{SECRET}"]', 2, "64 hexadecimal"),
        (f'token_sha256 = ["{hashlib.sha256().hexdigest()}"]', 2, "an empty token"),
        ('tokens = ["in-token-file"]', 2, "--token-file"),
        ('tokens = ["a"]\nsources = ["data", "dta"]', 3, 'unknown source "dta"; choose data'),
        ('certificate_names = ["a"]', 2, "--tls-client-ca"),
        ("max_streams = 0", 2, "above 0"),
        ("max_streams = -1", 2, "above 0"),
        ('max_bytes_per_second = "1MiB"', 2, "no quotes or unit"),
        ("[tenant.a]", 2, "[tenants.NAME]"),
        ("[tenants.z]", 2, "duplicate"),
        ('[tenants."a b\\"\\n"]', 2, "letters, digits"),
        ("[tenants.token-file]", 2, "--token-file"),
    ],
)
def test_a_mistake_is_refused_with_its_line_and_no_secret(tmp_path, text, line, cause):
    (tmp_path / "tenants").write_text(f"[tenants.z]\n{text}\n")
    (tmp_path / "tokens").write_text("in-token-file\n")
    flags = ["--tenant-file=tenants", "--token-file=tokens", "--source=data=.", "--listen=[::1]:0"]
    said = hashlane("serve", *flags, cwd=tmp_path, code=1, timeout=60).stderr.decode()
    assert f"tenants: line {line}: " in said and cause in said
    assert SECRET not in said and SECRET_SHA256 not in said


def test_a_tenant_file_is_not_taken_for_a_token_file(tmp_path):
    (tmp_path / "tenants").write_text(f'[tenants.a]\ntokens=["{SECRET}"]\n')
    flags = ["--token-file=tenants", "--listen=127.0.0.1:0", "--metrics-listen=off"]
    said = hashlane("serve", *flags, cwd=tmp_path, code=1, timeout=60).stderr.decode()
    assert "line 1" in said and "--tenant-file" in said and SECRET not in said


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_a_windows_editor(start_server, tmp_path, encoding):
    text = "# Équipe\r\n[tenants.a]\r\ntokens = ['t']\r\nmax_streams = 1_000"
    (tmp_path / "tenants").write_bytes(text.encode(encoding))
    server = start_server("--tenant-file", tmp_path / "tenants")
    assert as_tenant(server, "t").describe().tenant.max_streams == 1000


def test_a_revoked_token_fails_from_the_next_call_and_a_bad_file_changes_nothing(
    start_server, tmp_path
):
    file = write_tenants(tmp_path, a={"tokens": ["old", "kept"]}, b={"tokens": ["gone"]})
    server = start_server("--tenant-file", file)
    old = as_tenant(server, "old")
    begun = OpenStream(old, data=b"abc")
    bad = {"tokens": ["new"], "max_bytes_per_second": 1, "sources": ["none"]}
    reload(server, lambda: write_tenants(tmp_path, a=bad), "line 4: unknown source")
    assert old.describe().tenant.max_bytes_per_second == 0
    assert request(server, "/v1/describe", token="new").status == 401

    reload(server, lambda: write_tenants(tmp_path, a={"tokens": ["kept", "new"]}))
    for token in ("old", "gone"):
        with refused(Code.UNAUTHENTICATED):
            as_tenant(server, token).hash(b"abc")
        assert request(server, "/v1/batch", {}, token=token).status == 401
    assert name_of(as_tenant(server, "new")) == "a" and 'tenant="b"' not in server.scrape()
    assert server.metric("hashlane_tenant_active_streams", tenant="a") == 1
    assert begun.finish().digest == digest(b"abc")
    reload(server, lambda: write_tenants(tmp_path))
    assert request(server, "/v1/describe", token="new").status == 401


def test_a_token_moves_from_the_token_file_to_a_tenant(start_server, tmp_path):
    (tokens := tmp_path / "tokens").write_text("moves\nstays\n")
    file = write_tenants(tmp_path, a={"tokens": ["own"]})
    server = start_server("--tenant-file", file, "--token-file", tokens)
    moves = as_tenant(server, "moves")
    reload(server, lambda: write_tenants(tmp_path, a={"tokens": ["moves"]}), "--token-file too")
    assert name_of(moves) == "token-file"
    reload(server, lambda: tokens.write_text("stays\n"), f'reloaded files="{file}"')
    assert (name_of(moves), name_of(as_tenant(server, "stays"))) == ("a", "token-file")


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path, "authority")


@pytest.fixture
def start_with_tls(start_server, authority, tmp_path):
    certificate, key = authority.issue("server")
    file = write_tenants(
        tmp_path,
        common={"certificate_names": ["builder"]},
        dns={"certificate_names": ["CI.example"]},
        uri={"certificate_names": ["spiffe://example/job", "urn:job"], "tokens": ["uri-token"]},
    )
    tls = ["--tls-cert", certificate, "--tls-key", key, "--tls-client-ca", authority.certificate]
    return lambda *flags: start_server("--tenant-file", file, *tls, *flags)


def test_a_tenant_is_known_by_a_name_in_its_certificate(start_with_tls, authority, tmp_path):
    server = start_with_tls()

    def stub(name, alternative_names="DNS:other", token=None):
        channel = secure(server, authority, *authority.issue(name, alternative_names))
        return as_tenant(server, token, channel) if token else Stub(channel)

    builder = stub("builder")
    assert name_of(builder) == "common"
    assert name_of(stub("x", "DNS:other,DNS:ci.EXAMPLE")) == "dns"
    assert name_of(stub("x", "URI:spiffe://example/job")) == "uri"
    assert name_of(stub("x", token="uri-token")) == "uri"
    for stranger, cause in [
        (stub("x", "DNS:*.example,URI:spiffe://example/JOB,URI:urn:JOB"), "no tenant has"),
        (stub("builder", "DNS:ci.example"), "more than one"),
        (stub("builder", token="uri-token"), "more than one"),
        (stub("builder", token="revoked"), "not one of"),
        (as_tenant(server, "uri-token", secure(server, authority)), "client certificate"),
    ]:
        with refused(Code.UNAUTHENTICATED, cause):
            stranger.describe()
    reload(server, lambda: write_tenants(tmp_path, other={"tokens": ["t"]}))
    with refused(Code.UNAUTHENTICATED):
        builder.describe()


def test_the_certificate_can_be_made_optional(start_with_tls, authority):
    server = start_with_tls("--tls-client-cert-optional")
    with secure(server, authority) as channel:
        assert name_of(as_tenant(server, "uri-token", channel)) == "uri"
        with refused(Code.UNAUTHENTICATED):
            Stub(channel).describe()
    said = hashlane("serve", "--tls-client-cert-optional", code=2, timeout=60).stderr
    assert b"needs --tenant-file" in said
