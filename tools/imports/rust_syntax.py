"""Just enough of Rust's syntax to list a module's children, its imports and the paths in its code.

Macros are not expanded, and a `use` inside a function counts for its whole module.
"""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

TOKEN = re.compile(
    r"""
      //[^\n]* | /\*.*?\*/                           # comments
    | [bc]?r(?P<hashes>\#*)".*?"(?P=hashes)          # raw strings
    | [bc]?"(?:\\.|[^"\\])*"                         # strings
    | b?'(?:\\.[^']*|[^'\\])' | '\w+                 # characters and lifetimes
    | (?P<code> \#\[path\ =\ "[^"]+"\] | \w+ | :: | \.\. | \S )
    """,
    re.VERBOSE | re.DOTALL,
)
ONLY_IN_TESTS = ["#", "[", "cfg", "(", "test", ")", "]", "mod"]
DEFINING = {"const", "enum", "fn", "static", "struct", "trait", "type", "union"}
Segments = tuple[str, ...]


@dataclass(frozen=True)
class Use:
    path: Segments
    # The name that it binds, or "*".
    name: str
    is_public: bool


@dataclass(eq=False)
class Module:
    name: str
    parent: "Module | None" = None
    children: dict[str, "Module"] = field(default_factory=dict)
    uses: list[Use] = field(default_factory=list)
    defined: set[str] = field(default_factory=set)
    # Every path outside a `use`, even of one segment.
    paths: set[Segments] = field(default_factory=set)

    def walk(self) -> Iterator["Module"]:
        yield self
        for child in self.children.values():
            yield from child.walk()


def parse_crate(root_file: Path) -> Module:
    root = Module("crate")
    _parse(root, _tokens(root_file), root_file.parent)
    return root


def _tokens(file: Path) -> deque[str]:
    return deque(found["code"] for found in TOKEN.finditer(file.read_text()) if found["code"])


def _parse(module: Module, tokens: deque[str], folder: Path) -> None:
    """Takes tokens up to the module's end. `folder` holds the files of its children."""
    before: list[str] = [""]
    depth = 0
    while tokens and depth >= 0:
        token = tokens.popleft()
        if token == "pub" and tokens[0] == "(":
            while tokens.popleft() != ")":
                pass
        elif token == "mod":
            is_test = [*before[-7:], token] == ONLY_IN_TESTS
            child = _parse_child(module, tokens, folder, before[-1])
            if not is_test:
                module.children[child.name.rpartition("::")[2]] = child
        elif token == "use" and tokens[0] != "<":
            is_public = before[-1] == "pub"
            module.uses += [Use(path, name, is_public) for path, name in _use_tree(tokens, ())]
        elif token in ("{", "}"):
            depth += 1 if token == "{" else -1
        elif _is_defined_here(token, before):
            if depth == 0:
                module.defined.add(token)
        elif token.isidentifier() and before[-1] not in (".", "::"):
            path = [token]
            while len(tokens) > 1 and tokens[0] == "::" and tokens[1].isidentifier():
                tokens.popleft()
                path.append(tokens.popleft())
            is_field = len(path) == 1 and bool(tokens) and tokens[0] == ":"
            if not is_field:
                module.paths.add(tuple(path))
        before.append(token)


def _is_defined_here(token: str, before: list[str]) -> bool:
    if before[-2:] == ["macro_rules", "!"]:
        return True
    return before[-1] in DEFINING and token not in DEFINING and before[-2:] != ["*", "const"]


def _parse_child(parent: Module, tokens: deque[str], folder: Path, token_before: str) -> Module:
    name = tokens.popleft()
    child = Module(f"{parent.name}::{name}".removeprefix("crate::"), parent)
    is_moved = token_before.startswith("#[path")
    own = (folder / token_before.split('"')[1]).parent if is_moved else folder / name
    if tokens.popleft() == ";":
        file = own.with_suffix(".rs")
        tokens = _tokens(file if file.exists() else own / "mod.rs")
    _parse(child, tokens, own)
    return child


def _use_tree(tokens: deque[str], path: Segments) -> Iterator[tuple[Segments, str]]:
    """Flattens `a::{b, c::d as e}` to each path and the name that it binds."""
    name = ""
    while tokens[0] not in (",", "}", ";"):
        token = tokens.popleft()
        if token == "{":
            while tokens[0] != "}":
                yield from _use_tree(tokens, path)
                if tokens[0] == ",":
                    tokens.popleft()
            tokens.popleft()
            return
        if token == "as":
            name = tokens.popleft()
        elif token == "*":
            name = token
        elif token != "::" and not (token == "self" and path):
            path = (*path, token)
    yield path, name or path[-1]
