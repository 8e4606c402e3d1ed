"""`hashlane report`: its verdict, and its page, CSV and JSON."""

import csv
import hashlib
import io
import shutil

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from tests.support.browser import chromium
from tests.support.jobs import reported
from tests.support.sources import write_files
from tests.support.tools import hashlane

AUDIT = ["sum", "-c", "SUMS", "--audit=."]
HOSTILE = ["</script><img src=x onerror=\"document.title='run'\">", "=1+1", 'a,"b"\nc', "<!--"]


def md5(data):
    return hashlib.md5(data).hexdigest()


@pytest.fixture
def here(tmp_path):
    tree = write_files(tmp_path / "tree", {str(n): b"%d" % n for n in range(20)})
    (tree / "SUMS").write_bytes(hashlane("sum", "-r", "-amd5", cwd=tree).stdout)
    for index in range(3):
        hashlane(*AUDIT, f"--shard={index}/3", f"--journal=../{index}", cwd=tree)
    return tmp_path


def test_it_passes_only_with_every_shard_finished(here):
    done = hashlane("report", "0", "1", "2", cwd=here)
    assert b"PASSED" in done.stderr and b"audit: 20 ok" in done.stderr
    assert reported("0", "2", cwd=here, code=3)["gaps"] == ["there is no journal of shard 1/3"]
    assert "absent: No such" in reported("0", "1", "2", "absent", cwd=here, code=3)["gaps"][0]
    (here / "1").write_bytes(b"".join((here / "1").read_bytes().splitlines(keepends=True)[:-1]))
    report = reported("0", "1", "2", "--html=page.html", cwd=here, code=3)
    assert (report["verdict"], report["gaps"]) == ("unfinished", ["1: its shard has not finished"])
    assert "<h1>Not finished</h1>" in (here / "page.html").read_text()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("0 1 2 twin", "same shard as 2"),
        ("0 1 other", "another job than 0"),
        ("0 1 fourth", "one of 4 shards"),
        ("0 1 2 tree/SUMS", "not a journal"),
        ("0 1 later", "a later release"),
        ("--html 0 1 2", "it is a journal"),
        ("0 1 2 --html x --csv ./x", "same file"),
        ("0 1 2 --json --csv -", "standard output"),
    ],
)
def test_what_does_not_belong_is_refused(here, words, cause):
    shutil.copy(here / "2", here / "twin")
    (here / "later").write_bytes((here / "2").read_bytes().replace(b":1,", b":2,", 1))
    hashlane(*AUDIT, "--shard=2/3", "--journal=../other", "--exclude=7", cwd=here / "tree")
    hashlane(*AUDIT, "--shard=2/4", "--journal=../fourth", cwd=here / "tree")
    done = hashlane("report", *words.split(), cwd=here, code=2)
    assert cause in done.stderr.decode() and not done.stdout


def test_each_finding_has_its_digests_and_names_stay_text(here):
    tree = here / "tree"
    write_files(tree, {"1": b"changed"} | {name: name.encode() for name in HOSTILE})
    (tree / "2").unlink()
    (tree / "3").rename(tree / "three")
    hashlane(
        "sum", "-c", "tree/SUMS", "--source=tree", "--audit=.", "--journal=j", cwd=here, code=1
    )
    found = reported("j", "--html=page.html", "--csv=rows.csv", cwd=here, code=1)["findings"]
    digests = {each["path"]: (each["expected"], each["actual"]) for each in found}
    assert digests == {
        "1": (md5(b"1"), md5(b"changed")),
        "2": (md5(b"2"), None),
        "three": (md5(b"3"), md5(b"3")),
    } | {name: (None, md5(name.encode())) for name in HOSTILE}
    rows = list(csv.DictReader(io.StringIO((here / "rows.csv").read_text())))
    assert [row["status"] for row in rows] == [each["status"] for each in found]
    assert {"'=1+1", 'a,"b"\\nc', HOSTILE[0]} < {row["path"] for row in rows}
    page = (here / "page.html").read_text()
    assert "<img" not in page and "<!--" not in page and page.count("</script>") == 2


def test_all_gives_each_match_and_its_proof(here):
    done = hashlane("report", "0", "1", "2", "--all", "--csv=-", cwd=here)
    rows = list(csv.DictReader(io.StringIO(done.stdout.decode())))
    assert [row["path"] for row in rows] == sorted(f"./{n}" for n in range(20))
    assert {(row["status"], row["proof"]) for row in rows} == {("ok", "read, md5")}


@pytest.mark.full
@pytest.mark.parametrize("width", [1400, 360])
def test_a_page_of_a_hundred_thousand_findings_in_a_browser(tmp_path, width):
    tree = write_files(tmp_path / "tree", {name: b"x" for name in HOSTILE})
    lines = (f"{md5(b'%d' % n)}  photos/{n}.jpg\n" for n in range(100_000))
    (tree / "SUMS").write_text("".join(lines))
    hashlane(*AUDIT, "--journal=../j", "-s", cwd=tree, code=1)
    hashlane("report", "j", "--html=page.html", cwd=tmp_path, code=1)
    with chromium(width) as browser:
        browser.get((tmp_path / "page.html").as_uri())

        def shown():
            cells = browser.find_elements(By.CSS_SELECTOR, "#findings td:nth-child(2)")
            return [cell.get_property("textContent") for cell in cells]

        browser.find_element(By.ID, "next").click()
        assert browser.find_element(By.ID, "range").text == "101 to 200 of 100,004"
        Select(browser.find_element(By.ID, "status")).select_by_visible_text("new")
        assert f"./{HOSTILE[0]}" in shown() and browser.title == "Failed: hashlane audit"
        Select(browser.find_element(By.ID, "status")).select_by_index(0)
        browser.find_element(By.ID, "search").send_keys(md5(b"76543"))
        assert shown() == ["./photos/76543.jpg"]
        assert browser.execute_script("return document.documentElement.scrollWidth") <= width
        assert browser.get_log("browser") == []
