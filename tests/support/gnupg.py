"""A GnuPG home of its own, with keys that the tests can sign with."""

import re

from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from tests.support.signers import CURVES
from tests.support.tools import program, run


class GnuPG:
    def __init__(self, home):
        home.chmod(0o700)
        self.env = {"GNUPGHOME": str(home)}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        run("gpgconf", "--kill", "all", env=self.env)

    def __call__(self, *words, **options):
        quiet = ["--batch", "--disable-dirmngr", "--pinentry-mode=loopback", "--passphrase="]
        return run(program("gpg"), *quiet, *words, env=self.env, **options)

    def create(self, *words):
        """Makes a key or a subkey, and gives its fingerprint."""
        return re.search(r"KEY_CREATED \w (\w+)", self("--status-fd=1", *words).stdout.decode())[1]

    def private_key(self, fingerprint):
        packets = self("--export-secret-keys", fingerprint).stdout
        listed = self("--list-packets", "--verbose", input=packets).stdout.decode()
        (own,) = (
            packet for packet in listed.split("# off") if f"keyid: {fingerprint[-16:]}" in packet
        )
        numbers = [int(digits, 16) for digits in re.findall(r"[ps]key\[\d]: (\w+)", own)]
        if "ed25519" in own.lower():
            return ed25519.Ed25519PrivateKey.from_private_bytes(numbers[-1].to_bytes(32))
        if curve := re.search(r"nistp\d+|secp256k1", own):
            return ec.derive_private_key(numbers[-1], CURVES[curve[0].replace("nistp", "P-")]())
        n, e, d, p, q, _ = numbers
        public = rsa.RSAPublicNumbers(e, n)
        return rsa.RSAPrivateNumbers(
            p, q, d, d % (p - 1), d % (q - 1), pow(q, -1, p), public
        ).private_key()
