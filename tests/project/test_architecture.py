"""The architecture page's arrows are the crates' real dependencies."""

import graphlib
import itertools
import re
import tomllib

from tools.served import ROOT

WORKSPACE = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]
MANIFESTS = {
    folder: tomllib.loads((ROOT / folder / "Cargo.toml").read_text())
    for folder in WORKSPACE["members"]
}
DIAGRAM = (ROOT / "docs/architecture.md").read_text().split("```")[1]
# Each box starts with its folder.
BOXES = dict(re.findall(r'(\w+)\["?([\w/]+)', DIAGRAM))


def box_of(folder):
    holders = [box for box, path in BOXES.items() if f"{folder}/".startswith(f"{path}/")]
    assert holders, f"the diagram lacks {folder}"
    return max(holders, key=lambda box: len(BOXES[box]))


def drawn():
    arrows = set()
    for line in re.sub(r"\[.*?]", "", DIAGRAM).splitlines():
        steps = [re.findall(r"\w+", step) for step in line.split("-->")]
        for sources, targets in itertools.pairwise(steps):
            arrows |= set(itertools.product(sources, targets))
    return arrows


def real():
    """The benchmarks' crate is no part of the product."""
    folders = {manifest["package"]["name"]: folder for folder, manifest in MANIFESTS.items()}
    return {
        (box_of(folder), box_of(folders[name]))
        for folder, manifest in MANIFESTS.items()
        for name in manifest.get("dependencies", {})
        if name in folders and folder != "bench" and box_of(folder) != box_of(folders[name])
    }


def test_each_arrow_is_a_dependency():
    assert drawn() - real() == set()


def test_each_dependency_follows_the_arrows():
    targets = {box: {target for source, target in drawn() if source == box} for box in BOXES}
    below = {}
    for box in graphlib.TopologicalSorter(targets).static_order():
        below[box] = targets[box].union(*(below[target] for target in targets[box]))
    assert {(source, target) for source, target in real() if target not in below[source]} == set()


def test_some_crate_has_each_of_the_workspaces_dependencies():
    manifests = "".join((ROOT / folder / "Cargo.toml").read_text() for folder in MANIFESTS)
    assert [name for name in WORKSPACE["dependencies"] if f"\n{name}" not in manifests] == []
