"""Has the real tools write checksum lists of the files in a folder."""

import base64
import hashlib
import sys
import tempfile
from pathlib import Path

from tests.support.tools import program, run

TARGET = "data/gadget 2.0, final.tar.gz"
LONG_NAME = "data/a-name-so-long-that-gpg-starts-its-digest-on-the-next-line.tar.gz"
FILES = [LONG_NAME, TARGET, "data/naïve"]


def fill(folder):
    (folder / "data").mkdir()
    for name in FILES:
        (folder / name).write_bytes(name.encode() * 99)


def names_in(folder):
    files = (path for path in (folder / "data").rglob("*") if path.is_file())
    return sorted(str(path.relative_to(folder)) for path in files)


def tool(name, *flags):
    def write(folder):
        with tempfile.TemporaryDirectory() as home:
            command = [program(name), *flags, *names_in(folder)]
            return run(*command, cwd=folder, env={"GNUPGHOME": home}).stdout

    return write


def shell(script, *needs):
    def write(folder):
        for name in needs:
            program(name)
        with tempfile.TemporaryDirectory() as home:
            env = {"GNUPGHOME": home, "F": TARGET}
            return run("bash", "-ec", script, "bash", *names_in(folder), cwd=folder, env=env).stdout

    return write


def bagit(folder):
    with tempfile.TemporaryDirectory() as bag:
        for name in names_in(folder):
            Path(bag, Path(name).name).write_bytes((folder / name).read_bytes())
        run(sys.executable, "-m", "bagit", "--quiet", "--sha512", bag)
        return Path(bag, "manifest-sha512.txt").read_bytes()


def typed(form, algorithm="sha256", encoding="utf-8", header=""):
    """For the tools that cannot be installed here."""

    def line(name, content):
        digest = hashlib.new(algorithm, content).digest()
        return form.format(
            name=name,
            windows=name.replace("/", "\\"),
            hex=digest.hex(),
            upper=digest.hex().upper(),
            spaced=digest.hex(" "),
            base64=base64.b64encode(digest).decode(),
        )

    def write(folder):
        lines = (line(name, (folder / name).read_bytes()) for name in names_in(folder))
        return (header + "".join(lines)).encode(encoding)

    return write


def etags(folder):
    """As S3 gives them for uploads of one part."""
    lines = ""
    for name in names_in(folder):
        part = hashlib.md5((folder / name).read_bytes()).digest()
        lines += f'"{hashlib.md5(part).hexdigest()}-1"  {name}\n'
    return lines.encode()


DONE = "CertUtil: -hashfile command completed successfully.\r\n"
GENTOO = """
for f; do echo '# BLAKE2B HASH'; b2sum "$f"; echo '# SHA512 HASH'; sha512sum "$f"; done
echo '# WHIRLPOOL HASH'; rhash --whirlpool "$@"
"""
SRI = 'printf sha384-; openssl dgst -sha384 -binary "$F" | base64 -w0'
CSV_HEADER = '"Algorithm","Hash","Path"\r\n'
CSV_ROW = '"SHA256","{upper}","{windows}"\r\n'
CSV_TYPE = "#TYPE Microsoft.Powershell.Utility.FileHash\r\n"
# The list's name, and what writes it.
LAYOUTS = {
    **{name: ("list", tool(name)) for name in ("md5sum", "sha1sum", "b2sum", "b3sum")},
    **{f"cksum -a {a}": ("list", tool("cksum", "-a", a)) for a in ("md5", "sha384", "blake2b")},
    "cksum --untagged": ("list", tool("cksum", "-a", "sha1", "--untagged")),
    "b2sum -l 256": ("B2SUMS", tool("b2sum", "-l", 256)),
    "sha3 by the list's name": ("x.sha3-256", tool("openssl", "dgst", "-sha3-256", "-r")),
    "bare": (f"{TARGET}.sha512", shell('sha512sum < "$F" | head -c 128')),
    "bare md5": (f"{TARGET}.MD5", shell('md5sum < "$F" | cut -c-32')),
    "bare sri": (f"{TARGET}.sri", shell(SRI, "openssl")),
    "bare base64": (f"{TARGET}.sha256.txt", shell('openssl dgst -binary "$F" | base64', "openssl")),
    "bare gpg": (f"{TARGET}.sha512", shell('gpg --print-md SHA512 < "$F"', "gpg")),
    "base64": ("list", tool("rhash", "--sha256", "--base64")),
    "base64 tagged": ("list", tool("rhash", "--sha512", "--base64", "--bsd")),
    "sri": ("list", tool("rhash", "--printf=sha384-%B{sha-384}  %p\\n")),
    **{f"gpg {a}": ("list", tool("gpg", "--print-md", a)) for a in ("MD5", "SHA1", "SHA512")},
    "gpg --print-mds": ("list", tool("gpg", "--print-mds")),
    "name first": ("list", tool("rhash", "--printf=%p %{sha-256}\\n")),
    "name first, several": ("list", tool("rhash", "--crc32", "--md5", "--sha512")),
    "rhash --all": ("list", tool("rhash", "--all")),
    "sfv with more": ("list", tool("rhash", "--sfv", "--sha256", "--sha3-256")),
    "bagit": ("manifest-sha512.txt", bagit),
    "bagit blanks": ("manifest-sha256.txt", typed("{hex} \t   {name}\r")),
    "gentoo": ("x.DIGESTS", shell(GENTOO, "rhash")),
    "hashdeep": ("list", tool("hashdeep", "-l")),
    "hashdeep with tiger": ("list", tool("hashdeep", "-l", "-c", "sha1,tiger")),
    "sfv": ("list", tool("rhash", "--sfv")),
    "windows": ("list", typed("{hex} *{windows}\r\n")),
    "certutil": ("list", typed("SHA256 hash of {windows}:\r\n{hex}\r\n" + DONE, encoding="utf-16")),
    "old certutil": ("list", typed("SHA1 hash of file {name}:\r\n{spaced}\r\n" + DONE, "sha1")),
    "powershell": ("hashes.csv", typed(CSV_ROW, header=CSV_HEADER)),
    "powershell 5": ("hashes.csv", typed(CSV_ROW, encoding="utf-16", header=CSV_TYPE + CSV_HEADER)),
    "powershell, other culture": ("x.csv", typed('"{name}";"{upper}"\n', header='"Path";"Hash"\n')),
    "name:digest": ("SHA2-256SUMS", typed("{name}:{hex}\r\n")),
    "build path": (f"{TARGET}.sha256", shell('sha256sum "$F" | sed "s,  data,  /builder/out,"')),
    "etags": ("ETAGS", etags),
}


def write_list(layout, folder):
    name, write = LAYOUTS[layout]
    (folder / name).write_bytes(write(folder))
    return name
