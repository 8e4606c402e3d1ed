"""Updates from a pack behind nginx, beside casync, zchunk, zsync and `zstd --patch-from`."""

import contextlib
import filecmp
import os
import statistics
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.dedup import write_long, write_tar
from bench.measure import ROUNDS, Timing, heading, number, output, report, timed
from bench.version_pairs import OTHER_PAIRS, image_of, pairs, tar_of
from tools.figures import table
from tools.served import HASHLANE
from tools.slow_link import slow_link
from tools.web_store import Nginx, nginx

DELAY_SECONDS = 0.03
IMAGES = ("scikit-learn", "1.6.0", "1.6.1")
DIRECT = ("env", "no_proxy=*")
DEDUP = (HASHLANE, "dedup")


@dataclass
class Download:
    size_bytes: int
    requests: int
    timing: Timing

    def __str__(self) -> str:
        return f"{number(self.size_bytes / 1e6)} / {self.requests}"


class Release:
    """A new version in the current folder, as each tool publishes it, and the old one beside it."""

    def __init__(self, web: Nginx, old: Path, new: Path) -> None:
        self.web = web
        Path("old").symlink_to(old)
        Path("new").symlink_to(new)
        for name in ("old", "new"):
            output(*DEDUP, "add", name, "--store=store", f"--index={name}.index")
        pack = (*DEDUP, "pack", "new.index", "--store=store")
        self.packing = timed(*pack, "--from=old.index", "-o", "named.pack")
        # Any other version's deltas will do. Those from the new one itself are empty.
        output(*pack, "--from=new.index", "-o", "unnamed.pack")
        output("casync", "make", "--store=casync.castr", "casync.caibx", new)
        self.zck = timed("zck", "-o", "new.zck", "new")
        output("zck", "-o", "old.zck", "old")
        output("zsyncmake", "-z", "-u", "new.gz", "new")
        output("zstd", "-3", "--long=27", f"--patch-from={old}", new, "-o", "patch")

    def get(self, script: str, address: str | None = None) -> Download:
        """The script leaves the new version in `new`, in a folder of its own."""
        with tempfile.TemporaryDirectory(dir=".") as folder:
            os.sync()
            self.web.take_requests()
            start = f"cd {folder}; exec 2>/dev/null; WEB={address or self.web.address}; "
            timing = timed(*DIRECT, "sh", "-ec", start + script, HASHLANE)
            if not filecmp.cmp(Path(folder, "new"), "new", shallow=False):
                raise SystemExit(f"this did not give the new version: {script}")
        requests = self.web.take_requests()
        return Download(sum(size for _, _, size in requests), len(requests), timing)

    def ratio(self, ours: str, peer: str, figure: str, address: str | None = None) -> float:
        def measure(script: str) -> float:
            return float(getattr(self.get(script, address).timing, figure))

        return statistics.median(measure(ours) / measure(peer) for _ in range(ROUNDS))


RESTORE = '"$0" dedup restore $WEB/new.index new'
INSTALL = f"{RESTORE} --pack $WEB/named.pack"
UPDATE = f"{INSTALL} --seed ../old"
UNNAMED = f"{RESTORE} --pack $WEB/unnamed.pack --seed ../old"
FROM_STORE = f"{RESTORE} --store $WEB/store --seed ../old"
CASYNC = "casync extract --store=$WEB/casync.castr --seed=$(realpath ../old) $WEB/casync.caibx new"
ZCHUNK_INSTALL = "zckdl $WEB/new.zck; unzck new.zck"
ZCHUNK = "zckdl -s ../old.zck $WEB/new.zck; unzck new.zck"
ZSYNC = "zsync -q -i ../old -o new $WEB/new.zsync"


@contextlib.contextmanager
def served_folder() -> Iterator[Nginx]:
    with (
        tempfile.TemporaryDirectory() as name,
        contextlib.chdir(name),
        nginx(Path(name), Path(name)) as web,
    ):
        yield web


@dataclass
class Measured:
    downloads: list[str]
    costs: list[str]
    over_casync: float
    over_best_other: float


def measure(title: str, old: Path, new: Path) -> Measured:
    with served_folder() as web:
        release = Release(web, old, new)
        update, casync, zchunk, zsync = map(release.get, (UPDATE, CASYNC, ZCHUNK, ZSYNC))
        patch = number(Path("patch").stat().st_size / 1e6)
        downloads = [*map(str, (update, casync, zchunk, zsync)), patch, str(release.get(INSTALL))]
        with slow_link(int(web.address.rsplit(":", 1)[1]), DELAY_SECONDS) as distant:
            costs = [
                release.get(UNNAMED).size_bytes / release.get(FROM_STORE).size_bytes,
                release.ratio(UPDATE, ZCHUNK, "wall", distant),
                release.ratio(INSTALL, ZCHUNK_INSTALL, "wall", distant),
                release.ratio(UPDATE, CASYNC, "cpu"),
                release.packing.cpu / release.zck.cpu,
            ]
    return Measured(
        [title, *downloads],
        [title, *(f"{cost:.2f}" for cost in costs)],
        update.size_bytes / casync.size_bytes,
        update.size_bytes / min(zchunk.size_bytes, zsync.size_bytes),
    )


def run() -> None:
    tuned = [measure(*pair) for pair in pairs()]
    others = [measure(*pair) for pair in pairs(OTHER_PAIRS)]
    package, *versions = IMAGES
    with tempfile.TemporaryDirectory() as name:
        old, new = (image_of(tar_of(package, version), Path(name)) for version in versions)
        others.append(measure(f"{package} {' to '.join(versions)}, ext4", old, new))
    tools = ["Pack", "casync", "zchunk", "zsync", "`zstd --patch-from`", "First install"]
    print(table([["MB / requests", *tools], *(each.downloads for each in tuned + others)]))
    costs = [
        "Download from an unnamed version, over the store's",
        "Wall time of an update, over zchunk's",
        "Wall time of a first install, over zchunk's",
        "CPU time of an update, over casync's",
        "CPU time of `pack`, over `zck`'s",
    ]
    print(table([["Versions", *costs], *(each.costs for each in tuned + others)]))
    heading()
    mean = statistics.geometric_mean(each.over_casync for each in tuned)
    report("The first four downloads over casync's, geometric mean", mean, at_most=0.1)
    mean = statistics.geometric_mean(each.over_best_other for each in others)
    report("The last three over the better of zchunk's and zsync's, the same", mean, at_most=0.5)


def run_memory() -> None:
    """The two images differ every 4 KiB, so that every chunk is in a delta."""
    heading()
    with served_folder() as web:
        write_tar(Path("tar"))
        write_long(Path("tar"), Path("old"))
        with Path("old").open("rb") as old, Path("new").open("wb") as new:
            while block := old.read(4096):
                new.write(b"!" + block[1:])
        for name in ("old", "new"):
            output(*DEDUP, "add", name, "--store=store", f"--index={name}.index")
        restore = (*DIRECT, *DEDUP, "restore", "new.index", f"--pack={web.address}/pack")
        for title, *command in (
            ("`pack`", *DEDUP, "pack", "new.index", "--store=store", "--from=old.index", "-opack"),
            ("A first install", *restore, "out"),
            ("An update", *restore, "out", "--seed=old"),
            ("An update in place", *restore, "old", "--in-place"),
        ):
            report(f"{title} of 2 GiB, peak MiB", timed(*command).peak_mib, at_most=256)
        if not all(filecmp.cmp(name, "new", shallow=False) for name in ("out", "old")):
            raise SystemExit("the image was not rebuilt")
