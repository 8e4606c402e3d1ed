"""The pages point only at what exists, and agree with each other."""

import re

import pytest

from bench.run import without_targets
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
def test_paths_and_metrics(page):
    folders = (
        "apps|backends|bench|cli|clients|deploy|engine|hashes|scripts|server|signing|storage"
        "|tests|tools"
    )
    paths = re.findall(rf"`((?:{folders})/[\w./-]*)`", page.read_text())
    assert [path for path in paths if not (ROOT / path).exists()] == []
    released = (ROOT / "tests/fixtures/released/interface.txt").read_text()
    metrics = re.findall(r"`(hashlane_[a-z_]+)`", page.read_text())
    assert {name for name in metrics if f"metric {name}" not in released} <= {
        "hashlane_plugin_entry"
    }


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
        (row,) = (
            it for it in (ROOT / path).read_text().splitlines() if it.startswith(f"| {start}")
        )
        return row.split(" | ")

    for kernel, stated in zip(("avx512", "avx2"), cells("README.md", job)[1:3], strict=True):
        measured = cells(f"docs/{page}.md", f"{kernel}, {measure}")[3]
        assert float(stated.split()[0]) == pytest.approx(float(measured), abs=0.051)


def test_recorded_figures_lose_their_targets_and_nothing_else():
    plain = "| Size | Share |\n|---|---|\n| 1 | 2% |\n\n"
    judged = "| Measure | Target |\n|---|---|\n| 3 | ≥ 4 **missed** |\n"
    assert without_targets(plain + judged) == plain + "| Measure |\n|---|\n| 3 |\n"
