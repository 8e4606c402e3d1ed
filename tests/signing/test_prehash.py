"""The two calls and the command agree with each other, and with known answers."""

import base64
import json

import pytest

from tests.support.signing import MESSAGE, ML_DSA_KEY, SCHEMES, flags, prehash
from tests.support.tools import hashlane
from tests.support.wire import Code, digest, pb, refused, requests, split

SHA512_INFO = "3051300d060960864801650304020305000440"
PREFIXES = [
    ("rsa-pkcs1", "sha512", SHA512_INFO),
    ("rsa-pkcs1", "sha512/256", "3031300d060960864801650304020605000420"),
    ("rsa-pkcs1", "sha3-256", "3031300d060960864801650304020805000420"),
    ("hash-ml-dsa", "shake256", "0100060960864801650304020c"),
    ("rsa-pss", "sha512", ""),
    ("ecdsa", "sha512", ""),
    ("ed25519ph", "sha512", ""),
    ("hash-ml-dsa", "sha512", "01000609608648016503040203"),
    ("hash-slh-dsa", "sha512", "01000609608648016503040203"),
    ("sshsig", "sha512", "5353485349470000000466696c65000000000000000673686135313200000040"),
    ("rfc3161", "sha512", "3056020101" + SHA512_INFO),
]


@pytest.mark.parametrize(("scheme", "algorithm", "prefix"), PREFIXES)
@pytest.mark.parametrize("message", [b"", b"abc"])
def test_known_prefixes(stub, scheme, algorithm, prefix, message):
    reply = prehash(stub, scheme, message, algorithm=algorithm)
    assert reply.signer_input == bytes.fromhex(prefix) + digest(message, algorithm)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_calls_and_the_command_agree(server, stub, backend, scheme):
    options = SCHEMES[scheme][1] | {"scheme": scheme, "backend": backend}
    has_shake = (backend, scheme) == ("fpga", "ml-dsa")
    if backend != "cpu" and "sha512" not in SCHEMES[scheme][0] and not has_shake:
        with refused(Code.FAILED_PRECONDITION, backend):
            prehash(stub, **options)
        return
    unary = prehash(stub, **options)
    algorithm = {"ml-dsa": "shake256", "minisign": "blake2b"}.get(scheme, "sha512")
    assert (unary.algorithm, unary.scheme, unary.size_bytes) == (algorithm, scheme, len(MESSAGE))
    trailer = bytes.fromhex(unary.signer_parameters.get("trailer_hex", ""))
    prefix = digest(ML_DSA_KEY, "shake256") + b"\0\7release" if scheme == "ml-dsa" else b""
    assert unary.digest == digest(prefix + MESSAGE + trailer, algorithm)

    stream = stub.PrehashStream(requests(pb.PrehashStreamRequest, split(MESSAGE, 999), **options))
    assert (stream.signer_input, stream.backend) == (unary.signer_input, backend)
    assert dict(stream.signer_parameters) == dict(unary.signer_parameters)

    command = ("prehash", "--server", server.address, "--format", "json", *flags(**options))
    assert json.loads(hashlane(*command, input=MESSAGE).stdout) == {
        "scheme": scheme,
        "algorithm": algorithm,
        "hex": unary.hex,
        "size_bytes": len(MESSAGE),
        "backend": backend,
        "signer_input": base64.b64encode(unary.signer_input).decode(),
        "signer_input_hex": unary.signer_input.hex(),
        "signer_parameters": dict(unary.signer_parameters),
        **{name: options[name] for name in options.keys() & {"signing_algorithm"}},
    }


def test_the_formats_on_a_file_too_long_for_one_request(data, tmp_path):
    (file := tmp_path / "file").write_bytes(data)
    expected = bytes.fromhex(SHA512_INFO) + digest(data, "sha512")

    def printed(*arguments):
        return hashlane("prehash", "--scheme", "rsa-pkcs1", file, *arguments).stdout

    assert printed() == printed("--format", "hex") == expected.hex().encode() + b"\n"
    assert printed("--format", "base64") == base64.b64encode(expected) + b"\n"
    assert printed("--format", "raw") == expected
    assert json.loads(printed("--format", "json"))["signer_input_hex"] == expected.hex()


def test_a_context_as_text(stub):
    done = hashlane("prehash", "--scheme", "hash-ml-dsa", "--context", "é", input=MESSAGE)
    expected = prehash(stub, "hash-ml-dsa", context="é".encode()).signer_input
    assert bytes.fromhex(done.stdout.decode()) == expected


def test_a_stream_may_repeat_its_options(stub):
    first = pb.PrehashStreamRequest(scheme="ecdsa", curve="P-256", data=b"a")
    last = pb.PrehashStreamRequest(
        scheme="ECDSA", curve="p-256", algorithm="SHA-256", data=b"bc", finish=True
    )
    assert stub.PrehashStream(iter([first, last])).signer_input == digest(b"abc", "sha256")


def test_describe_lists_the_schemes(stub):
    listed = {s.name: (set(s.algorithms), set(s.options)) for s in stub.describe().schemes}
    assert listed == {name: tuple(map(set, both)) for name, both in SCHEMES.items()}
