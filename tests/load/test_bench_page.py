"""The page of `hashlane bench --html`, parsed and in Chromium."""

import contextlib
import json
import re
import xml.etree.ElementTree as ET
from html import unescape

import pytest

from bench.plot import CAPTION, standalone_plot
from tests.support.bench import BRIEF
from tests.support.browser import chromium
from tests.support.tools import hashlane
from tests.support.wire import Server

HOSTILE = "<img src=x onerror=\"document.title='run'\">&amp;"


@pytest.fixture
def page(tmp_path, faulty):
    """It has 2 backends × 2 sizes × 2 loads, and text from a plugin and from an old report."""
    path, old = tmp_path / "page.html", tmp_path / "old.json"
    flags = [*BRIEF, "--backends=cpu,faulty", "--sizes=64,64KiB", "--concurrency=1,4"]
    env = faulty.env(kernel=HOSTILE)
    hashlane("bench", *flags, "--json", old, env=env)
    report = json.loads(old.read_text())
    report["generator"]["cpu"] = HOSTILE
    old.write_text(json.dumps(report))
    hashlane("bench", *flags, "--html", path, "--compare", old, env=env)
    return path


def test_it_needs_no_other_file_and_plots_every_result(page):
    text = page.read_text()
    assert re.findall(r'(?:src|href)="([^"]*)"', text) == ["data:,"] and "<script" not in text
    assert "<img" not in text and unescape(text).count(HOSTILE) == 2
    plots = [ET.fromstring(svg) for svg in re.findall(r"<svg.*?</svg>", text, re.DOTALL)]
    assert [len(plot.findall("{*}polygon")) for plot in plots] == [4, 4, 8, 8]


def test_the_readmes_plot_is_of_measured_speed_and_has_its_legend(tmp_path):
    path = tmp_path / "page.html"
    flags = ["--backends=cpu,fpga,hls", "--sizes=64,1KiB", "--concurrency=1,16", "--html", path]
    hashlane("bench", *BRIEF, *flags)
    plot = ET.fromstring(standalone_plot(path.read_text(), CAPTION))
    assert {"Measured MB/s", "Message size", "■ cpu"} <= {text.strip() for text in plot.itertext()}


@pytest.fixture(scope="module")
def twelve_servers_page(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "page.html"
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(Server()) for _ in range(12)]
        flags = [
            *(f"--server={server.address}" for server in servers),
            *BRIEF,
            "--backends=cpu,hls",
        ]
        hashlane("bench", *flags, "--sizes=64,4KiB", "--concurrency=1,4", "--html", path)
    return path


def test_no_plot_has_both_real_and_simulated_figures(twelve_servers_page):
    figures = re.findall(r"<figure>.*?</figure>", twelve_servers_page.read_text(), re.DOTALL)
    axes = set()
    for figure in figures:
        (axis,) = set(re.findall(r"Measured|Projected hardware|Simulator", figure))
        legend = re.findall(r'<li><span style="(.*?)">(.)</span> (\w+) at', figure)
        assert {name for *_, name in legend} == {"cpu" if axis == "Measured" else "hls"}
        assert len({(colour, marker) for colour, marker, _ in legend}) == 12
        axes.add(axis)
    assert len(axes) == 3


@pytest.mark.full
@pytest.mark.parametrize("width", [1400, 400])
@pytest.mark.parametrize(
    ("name", "hostile", "last_tables", "plots"),
    [("page", 2, [8, 8], 4), ("twelve_servers_page", 0, [48, 48], 11)],
)
def test_in_a_browser(request, name, hostile, last_tables, plots, width):
    page = request.getfixturevalue(name)
    with chromium(width) as browser:
        browser.get(page.as_uri())
        ask = browser.execute_script
        assert browser.title == "hashlane bench" and not browser.get_log("browser")
        assert ask("return document.body.innerText").count(HOSTILE) == hostile
        assert ask("return performance.getEntriesByType('resource').length") == 0
        assert ask("return document.documentElement.scrollWidth") <= width
        assert ask("return document.querySelector('h2').innerText") == "Fastest, as measured"
        rows = ask("return [...document.querySelectorAll('tbody')].map(t => t.rows.length)")
        assert rows[-2:] == last_tables
        boxes = ask("""return [...document.querySelectorAll('svg')]
            .filter(svg => svg.checkVisibility()).map(svg =>
            [svg, ...svg.querySelectorAll('text, polygon')]
                .map(e => e.getBoundingClientRect().toJSON()))""")
    assert len(boxes) == plots
    for frame, *marks in boxes:
        assert frame["width"] > 300
        for mark in marks:
            assert frame["left"] <= mark["left"] < mark["right"] <= frame["right"]
            assert frame["top"] <= mark["top"] < mark["bottom"] <= frame["bottom"]
