"""The pages point only at what exists, and agree with each other."""

import re

import pytest

from bench.run import without_targets
from tests.support.tools import hashlane
from tools.served import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_links(page):
    for path, anchor in re.findall(r"]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"


@each_page
def test_paths(page):
    folders = (
        "apps|backends|bench|cli|clients|deploy|engine|files|hashes|scripts|server|signing|storage"
        "|tests|tools"
    )
    paths = re.findall(rf"`((?:{folders})/[\w./-]*)`", page.read_text())
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_a_server_has_each_metric_that_the_pages_name(start_server, tmp_path):
    tenants = tmp_path / "tenants.toml"
    tenants.write_text('[tenants.a]\ntokens = ["t"]\nmax_streams = 9\nmax_bytes_per_second = 9999')
    with_tenants = start_server("--tenant-file", tenants)
    with_source = start_server(f"--source=data={tmp_path}")
    # A metric may have no series until something has been counted.
    hashlane("sum", "--server", with_source.address, "--source=data", tenants.name)
    hashlane("sum", "--server", with_tenants.address, env={"HASHLANE_TOKEN": "t"})
    scraped = with_tenants.scrape() + with_source.scrape()
    served = set(re.findall(r"^(?:# TYPE )?(hashlane_\w+)", scraped, re.MULTILINE))
    manual = "".join(page.read_text() for page in PAGES)
    named = set(re.findall(r"`(hashlane_[a-z_]+)`", manual))
    assert named - served == {"hashlane_plugin_entry"}


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [
        page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme
    ] == []


@pytest.mark.parametrize(
    ("job", "page", "measure"),
    [
        ("Many files on a volume", "sources", "64 cached files"),
        ("MD5, SHA-1, SHA-256 and SHA-512", "performance", "four digests of 64 streams"),
        ("SHA-512/256 of 16 uploads", "performance", "16 streams"),
        ("One upload at a time", "performance", "one stream, MB per server"),
        ("Only SHA-256", "performance", "SHA-256 of 64 streams"),
    ],
)
def test_the_readme_repeats_the_measured_ratios(job, page, measure):
    def cells(path, start):
        lines = (ROOT / path).read_text().splitlines()
        (row,) = (line for line in lines if line.startswith(f"| {start}"))
        return row.split(" | ")

    for kernel, stated in zip(("avx512", "avx2"), cells("README.md", job)[1:3], strict=True):
        measured = cells(f"docs/{page}.md", f"{kernel}, {measure}")[3]
        assert float(stated.split()[0]) == pytest.approx(float(measured), abs=0.051)


def test_recorded_figures_lose_their_targets_and_nothing_else():
    plain = "| Size | Share |\n|---|---|\n| 1 | 2% |\n\n"
    judged = "| Measure | Target |\n|---|---|\n| 3 | ≥ 4 **missed** |\n"
    assert without_targets(plain + judged) == plain + "| Measure |\n|---|\n| 3 |\n"
