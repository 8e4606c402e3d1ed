"""The pages point only at what exists, and agree with each other."""

import re

import pytest

from bench.run import without_targets
from tests.support.examples import PAGES
from tests.support.tools import hashlane
from tools.served import ROOT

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
    assert named - served == {"hashlane_journal"}


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    pages = [page.relative_to(ROOT) for page in ROOT.glob("docs/**/*.md")]
    assert [page for page in pages if f"({page})" not in readme] == []


def test_the_readme_repeats_the_measured_costs():
    figures = (ROOT / "docs/performance.md").read_text().split("<!-- figures: matrix -->\n")[1]
    table = figures.split("\n\n")[0]
    assert table.startswith("| Job |") and table in (ROOT / "README.md").read_text()


def test_recorded_figures_lose_their_targets_and_nothing_else():
    plain = "| Size | Share |\n|---|---|\n| 1 | 2% |\n\n"
    judged = "| Measure | Target |\n|---|---|\n| 3 | ≥ 4 **missed** |\n"
    assert without_targets(plain + judged) == plain + "| Measure |\n|---|\n| 3 |\n"
