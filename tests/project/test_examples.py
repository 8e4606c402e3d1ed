"""The manual's examples, exactly as printed. A page about one feature may have its test there."""

import hashlib
import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.buckets import s3_client
from tests.support.examples import every_block, examples, in_one_shell, run_examples
from tests.support.tools import program, run
from tests.support.wire import digest
from tools.seaweed import aws_settings, seaweed
from tools.served import ROOT

README = digest((ROOT / "README.md").read_bytes()).hex()
JOBS = examples("docs/walkthroughs.md")
WITH_THE_CLIENT = {"PYTHONPATH": str(ROOT / "clients/python")}
# These need public images, a cluster, or hours. tests/operations and tests/hardware take their
# steps in other ways.
NOT_RUN = {"docs/deployment.md", "docs/synthesis.md"}


@pytest.fixture
def folder(fixed_ports, tmp_path):
    for name in ("README.md", "Makefile"):
        shutil.copy(ROOT / name, tmp_path)
    return tmp_path


def shell(blocks, folder, env=None, **options):
    """`python3` is the one that runs the tests, since it has the client's dependencies."""
    path = [Path(sys.executable).parent]
    return run_examples(in_one_shell(blocks), folder, env, path, **options)


def need_avx2():
    if "avx2" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("this CPU lacks AVX2, whose kernel the example names")


def test_a_test_runs_each_page_that_has_examples():
    pages = {str(page.relative_to(ROOT)) for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}
    tests = "".join(file.read_text() for file in ROOT.glob("tests/**/test_*.py"))
    run_pages = re.findall(r'(?:examples|every_block)\("([\w/.-]+)"\)', tests)
    assert set(filter(examples, pages)) - set(run_pages) == NOT_RUN


def test_the_demo():
    printed = run(sys.executable, "-m", "tools.demo", cwd=ROOT).stdout.decode()
    assert hashlib.md5((ROOT / "README.md").read_bytes()).hexdigest() in printed
    assert "Every digest matches" in printed


def test_the_readme(folder):
    program("grpcurl")
    printed = shell(examples("README.md")["Use"], folder)
    assert printed.count(README) == 3 and digest(b"abc").hex() in printed


def test_the_tenants_page(folder):
    printed = shell(every_block("docs/tenants.md"), folder)
    assert README in printed and '{tenant="registry"}' in printed and "auditors" not in printed


def test_the_http_page(folder, start_server):
    start_server("--listen", "127.0.0.1:50051")
    assert README in run_examples(every_block("docs/http.md"), folder)


def test_the_routing_page(folder):
    printed = shell(every_block("docs/routing.md"), folder)
    assert README in printed and re.findall(r'"backend":"(\w+)"', printed) == ["fpga", "cpu"]


def test_the_plugins_page(folder):
    shutil.copytree(ROOT / "backends/plugin", folder / "backends/plugin")
    assert README in run_examples(every_block("docs/plugins.md"), folder)


def test_the_dedup_page(folder):
    for part in ("docs", "tests"):
        shutil.copytree(ROOT / part, folder / part)
    assert "docs/dedup.md" in run_examples(every_block("docs/dedup.md"), folder)


@pytest.mark.full
def test_the_bench_page(folder):
    need_avx2()
    printed = shell(every_block("docs/bench.md"), folder)
    assert json.loads((folder / "old.json").read_text())["complete"]
    assert "hls/hls-2" in (folder / "page.html").read_text() and "127.0.0.1:50052" in printed


@pytest.mark.full
def test_the_models_page(folder):
    need_avx2()
    printed = shell(every_block("docs/models.md"), folder)
    assert (
        README in printed and digest((ROOT / "README.md").read_bytes(), "sha3-256").hex() in printed
    )
    assert "small-sha256" in printed


@pytest.mark.full
def test_the_hardware_page(folder):
    program("fusesoc")
    env = {"HASHLANE": str(ROOT), "PYTHONPATH": "", "HOME": str(folder)}
    assert "TESTS=3 PASS=3" in shell(every_block("docs/hardware.md"), folder, env)


def test_a_registrys_uploads(folder):
    printed = shell(JOBS["Four digests of a registry's uploads"], folder, WITH_THE_CLIENT)
    for algorithm in ("md5", "sha1", "sha256", "sha512"):
        assert printed.count(digest(b"abc", algorithm).hex()) == 2
    assert re.findall(r'tenant="(\w+)"} 3', printed) in (["npm", "pypi"], ["pypi", "npm"])


@pytest.mark.full
def test_an_audit_of_a_bucket(folder, tmp_path_factory):
    program("weed")
    record, *audits = JOBS["A fixity audit of a bucket"]
    with seaweed(tmp_path_factory.mktemp("seaweed")) as service:
        bucket, env = s3_client(service.port), aws_settings(service.port)
        bucket.put_object(Bucket="archive", Key="photos/raw", Body=b"abc")
        shell([record, *audits], folder, env)
        assert digest(b"abc", "sha256").hex() in (folder / "photos.sums").read_text()
        bucket.put_object(Bucket="archive", Key="photos/raw", Body=b"abd")
        for audit in audits:
            assert "raw: CHANGED" in shell([audit], folder, env, succeeds=False)


def test_an_image_update(folder):
    shell(JOBS["An image update from a web server"], folder)
    assert b"\na fix\n" in (folder / "updated.img").read_bytes()


@pytest.mark.full
def test_choosing_between_two_circuits(folder):
    shell(JOBS["Choosing between two circuits"], folder)
    page = (folder / "circuits.html").read_text()
    assert "fpga/basic" in page and "fpga/interleaved" in page
