"""The candidates' vectors, and the build that `make candidates` leaves."""

from collections import namedtuple

from tests.support.tools import run
from tools.hardware.circuits import CANDIDATES_FOLDER
from tools.served import CANDIDATES_BUILD

Answer = namedtuple("Answer", "family first_state state digest")


def _rows(name):
    lines = (CANDIDATES_FOLDER / "tests" / name).read_text().splitlines()
    return [line.split(" ") for line in lines if not line.startswith("#")]


MESSAGES = [bytes.fromhex(message) for _, message in _rows("messages.txt")]
EVERY_ANSWER = dict(_rows("every_answer.txt"))
KNOWN = {
    name: digest for name, length, digest in _rows("answers.txt") if MESSAGES[int(length)] == b""
}


def reference(cases):
    """Each case is an algorithm, the count of bytes before its last job, and that job's data."""
    lines = "".join(f"{name} {before} {data.hex()}\n" for name, before, data in cases)
    output = run(CANDIDATES_BUILD / "hashlane-reference", input=lines.encode()).stdout.decode()
    rows = map(str.split, output.splitlines())
    return [Answer(family, *map(bytes.fromhex, others)) for family, *others in rows]
