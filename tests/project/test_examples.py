"""The manual's examples, exactly as printed. A page about one feature may have its test there."""

import hashlib
import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.examples import PAGES, every_block, examples, in_one_shell, run_examples
from tests.support.tools import program, run
from tests.support.wire import digest
from tools.hardware.yosys import TOOLS
from tools.served import ROOT

README = digest((ROOT / "README.md").read_bytes()).hex()


@pytest.fixture
def folder(fixed_ports, tmp_path):
    for name in ("README.md", "Makefile"):
        shutil.copy(ROOT / name, tmp_path)
    return tmp_path


def shell(blocks, folder, env=None, **options):
    """`python3` is the one that runs the tests, since it has the client's dependencies."""
    path = [Path(sys.executable).parent]
    return run_examples(in_one_shell(blocks), folder, env, path, **options)


def test_a_test_runs_each_page_that_has_examples():
    pages = {str(page.relative_to(ROOT)) for page in PAGES}
    tests = "".join(file.read_text() for file in ROOT.glob("tests/**/test_*.py"))
    run_pages = re.findall(r'(?:examples|every_block)\("([\w/.-]+)"\)', tests)
    assert not set(filter(examples, pages)) - set(run_pages)


def test_the_demo():
    printed = run(sys.executable, "-m", "tools.demo", cwd=ROOT).stdout.decode()
    assert hashlib.md5((ROOT / "README.md").read_bytes()).hexdigest() in printed
    assert "Every digest matches" in printed


def test_the_readme(folder):
    assert shell(examples("README.md")["Use"], folder).count(README) == 2


def test_getting_started(folder):
    printed = shell(every_block("docs/getting-started.md"), folder)
    assert printed.count(digest(b"abc").hex()) == 2 and digest(b"abc", "md5").hex() in printed


def test_the_checksums_page(folder):
    printed = run_examples(every_block("docs/checksums.md"), folder)
    assert "release/notes.txt: OK" in printed and digest(b"abc", "sha256").hex() in printed
    assert "Passed" in (folder / "report.html").read_text()


def test_a_server_with_tenants(folder):
    printed = shell(examples("docs/server.md")["Running a server"], folder)
    assert README in printed and '{tenant="registry"}' in printed and "auditors" not in printed


def test_a_server_with_a_route(folder):
    assert list(examples("docs/server.md")) == ["Running a server", "Routing"]
    printed = shell(examples("docs/server.md")["Routing"], folder)
    assert README in printed and re.findall(r'"backend":"(\w+)"', printed) == ["fpga", "cpu"]


def test_the_dedup_page(folder):
    assert "v2.img" in shell(every_block("docs/dedup.md"), folder)
    assert b"\na fix\n" in (folder / "updated.img").read_bytes()


def test_a_plugin(folder):
    shutil.copytree(ROOT / "backends/plugin", folder / "backends/plugin")
    assert README in run_examples(examples("docs/own-backend.md")["Plugins"], folder)


@pytest.mark.full
def test_a_core_of_ones_own_is_on_the_chart(folder):
    pages = examples("docs/own-backend.md")
    assert list(pages) == ["Your own backend", "Plugins"]
    run_examples(pages["Your own backend"], folder, path=[TOOLS])
    page = (folder / "cores.html").read_text()
    assert re.search(r"small-sha256</td>.{0,99}measured", page) and "fpga/sha256-folded" in page


@pytest.mark.full
def test_the_load_testing_page(folder):
    shell(every_block("docs/load-testing.md"), folder)
    assert json.loads((folder / "old.json").read_text())["complete"]
    assert "Timeline" in (folder / "spike.html").read_text()


@pytest.mark.full
def test_the_hardware_page(folder):
    program("fusesoc")
    env = {"HASHLANE": str(ROOT), "PYTHONPATH": "", "HOME": str(folder)}
    assert "TESTS=3 PASS=3" in shell(every_block("docs/hardware.md"), folder, env)
    assert "fpga/interleaved" in (folder / "circuits.html").read_text()
