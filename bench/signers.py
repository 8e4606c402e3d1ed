"""The steps of a signature that come after SHA-512."""

from collections.abc import Callable
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa, utils
from cryptography.hazmat.primitives.hashes import SHA512
from nacl import bindings as sodium

PREHASHED = utils.Prehashed(SHA512())


class Signer(NamedTuple):
    name: str
    sign: Callable[[bytes], bytes]
    # Takes a digest and its signature, and raises if they do not match.
    verify: Callable[[bytes, bytes], object]


def rsa_3072() -> Signer:
    key = rsa.generate_private_key(65537, 3072)
    public, pkcs1 = key.public_key(), padding.PKCS1v15()
    return Signer(
        "RSA-3072",
        lambda digest: key.sign(digest, pkcs1, PREHASHED),
        lambda digest, signature: public.verify(signature, digest, pkcs1, PREHASHED),
    )


def ecdsa_p256() -> Signer:
    key = ec.generate_private_key(ec.SECP256R1())
    public, ecdsa = key.public_key(), ec.ECDSA(PREHASHED)
    return Signer(
        "ECDSA P-256",
        lambda digest: key.sign(digest, ecdsa),
        lambda digest, signature: public.verify(signature, digest, ecdsa),
    )


def ed25519ph() -> Signer:
    """For timing only. libsodium takes no digest, so this signs the empty message."""
    public, secret = sodium.crypto_sign_keypair()
    empty = sodium.crypto_sign_ed25519ph_state
    return Signer(
        "Ed25519ph",
        lambda _: sodium.crypto_sign_ed25519ph_final_create(empty(), secret),
        lambda _, signature: sodium.crypto_sign_ed25519ph_final_verify(empty(), signature, public),
    )
