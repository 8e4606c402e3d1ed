"""Private keys and HMAC keys never leave the process."""

import asyncio
import base64
import contextlib
import hashlib
import hmac
import json
import random

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import (
    BestAvailableEncryption,
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)

import hashlane
from hashlane._remote import call as _call
from tests.support.gnupg import GnuPG
from tests.support.signers import private_key, public_der, public_pem
from tests.support.signing import ML_DSA_KEY, OPENPGP_KEY, TIME, prehash

KINDS = ["RSA-2048", "P-256", "P-521", "Ed25519"]
SCHEMES = ["sshsig", "minisign", "ml-dsa", "openpgp"]


@pytest.fixture
def sent(monkeypatch):
    """The requests of each call that a client starts."""
    calls = []
    start = _call.Call.__init__

    def record(self, connection, method, requests, deadline):
        calls.append(requests if isinstance(requests, bytes) else b"".join(requests))
        start(self, connection, method, requests, deadline)

    monkeypatch.setattr(_call.Call, "__init__", record)
    return calls


def spellings(binary):
    yield binary
    yield binary.hex().encode()
    yield binary.hex().upper().encode("utf-16")
    yield base64.encodebytes(binary)
    yield base64.urlsafe_b64encode(binary).rstrip(b"=")


def as_saved(text):
    windows = text.decode().replace("\n", "\r\n")
    return [text, windows.encode("utf-8-sig"), windows.encode("utf-16")]


def check_refused(client, sent, files):
    for file in files:
        for scheme in SCHEMES:
            with pytest.raises(hashlane.InvalidArgument, match="was not sent"):
                client.prehash(b"", scheme, public_key=file)
    assert not sent


def check_taken(client, stub, scheme, files, **options):
    for file in files:
        ours = client.prehash(b"", scheme, public_key=file, **options)
        direct = prehash(stub, scheme, b"", public_key=file, **options)
        assert ours.signer_input == direct.signer_input
        assert ours.signer_parameters == dict(direct.signer_parameters)


@pytest.mark.parametrize("kind", KINDS)
def test_no_form_of_a_private_key_is_sent(client, sent, kind):
    key = private_key(kind)
    plain = NoEncryption()
    pem = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, plain)
    ssh = key.private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, plain)
    binaries = [
        key.private_bytes(Encoding.DER, PrivateFormat.PKCS8, plain),
        key.private_bytes(Encoding.DER, PrivateFormat.PKCS8, BestAvailableEncryption(b"a")),
        base64.b64decode(b"".join(ssh.splitlines()[1:-1])),
    ]
    if kind != "Ed25519":
        binaries.append(key.private_bytes(Encoding.DER, PrivateFormat.TraditionalOpenSSL, plain))
    files = [file for binary in binaries for file in spellings(binary)]
    files += [*as_saved(pem), ssh, pem.decode().encode("utf-16-le"), public_pem(key) + pem]
    files += [pem.replace(b"PRIVATE", b"PUBLIC"), public_der(key) + binaries[0]]
    check_refused(client, sent, [*files, *spellings(pem)])


def test_no_other_secret_is_sent(client, sent):
    noise = random.Random(1).randbytes
    jwk = json.dumps({"kty": "OKP", "crv": "Ed25519", "d": base64.b64encode(noise(32)).decode()})
    of_minisign = base64.b64encode(b"EdScB2" + noise(152))
    of_agent = b"".join(
        len(field).to_bytes(4) + field for field in (b"ssh-ed25519", noise(32), noise(64))
    )
    files = [jwk.encode(), jwk.ljust(1312).encode(), b"untrusted comment: mine\n" + of_minisign]
    files += [b"ssh-ed25519 " + base64.b64encode(of_agent), b"a password"]
    # The raw private keys of P-384, libsodium and ML-DSA.
    files += [file for size in (48, 64, 2560, 4032, 4896) for file in spellings(noise(size))]
    check_refused(client, sent, files)


def test_gpgs_exports(client, stub, sent, tmp_path_factory):
    with GnuPG(tmp_path_factory.mktemp("gpg")) as gpg:
        gpg.create("--quick-generate-key", "a", "rsa2048", "sign", "never")
        public = gpg("--export").stdout
        secret = gpg("--export-secret-keys").stdout
        armored = gpg("--export-secret-keys", "--armor").stdout
        keys_file = gpg("-k").stdout + gpg("--export", "--armor", "--comment=a -- b").stdout
    relabelled = armored.replace(b"PRIVATE", b"PUBLIC")
    check_refused(client, sent, [*spellings(secret), public + secret, armored, relabelled])
    files = [*spellings(public), *as_saved(keys_file), OPENPGP_KEY]
    check_taken(client, stub, "openpgp", files, creation_time=TIME)


@pytest.mark.parametrize("kind", KINDS)
def test_every_form_of_a_public_key_is_taken(client, stub, kind):
    key = private_key(kind)
    ssh = key.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH)
    files = [*spellings(public_der(key)), *as_saved(public_pem(key)), *as_saved(ssh + b" a b\n")]
    if kind == "RSA-2048":
        files += [
            key.public_key().public_bytes(form, PublicFormat.PKCS1)
            for form in (Encoding.PEM, Encoding.DER)
        ]
    check_taken(client, stub, "sshsig", files)


def test_raw_keys_and_minisigns_are_taken(client, stub):
    raw = private_key("Ed25519").public_key().public_bytes_raw()
    line = base64.b64encode(b"Ed12345678" + raw)
    files = [*spellings(raw), line, *as_saved(b"untrusted comment: mine\n" + line + b"\n")]
    check_taken(client, stub, "minisign", files, creation_time=TIME)
    check_taken(client, stub, "ml-dsa", [*spellings(ML_DSA_KEY), b"\x94" * 1312])


def test_raw_seeds_are_told_from_keys_as_far_as_they_can_be(client, sent):
    seeds = [random.Random(number).randbytes(32) for number in range(160)]
    for seed in seeds:
        with pytest.raises(hashlane.InvalidArgument, match="was not sent"):
            client.prehash(b"", "ml-dsa", public_key=seed)
        with contextlib.suppress(hashlane.InvalidArgument):
            client.prehash(b"", "minisign", public_key=seed)
    assert len(sent) < len(seeds) / 8
    for seed in seeds[:30]:
        key = Ed25519PrivateKey.from_private_bytes(seed).public_key().public_bytes_raw()
        result = client.prehash(b"", "minisign", public_key=key)
        assert result.signer_parameters["fingerprint"] == key.hex()


def test_the_text_around_a_public_key_stays_here(remote_client, sent):
    client = remote_client
    key = private_key("Ed25519")
    secret = key.private_bytes_raw().hex().encode()
    ssh = key.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH)
    for file in (secret + b"\n" + public_pem(key), ssh + b" " + secret):
        client.prehash(b"", "sshsig", public_key=file)
    assert len(sent) == 2 and not any(secret in call for call in sent)


def test_the_other_calls_that_take_a_key(server, client, sent):
    key = private_key("P-256").private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption())
    spelled = base64.b64encode(key)

    async def with_asyncio():
        async with hashlane.AsyncClient(server.address) as other:
            await other.prehash(b"", "sshsig", public_key=spelled)

    with pytest.raises(hashlane.InvalidArgument, match="was not sent"):
        asyncio.run(with_asyncio())
    with pytest.raises(hashlane.InvalidArgument, match="was not sent"):
        client.prehash_object("data", "file", "sshsig", public_key=spelled)
    assert not sent


@pytest.mark.parametrize("use", [hmac.new, hmac.digest, hmac.HMAC])
@pytest.mark.parametrize("key", [b"short", b"longer than a block" * 10])
def test_hmac_raises_before_anything_is_sent(server, sent, use, key):
    with hashlane.Client(server.address) as client:
        earlier = client.new("sha256")
        sent.clear()

        def from_earlier(data=b""):
            hasher = earlier.copy()
            if data:
                hasher.update(data)
            return hasher

        def by_name(data=b""):
            return client.new("sha384", data)

        for constructor in (by_name, from_earlier, client):
            with pytest.raises(hashlane.InvalidArgument, match="use hashlib"):
                use(key, b"message", constructor)
        assert not sent
        assert earlier.digest() == hashlib.sha256().digest()
