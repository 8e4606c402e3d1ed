"""The recipes of docs/signing.md, as printed."""

import contextlib
from pathlib import Path

import pytest

from tests.support import key_services
from tests.support.examples import examples, run_examples
from tests.support.gnupg import GnuPG
from tests.support.signing import SCHEMES, softhsm
from tests.support.tools import program
from tools.served import ROOT

RECIPES, TOKEN = examples("docs/signing.md"), "A token to try them with"


@contextlib.contextmanager
def hsm(folder):
    program("pkcs11-tool")
    with GnuPG(folder) as gpg:
        env = softhsm(folder) | gpg.env | {"HOME": str(folder)}
        run_examples(RECIPES[TOKEN], folder, env)
        yield env


def files(_folder):
    return contextlib.nullcontext({})


# Each recipe's signer, its verifier, and what that prints.
CASES = {
    "cosign": (hsm, "cosign", "Verified OK"),
    "SSH signatures": (hsm, "ssh-keygen", 'Good "file" signature'),
    "minisign": (hsm, "minisign", "file:release.tar"),
    "OpenPGP signatures": (hsm, "gpgsm", "Good signature"),
    "RSA PKCS#1 v1.5": (files, "openssl", "Verified OK"),
    "RSA-PSS": (files, "openssl", "Verified OK"),
    "Signing": (files, "openssl", "Verified OK"),
    "Several files": (files, "openssl", "Verified OK"),
    "Ed25519ph": (files, "openssl4", "Signature Verified Successfully"),
    "ML-DSA signatures": (files, "openssl4", "Signature Verified Successfully"),
    "HashML-DSA": (files, "openssl4", "True"),
    "HashSLH-DSA": (files, "openssl4", "True"),
    "Time stamps": (files, "openssl", "Verification: OK"),
    "Vault": (key_services.vault, "openssl", "Verified OK"),
    "AWS KMS": (key_services.aws, "openssl", "Verified OK"),
    "Google Cloud KMS": (key_services.google, "openssl", "Verified OK"),
}
HEAVY = {"cosign", "Vault"}


@pytest.mark.parametrize(
    "heading", [pytest.param(it, marks=[pytest.mark.full] * (it in HEAVY)) for it in CASES]
)
def test_a_recipe(data, tmp_path, tmp_path_factory, heading):
    (signer, name, verdict), blocks = CASES[heading], RECIPES[heading]
    (tmp_path / "release.tar").write_bytes(data)
    # In its own folder, openssl4 is called openssl.
    path = [Path(program(name)).resolve().parent]
    with signer(tmp_path_factory.mktemp("signer")) as env:
        env = env | {"no_proxy": "*"}
        assert verdict in run_examples(blocks, tmp_path, env, path)
        if "hashlane" not in blocks[-1].code and blocks[-1].language == "sh":
            (tmp_path / "release.tar").write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
            run_examples(blocks[-1:], tmp_path, env, path, succeeds=False)


def test_the_page_leaves_nothing_out():
    assert set(RECIPES) == {*CASES, TOKEN}
    assert all(f"| `{scheme}` |" in (ROOT / "docs/signing.md").read_text() for scheme in SCHEMES)
