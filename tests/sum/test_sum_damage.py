"""An audit passes no damaged tree, unless the list was damaged into a whole list of that tree."""

import os
import random
import shutil

import pytest

from tests.support.layouts import LAYOUTS, TARGET, fill, names_in
from tests.support.tools import hashlane

CASES = int(os.environ.get("DAMAGE_CASES", "60"))
# The others list one file, and so no tree.
TREE_LAYOUTS = [layout for layout, (name, _) in LAYOUTS.items() if not name.startswith(TARGET)]


def contents(folder):
    return {name: (folder / name).read_bytes() for name in names_in(folder)}


def damage_tree(folder, name, rng):
    file, data = folder / name, folder / "data"
    others = [folder / other for other in names_in(folder) if other != name]
    # Deleting is the damage that a damaged line can hide, so it comes most often.
    match rng.choice(["change", "add", "rename", "nest", "link", "relink", *["delete"] * 5]):
        case "change":
            file.write_bytes(file.read_bytes()[:-1] + rng.choice([b"", b"!", b"!!"]))
        case "delete":
            file.unlink()
        case "add":
            (data / "new").write_bytes(rng.choice([b"", file.read_bytes()]))
        case "rename":
            old = file.name
            file.rename(data / rng.choice([old[:-1], old[1:], f"{old} ", f"{old}\r", old.upper()]))
        case "nest":
            data.rename(folder / "inner")
            data.mkdir()
            (folder / "inner").rename(data / "data")
        case "link":
            (data / "link").symlink_to(file)
        case "relink":
            file.unlink()
            file.symlink_to(rng.choice([*others, folder / "nothing"]))


def damage_list(text, name, rng):
    """Mostly near a line of the damaged file, where it could hide that damage."""
    for _ in range(rng.choice([0, 1, 1, 1, 2])):
        near = text.find(name.removeprefix("data/")[:5])
        at = rng.randrange(len(text) + 1)
        if near >= 0 and rng.random() < 0.8:
            line_start = text.rfind("\n", 0, near) + 1
            at = rng.choice(
                [line_start, max(0, line_start - 1), near, line_start + rng.randrange(99)]
            )
        match rng.choice(["drop", "change", "cut"]):
            case "drop":
                text = text[:at] + text[at + rng.choice([1, 1, 2, 8, 40]) :]
            case "change":
                text = text[:at] + rng.choice(' \t\r\n\\*#;:,=()-%"0aFx/') + text[at + 1 :]
            case "cut":
                text = text[:at]
    return text


def statements(text):
    """Its lines but for comments and certutil's last words, and without their spacing."""
    lines = ("".join(line.split()) for line in text.splitlines())
    return {line for line in lines if line and not line.startswith(("#", ";", "CertUtil"))}


def is_whole_list_of(folder, text, write, encoding):
    has_every_name = all(name.removeprefix("data/") in text for name in names_in(folder))
    return has_every_name and statements(text) <= statements(write(folder).decode(encoding))


@pytest.mark.parametrize("layout", TREE_LAYOUTS)
def test_damage_to_a_list_hides_none_to_its_tree(tmp_path, layout):
    list_name, write = LAYOUTS[layout]
    rng = random.Random(layout)
    fill(tmp_path)
    intact, written = contents(tmp_path), write(tmp_path)
    encoding = "utf-16" if written.startswith(b"\xff\xfe") else "utf-8"

    def passes(text):
        (tmp_path / list_name).write_bytes(text.encode(encoding))
        done = hashlane("sum", "-c", list_name, "--audit=data", cwd=tmp_path, code=None)
        assert done.returncode in (0, 1, 2), done.stderr
        return done.returncode == 0

    original = written.decode(encoding)
    assert passes(original)
    for _ in range(CASES):
        name = rng.choice(list(intact))
        damage_tree(tmp_path, name, rng)
        text = damage_list(original, name, rng)
        assert contents(tmp_path) != intact
        if passes(text):
            assert is_whole_list_of(tmp_path, text, write, encoding), f"{name}: {text!r}"
        shutil.rmtree(tmp_path / "data")
        fill(tmp_path)
