"""What the prehash tests share."""

import atexit
import functools
import random
import tempfile
from pathlib import Path

from cryptography.hazmat.primitives import hashes

from tests.support.cavp import FIPS
from tests.support.tools import run, skip_outside_ci
from tests.support.wire import pb
from tools.served import ROOT

MESSAGE = random.Random(2).randbytes(10_000)
THREE = ["sha512", "sha384", "sha256"]
SHA3 = ["sha3-224", "sha3-256", "sha3-384", "sha3-512"]
FIXED_LENGTH = [*FIPS, *SHA3]
WITH_SHAKE = [*FIXED_LENGTH, "shake128", "shake256"]
STORED = ROOT / "tests/fixtures/released/prehash"
ML_DSA_KEY = random.Random(3).randbytes(1952)
OPENPGP_KEY, SSH_KEY = ((STORED / name).read_bytes() for name in ("key.asc", "key.pub"))
TIME = 2_000_000_000
# Each scheme's algorithms, and a value for each of its options.
SCHEMES = {
    "rsa-pkcs1": (FIXED_LENGTH, {}),
    "rsa-pss": (FIXED_LENGTH, {}),
    "ecdsa": (FIXED_LENGTH, {"curve": "P-521"}),
    "ed25519ph": (["sha512"], {"context": b"release"}),
    "hash-ml-dsa": (WITH_SHAKE, {"context": b"\0\xff"}),
    "hash-slh-dsa": (WITH_SHAKE, {"context": b"release"}),
    "sshsig": (["sha512", "sha256"], {"namespace": "git", "public_key": SSH_KEY}),
    "rfc3161": (FIXED_LENGTH, {"nonce": b"\x80\x01", "request_certificate": True}),
    "aws-kms": (THREE, {"signing_algorithm": "ECDSA_SHA_512"}),
    "gcp-kms": (THREE, {"signing_algorithm": "RSA_SIGN_PSS_4096_SHA512"}),
    "vault": ([*THREE, "sha224"], {"signing_algorithm": "pss"}),
    "ml-dsa": (["shake256"], {"public_key": ML_DSA_KEY, "context": b"release"}),
    "openpgp": (
        THREE,
        {
            "public_key": OPENPGP_KEY,
            "key_id": "F11CBB2D688E7C565D4E9CCCFAD1AA6EA376A370",
            "creation_time": TIME,
        },
    ),
    "minisign": (["blake2b"], {"public_key": SSH_KEY, "creation_time": TIME}),
}


def prehash(stub, scheme, data=MESSAGE, **options):
    return stub.Prehash(pb.PrehashRequest(scheme=scheme, data=data, **options))


@functools.cache
def saved(contents):
    """The name of a file with these contents."""
    with tempfile.NamedTemporaryFile(delete=False) as file:
        file.write(contents)
    atexit.register(Path(file.name).unlink)
    return file.name


def flags(**options):
    """The command line's spelling of a request's options."""
    for name, value in options.items():
        yield "--" + {"context": "context-hex"}.get(name, name.replace("_", "-"))
        if name == "public_key":
            yield saved(value)
        elif value is not True:
            yield value.hex() if isinstance(value, bytes) else value


def pyca_hash(algorithm):
    return getattr(hashes, algorithm.upper().replace("/", "_").replace("-", "_"))()


def openssl_sign(openssl, key, reply, *extra):
    """`openssl pkeyutl`, with those of the reply's parameters that are OpenSSL's."""
    names = ["rsa_padding_mode", "digest", "rsa_mgf1_md", "rsa_pss_saltlen", "message-encoding"]
    given = reply.signer_parameters
    options = [word for n in names if n in given for word in ("-pkeyopt", f"{n}:{given[n]}")]
    source = key.with_name("input")  # One-shot signers need a file, to know its size.
    source.write_bytes(reply.signer_input)
    return run(openssl, "pkeyutl", "-sign", "-inkey", key, "-in", source, *extra, *options).stdout


def softhsm(folder):
    """The variables that give SoftHSM an empty store in this folder, and name its module."""
    places = (Path("/usr", name, "libsofthsm2.so") for name in ("lib/softhsm", "lib64/pkcs11"))
    module = next(filter(Path.exists, places), None)
    if not module:
        skip_outside_ci("SoftHSM is not installed; make test installs it")
    settings = folder / "softhsm2.conf"
    (folder / "tokens").mkdir()
    settings.write_text(f"directories.tokendir = {folder / 'tokens'}\nlog.level = ERROR\n")
    return {"SOFTHSM2_CONF": str(settings), "PKCS11_MODULE": str(module)}
