"""NIST's byte-oriented SHA test vectors."""

import re

import cryptography_vectors

FIPS = ["sha512/256", "sha512/224", "sha512", "sha384", "sha256", "sha224"]


def _fields(algorithm, kind, name):
    folder = next((f for f in ("SHA1", "SHA3-", "SHAKE") if f in algorithm.upper()), "SHA2")
    path = f"hashes/{folder.strip('-')}/{re.sub('[/-]', '_', algorithm.upper())}{kind}.rsp"
    with cryptography_vectors.open_vector_file(path, "r") as file:
        values = re.findall(rf"^(?:{name}) = (\w+)", file.read(), re.MULTILINE)
    assert values
    return values


def messages(algorithm, kind):
    """Pairs of a message and its digest, of the kind "ShortMsg" or "LongMsg"."""
    columns = (_fields(algorithm, kind, name) for name in ("Len", "Msg", "MD|Output"))
    return [
        (bytes.fromhex(message)[: int(bits) // 8], bytes.fromhex(digest))
        for bits, message, digest in zip(*columns, strict=True)
    ]


def check_monte_carlo(algorithm, hash_batch):
    """Each of the 100 checkpoints starts from the one before, so all can run side by side."""
    expected = [bytes.fromhex(digest) for digest in _fields(algorithm, "Monte", "MD")]
    seeds = [bytes.fromhex(_fields(algorithm, "Monte", "Seed")[0]), *expected[:-1]]
    window = [seeds] * 3
    for _ in range(1000):
        window = [*window[1:], list(hash_batch([b"".join(c) for c in zip(*window, strict=True)]))]
    assert window[-1] == expected
