"""Measured figures stand in the docs between `<!-- figures: NAME -->` and `<!-- end -->`."""

from tools.served import ROOT


def record(name: str, text: str) -> None:
    start, end = f"<!-- figures: {name} -->\n", "<!-- end -->"
    (page,) = (page for page in (ROOT / "docs").rglob("*.md") if start in page.read_text())
    before, rest = page.read_text().split(start)
    page.write_text(before + start + text + rest[rest.index(end) :])


def table(lines: list[list[str]]) -> str:
    """In Markdown. The first line is the heading."""
    ruled = [lines[0], ["---"] * len(lines[0]), *lines[1:]]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in ruled)
