"""Two neighbouring releases of four PyPI packages, each as a tar that never varies."""

import sys
import tempfile
import zipfile
from pathlib import Path

from bench.measure import output
from tools.served import BUILD

PAIRS = {
    "Django": ("5.1.7", "5.1.8"),
    "botocore": ("1.37.0", "1.37.1"),
    "numpy": ("2.2.5", "2.2.6"),
    "scipy": ("1.15.2", "1.15.3"),
}
FOLDER = BUILD.parent / "version-pairs"
WHEEL = ("--only-binary=:all:", "--python-version=3.12", "--platform=manylinux2014_x86_64")
PLAIN_TAR = (
    *("--sort=name", "--format=gnu", "--mtime=@0"),
    *("--owner=0", "--group=0", "--numeric-owner", "--mode=u=rwX,go=rX"),
)


def tar_of(package: str, version: str) -> Path:
    """Downloads the wheel the first time."""
    tar = FOLDER / f"{package}-{version}.tar"
    if tar.exists():
        return tar
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=FOLDER) as name:
        folder = Path(name)
        download = (sys.executable, "-m", "pip", "download", "--no-deps", *WHEEL)
        output(*download, "--dest", folder, f"{package}=={version}")
        [wheel] = folder.glob("*.whl")
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(folder / "files")
        output("tar", *PLAIN_TAR, "-C", folder / "files", "-cf", folder / "tar", ".")
        return (folder / "tar").rename(tar)


def pairs() -> list[tuple[str, Path, Path]]:
    """Each one's title, and its old and new tar."""
    return [
        (f"{package} {old} to {new}", tar_of(package, old), tar_of(package, new))
        for package, (old, new) in PAIRS.items()
    ]
