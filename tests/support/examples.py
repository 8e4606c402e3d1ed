"""Runs the fenced `sh` and `python` blocks of a page, exactly as printed."""

import os
import re
import sys
from typing import NamedTuple

from tests.support.tools import run
from tools.served import BUILD, ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
INTERPRETERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}
# A block is matched whole, so a comment in it is never taken for a heading.
HEADING_OR_BLOCK = re.compile(r"^#+ ([^\n]+)|^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    language: str
    code: str


def examples(page):
    """The runnable blocks of a page, given by its path from the root, under their headings."""
    found, heading = {}, ""
    for title, language, code in HEADING_OR_BLOCK.findall((ROOT / page).read_text()):
        heading = title or heading
        if language in INTERPRETERS:
            found.setdefault(heading, []).append(Block(language, code))
    return found


def in_one_shell(blocks):
    """Joins `sh` blocks that share a server. A failure must not leave that behind."""
    trap = "trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT\n"
    return [Block("sh", trap + "".join(block.code for block in blocks))]


def every_block(page):
    return [block for blocks in examples(page).values() for block in blocks]


def run_examples(blocks, folder, env=None, path=(), *, succeeds=True):
    """Returns what the blocks print. Each is a process of its own, so they share only files."""
    search = os.pathsep.join(map(str, [BUILD, *path, os.environ["PATH"]]))
    env, printed = {"PATH": search, "no_proxy": "*"} | (env or {}), ""
    for language, code in blocks:
        done = run(*INTERPRETERS[language], code, cwd=folder, env=env, code=None)
        assert (done.returncode == 0) == succeeds, done.stderr.decode(errors="replace")
        printed += done.stdout.decode()
    return printed
