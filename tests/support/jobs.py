"""Trees of files, and what comparisons and reports say of them."""

import json
import unicodedata

from tests.support.tools import hashlane

COMPOSED, DECOMPOSED = (unicodedata.normalize(form, "café") for form in ("NFC", "NFD"))


def compared(*arguments, code=0, **options):
    """Each name's object."""
    done = hashlane("compare", "--json", *arguments, code=code, **options)
    found = json.loads(done.stdout)
    assert len({each["path"] for each in found}) == len(found)
    return {each["path"]: each for each in found}


def statuses(found):
    return {path: each["status"] for path, each in found.items() if each["status"] != "ok"}


def reported(*arguments, code, **options):
    """Without what differs from one run of a job to the next."""
    report = json.loads(hashlane("report", "--json", *arguments, code=code, **options).stdout)
    return {k: v for k, v in report.items() if k not in ("started", "finished", "shard_count")}
