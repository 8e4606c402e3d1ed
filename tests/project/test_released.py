"""What users have written and stored still works. `make lint` checks the schema."""

import json
import os
import shutil

import pytest

from tests.support.pki import Authority, secure
from tests.support.tenants import as_tenant
from tests.support.tools import hashlane, program, run
from tests.support.wire import Stub, digest, digests_in, digests_of
from tools.served import ROOT

RELEASED = ROOT / "tests/fixtures/released"


def test_buf_refuses_a_renamed_field(tmp_path):
    shutil.copytree(ROOT / "proto", tmp_path, dirs_exist_ok=True)
    schema = tmp_path / "hashlane/v1/hash_service.proto"
    schema.write_text(schema.read_text().replace("string hex = 2", "string text = 2"))
    check = [program("buf"), "breaking", "--against", RELEASED / "schema.binpb"]
    assert b'from "hex" to "text"' in run(*check, cwd=tmp_path, code=100).stdout


@pytest.mark.parametrize(("version", "count"), [(1, 3), (2, 9)])
def test_checkpoints(stub, version, count):
    stored = json.loads((RELEASED / f"checkpoints-v{version}.json").read_text())
    assert len(stored) == count
    for algorithm, token in stored.items():
        assert bytes.fromhex(token)[0] == version
        reply = stub.stream([b"end"], checkpoint=bytes.fromhex(token))
        assert reply.digest == digest(bytes(range(200)) + b"end", algorithm)


def test_checkpoints_of_several_algorithms(stub):
    stored = json.loads((RELEASED / "checkpoints-v2-several.json").read_text())
    assert len(stored) == 5
    for case in stored:
        message = bytes(at % 251 for at in range(case["size_bytes"])) + b"end"
        reply = stub.stream([b"end"], checkpoint=bytes.fromhex(case["token"]))
        assert digests_in(reply) == digests_of(message, case["algorithms"])


def test_a_tenant_file(start_server, tmp_path):
    authority = Authority(tmp_path, "authority")
    certificate, key = authority.issue("server")
    server = start_server(
        *("--tenant-file", RELEASED / "tenants.toml", "--source", f"archive={tmp_path}"),
        *("--tls-cert", certificate, "--tls-key", key),
        *("--tls-client-ca", authority.certificate, "--tls-client-cert-optional"),
    )
    with secure(server, authority) as channel:
        second = as_tenant(server, "second", channel).describe()
        third = as_tenant(server, "third", channel).describe()
    limits = (second.tenant.max_streams, second.tenant.max_bytes_per_second)
    assert (second.tenant.name, limits) == ("by-token", (200, 200_000_000))
    assert [source.name for source in second.sources] == ["archive"]
    assert (third.tenant.name, list(third.sources)) == ("by.digest", [])
    with secure(server, authority, *authority.issue("builder")) as channel:
        assert Stub(channel).describe().tenant.name == "by_certificate"


@pytest.mark.full
def test_a_circuits_description(tmp_path):
    hashlane("model", "example", tmp_path / "core")
    shutil.copy(RELEASED / "circuit.json", tmp_path / "core")
    flags = ["--plugin", tmp_path / "core"]
    printed = hashlane("sum", *flags, "--backend=stored-core", "-a", "sha224").stdout
    assert printed.startswith(digest(b"", "sha224").hex().encode())
    (family,) = json.loads(hashlane("backends", *flags, "--json").stdout)["backends"][-1][
        "families"
    ]
    assert (family["projected_clock_hz"], family["area_luts"]) == (100.5e6, 2500)


@pytest.mark.parametrize(
    ("folder", "chunker"),
    [("dedup", "fastcdc"), ("dedup-casync", "casync"), ("dedup-mincdc", "mincdc")],
)
def test_a_chunk_store_restores_and_is_reused(tmp_path, folder, chunker):
    """Fails if a change would strand old stores, or stop new data from matching them."""
    shutil.copytree(RELEASED / folder, tmp_path, dirs_exist_ok=True)
    restored = hashlane("dedup", "restore", "squares.caibx", "-", "--store=store", cwd=tmp_path)
    assert restored.stdout == b"".join(b"%d\n" % (number * number) for number in range(1000))
    flags = ["--store=store", "--index=new.caibx", "--average-bytes=2KiB", "--json"]
    flags += [f"--chunker={chunker}"] * (chunker != "fastcdc")
    added = hashlane("dedup", "add", "-", *flags, input=restored.stdout, cwd=tmp_path)
    assert json.loads(added.stdout)["new_chunks"] == 0
    assert (tmp_path / "new.caibx").read_bytes() == (tmp_path / "squares.caibx").read_bytes()


def test_a_pack_gives_its_file_from_frames_and_from_deltas(tmp_path):
    shutil.copytree(RELEASED / "dedup-pack", tmp_path, dirs_exist_ok=True)
    (tmp_path / "old").write_bytes(b"".join(b"%d\n" % number**2 for number in range(3000)))
    new = b"".join(b"%d\n" % number**2 for number in range(3000) if number % 200)
    flags = ("new.caibx", "--pack=new.pack")
    hashlane("dedup", "verify", *flags, cwd=tmp_path)
    downloads = []
    for seed in ([], ["--seed=old"]):
        done = hashlane("dedup", "restore", *flags, "-", *seed, "--json", cwd=tmp_path)
        assert done.stdout == new
        downloads.append(json.loads(done.stderr)["download_bytes"])
    assert downloads[1] < downloads[0] / 4


LISTED = [b"plain", b"two words", b"back\\slash", b"new\nline", b"latin-\xe9"]


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("default", []),
        ("binary", ["-b", "-a", "sha512"]),
        ("tagged", ["--tag", "-a", "sha512/224"]),
        ("truncated", ["-a", "sha512/131"]),
        ("draft", ["--tag", "-a", "sha512/256-draft"]),
    ],
)
def test_checksum_lists(tmp_path, name, flags):
    for file in LISTED:
        (tmp_path / os.fsdecode(file)).write_bytes(file)
    stored = RELEASED / "sum" / name
    algorithm = flags if name == "truncated" else []
    checked = hashlane("sum", "-c", "--strict", *algorithm, stored, cwd=tmp_path)
    assert checked.stdout.count(b": OK\n") == len(LISTED)
    assert hashlane("sum", *flags, *LISTED, cwd=tmp_path).stdout == stored.read_bytes()


@pytest.mark.parametrize("job", ["audit", "compare"])
def test_journals(job):
    journals = sorted((RELEASED / "journals").glob(f"{job}-?.journal"))
    report = json.loads(hashlane("report", "--json", *journals, code=1).stdout)
    found = {each["path"].split("/")[-1]: each for each in report["findings"]}
    assert {name: each["status"] for name, each in found.items()} == {
        "changed": "changed",
        "gone": "missing",
        "new\nline": "new",
        "after": "moved",
    }
    assert found["after"]["from"].endswith("before") and report["totals"]["ok"]["files"] == 3
    changed = found["changed"]
    assert changed["actual"] == digest(b"rotten", "sha256").hex() != changed["expected"]
    hashlane("report", journals[0], code=3)


def test_the_manifests_name_this_release():
    version = hashlane("--version").stdout.split()[-1].decode()
    for name, text in {
        "deploy/kubernetes/kustomization.yaml": f"newTag: {version}",
        "deploy/kubernetes-sources/job.yaml": f"hashlane:{version}",
    }.items():
        assert text in (ROOT / name).read_text(), name
