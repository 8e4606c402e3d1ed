"""Only self-signatures that verify decide which key signs. gpg makes the keys, and is asked too."""

import re
import time
from pathlib import Path

import pytest

from tests.support.gnupg import GnuPG
from tests.support.signing import prehash
from tests.support.wire import Code, refused

DAY = 86400


@pytest.fixture
def gpg(tmp_path_factory):
    with GnuPG(tmp_path_factory.mktemp("gpg")) as home:
        yield home


def ago(days):
    return f"--faked-system-time={int(time.time()) - days * DAY}!"


def packets(gpg):
    """The export, cut where gpg says that each packet starts."""
    whole = gpg("--export").stdout
    listed = gpg("--list-packets", input=whole).stdout.decode()
    starts = [int(start) for start in re.findall(r"^# off=(\d+)", listed, re.MULTILINE)]
    return [whole[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def damaged(packet, at=-1):
    changed = bytearray(packet)
    changed[at] ^= 1
    return bytes(changed)


def as_version_5(subkey):
    """LibrePGP's form, which GnuPG 2.5 writes: the key's length follows its algorithm."""
    body = subkey[2:]
    body = b"\5" + body[1:6] + len(body[6:]).to_bytes(4) + body[6:]
    return bytes([subkey[0], len(body)]) + body


def chosen(stub, *parts, **options):
    reply = prehash(stub, "openpgp", public_key=b"".join(parts), **options)
    return reply.signer_parameters["fingerprint"]


def edit(gpg, fingerprint, answers, *flags):
    gpg(*flags, "--command-fd=0", "--edit-key", fingerprint, input=answers.encode())


def revocation(gpg, fingerprint):
    armored = Path(gpg.env["GNUPGHOME"], "openpgp-revocs.d", f"{fingerprint}.rev").read_bytes()
    return gpg("--dearmor", input=armored.replace(b":---", b"---")).stdout


def is_expired(gpg, fingerprint):
    return b"\npub:e:" in gpg("--with-colons", "-k", fingerprint).stdout


def test_a_skipped_subkey_does_not_make_an_encryption_subkey_sign(gpg, stub):
    primary = gpg.create(ago(3), "--quick-generate-key", "a", "ed25519", "sign")
    encrypting = gpg.create(ago(2), "--quick-add-key", primary, "rsa2048", "encr")
    gpg.create("--quick-add-key", primary, "ed25519", "sign")
    *before, subkey, binding = packets(gpg)
    parts = [*before, as_version_5(subkey), binding]
    assert chosen(stub, *parts) == primary
    with refused(Code.INVALID_ARGUMENT, f"{encrypting} is not for signing"):
        chosen(stub, *parts, key_id=encrypting)


def test_a_skipped_subkey_does_not_hide_or_revoke_a_signing_subkey(gpg, stub):
    primary = gpg.create(ago(3), "--quick-generate-key", "a", "ed25519", "cert")
    signing = gpg.create(ago(2), "--quick-add-key", primary, "ed25519", "sign")
    gpg.create(ago(1), "--quick-add-key", primary, "cv25519", "encr")
    edit(gpg, primary, "key 2\nrevkey\ny\n0\n\ny\nsave\n")
    *before, subkey, revoking, binding = packets(gpg)
    assert chosen(stub, *before, as_version_5(subkey), revoking, binding) == signing


def test_naming_a_revoker_does_not_hide_the_expiry(gpg, stub):
    revoker = gpg.create(ago(9), "--quick-generate-key", "revoker", "ed25519", "sign", "never")
    primary = gpg.create(ago(9), "--quick-generate-key", "a", "ed25519", "sign", "5d")
    edit(gpg, primary, f"addrevoker\n{revoker}\ny\nsave\n", ago(8))
    key = gpg("--export", primary).stdout
    assert is_expired(gpg, primary) and b"revocation key" in gpg("--list-packets", input=key).stdout
    with refused(Code.INVALID_ARGUMENT, f"{primary} has expired"):
        chosen(stub, key)
    assert chosen(stub, key, creation_time=int(time.time()) - 7 * DAY) == primary


def test_a_revoked_user_id_says_nothing_of_the_expiry(gpg, stub):
    primary = gpg.create(ago(9), "--quick-generate-key", "a", "ed25519", "sign", "5d")
    gpg(ago(8), "--quick-add-uid", primary, "b")
    gpg(ago(7), "--quick-revoke-uid", primary, "b")
    gpg(ago(6), "--quick-set-expire", primary, "never")
    assert not is_expired(gpg, primary)
    assert chosen(stub, *packets(gpg)) == primary


def test_only_a_valid_signature_extends_a_key(gpg, stub):
    primary = gpg.create(ago(9), "--quick-generate-key", "a", "ed25519", "sign", "1d")
    expired = packets(gpg)
    gpg("--quick-set-expire", primary, "never")
    *before, extension = packets(gpg)
    assert chosen(stub, *expired, *before, extension) == primary
    with refused(Code.INVALID_ARGUMENT, f"{primary} has expired"):
        chosen(stub, *expired, damaged(extension))
    with refused(Code.INVALID_ARGUMENT, f"{primary} has no valid self-signature"):
        chosen(stub, *before, damaged(extension))


def test_a_subkey_and_its_primary_key_must_have_signed_each_other(gpg, stub):
    primary = gpg.create("--quick-generate-key", "a", "ed25519", "cert")
    subkey = gpg.create("--quick-add-key", primary, "ed25519", "sign")
    *before, binding = packets(gpg)
    assert chosen(stub, *before, binding) == subkey
    with refused(Code.INVALID_ARGUMENT, f"{subkey} has no valid binding"):
        chosen(stub, *before, damaged(binding))
    # The subkey's signature lies in a part of the binding that the primary key does not sign.
    embedded = binding.index(b"\x20\x04\x19")
    with refused(Code.INVALID_ARGUMENT, f"{subkey} has no valid signature of its primary key"):
        chosen(stub, *before, damaged(binding, embedded + 100))


def test_a_revocation_counts_wherever_it_stands(gpg, stub):
    primary = gpg.create("--quick-generate-key", "a", "ed25519", "sign")
    key, *rest = packets(gpg)
    revoking = revocation(gpg, primary)
    with refused(Code.INVALID_ARGUMENT, f"{primary} is revoked"):
        chosen(stub, key, revoking, *rest)
    with refused(Code.INVALID_ARGUMENT, "revocation stands apart"):
        chosen(stub, key, *rest, revoking)
    assert chosen(stub, key, damaged(revoking), *rest) == primary


def test_a_designated_revoker_is_believed(gpg, stub):
    revoker = gpg.create("--quick-generate-key", "revoker", "ed25519", "sign")
    primary = gpg.create("--quick-generate-key", "a", "ed25519", "sign")
    edit(gpg, primary, f"addrevoker\n{revoker}\ny\nsave\n")
    asking = ["--no-batch", "--no-tty", "--command-fd=0", "--desig-revoke", primary]
    gpg("--import", input=gpg(*asking, input=b"y\n0\n\ny\n").stdout)
    with refused(Code.INVALID_ARGUMENT, f"{primary} is revoked"):
        chosen(stub, gpg("--export", primary).stdout)


def test_either_value_of_s_verifies_on_secp256k1(gpg, stub):
    order = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141
    primary = gpg.create("--quick-generate-key", "a", "secp256k1", "sign")
    *before, signature = packets(gpg)
    listed = gpg("--list-packets", "--verbose", input=signature).stdout.decode()
    s = int(re.findall(r"data: (\w+)", listed)[-1], 16)
    start = signature[2 : -2 - (s.bit_length() + 7) // 8]
    for value in (s, order - s):
        bits = value.bit_length()
        body = start + bits.to_bytes(2) + value.to_bytes((bits + 7) // 8)
        assert chosen(stub, *before, bytes([signature[0], len(body)]), body) == primary


@pytest.mark.parametrize(("kind", "digest"), [("dsa2048", "sha256"), ("rsa2048", "sha1")])
def test_older_kinds_of_primary_key_bind_a_subkey(gpg, stub, kind, digest):
    hashing = f"--cert-digest-algo={digest}"
    primary = gpg.create(hashing, "--quick-generate-key", "a", kind, "cert")
    subkey = gpg.create("--quick-add-key", primary, "rsa2048", "sign")
    assert chosen(stub, *packets(gpg)) == subkey


def test_what_cannot_be_verified_is_refused(gpg, stub):
    primary = gpg.create("--quick-generate-key", "a", "brainpoolP256r1", "cert")
    subkey = gpg.create("--quick-add-key", primary, "ed25519", "sign")
    with refused(Code.INVALID_ARGUMENT, f"{subkey} has self-signatures that cannot be verified"):
        chosen(stub, *packets(gpg))


def test_the_work_of_verifying_is_bounded(gpg, stub):
    gpg.create("--quick-generate-key", "a", "ed25519", "sign")
    *before, signature = packets(gpg)
    with refused(Code.INVALID_ARGUMENT, "at most 200 self-signatures", "export-minimal"):
        chosen(stub, *before, signature * 201)
