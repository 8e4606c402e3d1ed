"""Two neighbouring releases of some PyPI packages, each as a tar that never varies."""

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
# Packs were not tuned on these.
OTHER_PAIRS = {"pandas": ("2.2.2", "2.2.3"), "sympy": ("1.13.2", "1.13.3")}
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


def pairs(packages: dict[str, tuple[str, str]] = PAIRS) -> list[tuple[str, Path, Path]]:
    """Each one's title, and its old and new tar."""
    return [
        (f"{package} {old} to {new}", tar_of(package, old), tar_of(package, new))
        for package, (old, new) in packages.items()
    ]


def image_of(tar: Path, folder: Path) -> Path:
    """An ext4 image of the tar's files."""
    image, files = folder / f"{tar.stem}.ext4", folder / tar.stem
    files.mkdir()
    output("tar", "-C", files, "-xf", tar)
    output("mke2fs", "-q", "-t", "ext4", "-b", 4096, "-d", files, image, "160M")
    return image
