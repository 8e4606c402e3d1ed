"""`envelope` names what is wrong, and writes nothing."""

import base64
import json
import os

import pytest
from cryptography.hazmat.primitives.asymmetric import padding
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from tests.support.signers import Signing, private_key, public_pem, r_and_s, sign
from tests.support.signing import MESSAGE
from tests.support.tools import hashlane, program, run

CASES = [
    ("rsa-pkcs1", "RSA-2048"),
    ("ecdsa", "P-256"),
    ("ecdsa", "P-521"),
    ("sshsig", "RSA-2048"),
    ("sshsig", "P-521"),
    ("sshsig", "Ed25519"),
    ("minisign", "Ed25519"),
]
each_case = pytest.mark.parametrize(("scheme", "kind"), CASES)


def prepared(folder, scheme, kind, *flags):
    key = private_key(kind)
    signing = Signing(folder, scheme, public_pem(key), *flags)
    return signing, key, sign(key, signing.input if scheme in ("sshsig", "minisign") else MESSAGE)


@each_case
def test_a_truncated_signature(tmp_path, scheme, kind):
    signing, _, whole = prepared(tmp_path, scheme, kind)
    signing.envelope(whole)
    texts = [whole.hex().encode()[:-1], base64.b64encode(whole)[:41], b"vault:v1:"]
    for cut in (whole[:-1], whole[:40], b"", *texts):
        assert signing.refusal(cut).startswith("truncated signature:"), cut


@each_case
def test_another_key_and_other_data(tmp_path, scheme, kind):
    signing, key, signature = prepared(tmp_path, scheme, kind)
    expected = (
        "wrong signature: it is by this key" if "RSA" in kind else "wrong key or wrong signature"
    )
    assert signing.refusal(sign(key, b"other data")).startswith(expected)
    assert "wrong signature" in signing.refusal(signature[:-1] + bytes([signature[-1] ^ 1]))
    for other in (private_key(kind, 1), private_key("P-384"), private_key("RSA-3072")):
        assert signing.refusal(signature, key=public_pem(other)).startswith("wrong key")


@pytest.mark.parametrize("scheme", ["sshsig", "minisign"])
def test_a_key_that_prehash_knew_is_named(tmp_path, scheme):
    signing, _, signature = prepared(tmp_path, scheme, "Ed25519", "--public-key=key")
    error = signing.refusal(
        signature, "--export-key=exported", key=public_pem(private_key("Ed25519", 1))
    )
    assert (
        error.startswith("wrong key: the prehash is for") and not (tmp_path / "exported").exists()
    )


@pytest.mark.parametrize(("scheme", "kind"), [*CASES[:3], ("rsa-pss", "RSA-2048")])
@pytest.mark.parametrize("algorithm", ["sha256", "sha512"])
def test_hashed_twice(tmp_path, scheme, kind, algorithm):
    signing, key, _ = prepared(tmp_path, scheme, kind)
    error = signing.refusal(sign(key, signing.input, algorithm))
    assert error.startswith("wrong signature: the input was hashed twice") and algorithm in error


def test_the_other_traps(tmp_path):
    signing, key, pkcs1 = prepared(tmp_path, "rsa-pss", "RSA-2048")
    assert "must be PSS" in signing.refusal(pkcs1)
    assert "longest salt" in signing.refusal(sign(key, MESSAGE, salt=padding.PSS.MAX_LENGTH))
    signing, key, _ = prepared(tmp_path, "rsa-pkcs1", "RSA-2048")
    assert "must be PKCS #1" in signing.refusal(sign(key, MESSAGE, salt=64))
    padded, secret = b"\1".ljust(190, b"\xff") + b"\0" + signing.digest, key.private_numbers()
    bare = pow(int.from_bytes(padded), secret.d, secret.public_numbers.n).to_bytes(256)
    assert "no DigestInfo" in signing.refusal(bare)
    signing, key, with_sha512 = prepared(tmp_path, "sshsig", "P-256")
    assert "this key needs sha256" in signing.refusal(r_and_s(with_sha512, key))
    assert "must hash it first" in signing.refusal(
        sign(key, signing.input[:32], "sha256", is_digest=True)
    )
    signing, key, _ = prepared(tmp_path, "minisign", "Ed25519")
    assert "hexadecimal text" in signing.refusal(key.sign(signing.input.hex().encode() + b"\n"))


@pytest.mark.parametrize("encoding", [Encoding.PEM, Encoding.DER])
@pytest.mark.parametrize("kind", ["RSA-2048", "P-256", "Ed25519"])
def test_a_private_key(tmp_path, kind, encoding):
    signing, key, signature = prepared(tmp_path, "sshsig", kind)
    private = key.private_bytes(encoding, PrivateFormat.PKCS8, NoEncryption())
    assert "it is a private key" in signing.refusal(signature, key=private)


def test_json_that_is_not_ours_or_was_edited(tmp_path):
    signing, _, signature = prepared(tmp_path, "sshsig", "Ed25519")
    for text, cause in [
        (signing.input.hex(), "prehash --format json"),
        ("", "empty"),
        (json.dumps(signing.json | {"hex": "00" * 64}), "does not follow"),
        (json.dumps(signing.json | {"signer_parameters": {}}), "namespace"),
        (json.dumps(signing.json | {"scheme": "ml-dsa"}), "needs no envelope"),
    ]:
        (tmp_path / "prehash").write_text(text)
        assert cause in signing.refusal(signature)


@pytest.mark.parametrize(
    "flag",
    [
        "--ecdsa=rs",
        "--format=armor",
        "--export-key=a",
        "--trusted-comment=a",
        "--second-signature=a",
    ],
)
def test_a_flag_of_another_scheme(tmp_path, flag):
    signing, _, signature = prepared(tmp_path, "rsa-pkcs1", "RSA-2048")
    assert signing.refusal(signature, flag, code=2)


def test_the_key_and_padding_that_prehash_was_told(tmp_path):
    flag = "--signing-algorithm=rsa-sign-pss-2048-sha256"
    signing, key, _ = prepared(tmp_path, "gcp-kms", "RSA-2048", flag)
    signing.envelope(sign(key, MESSAGE, "sha256", salt=32))
    assert "must be PSS" in signing.refusal(sign(key, MESSAGE, "sha256"))
    other = private_key("P-256")
    error = signing.refusal(sign(other, MESSAGE, "sha256"), key=public_pem(other))
    assert error.startswith("wrong key")
    signing, _, signature = prepared(tmp_path, "ecdsa", "P-384", "--curve=P-256", "-a", "sha512")
    assert "cut for a curve of 32 bytes" in signing.refusal(signature)


@pytest.mark.parametrize(
    ("curve", "algorithm", "by_curve", "by_cosign"),
    [
        ("P-256", "sha256", None, None),
        ("P-256", "sha512", b"assume sha256", b"cosign assumes sha256"),
        ("P-384", "sha256", b"assume sha384", None),
        ("P-384", "sha384", None, b"cosign assumes sha256"),
    ],
)
def test_advice_is_for_the_verifiers_of_that_form(tmp_path, curve, algorithm, by_curve, by_cosign):
    signing, key, _ = prepared(tmp_path, "ecdsa", curve, "-a", algorithm)
    signature = sign(key, MESSAGE, algorithm)
    for flags, advice in [
        ([], by_curve),
        (["--format=base64", "--ecdsa=rs"], by_curve),
        (["--format=base64"], by_cosign),
    ]:
        said = signing.envelope(signature, *flags).stderr
        assert advice in said if advice else not said


@pytest.mark.full
@pytest.mark.parametrize("kind", ["P-256", "P-384", "P-521", "RSA-2048"])
@pytest.mark.parametrize("algorithm", ["sha256", "sha384", "sha512"])
def test_cosign_takes_what_gets_no_warning_or_what_it_is_told(tmp_path, kind, algorithm):
    scheme = "rsa-pkcs1" if "RSA" in kind else "ecdsa"
    signing, key, _ = prepared(tmp_path, scheme, kind, "-a", algorithm)
    done = signing.envelope(sign(key, MESSAGE, algorithm), "--format=base64", "-o", "output")
    told = [f"--signature-digest-algorithm={algorithm}"] if done.stderr else []
    files = ["--key=key", "--signature=output", "--insecure-ignore-tlog", "message"]
    run(program("cosign"), "verify-blob", *told, *files, cwd=tmp_path, env={"HOME": str(tmp_path)})


def test_a_scheme_has_no_case_and_an_unknown_one_is_named(tmp_path):
    signing, _, signature = prepared(tmp_path, "ecdsa", "P-521")
    (tmp_path / "prehash").write_text(json.dumps(signing.json | {"scheme": "ECDSA"}))
    assert signing.envelope(signature).stdout == signature
    for fields, cause in [
        ({"scheme": "ecdsa2"}, 'unknown scheme "ecdsa2"; choose rsa-pkcs1'),
        ({"scheme": ""}, "unknown scheme"),
        ({"scheme": "aws-kms", "signing_algorithm": "SM2DSA"}, 'no signing_algorithm "SM2DSA"'),
        ({"scheme": "gcp-kms", "signing_algorithm": "EC"}, 'no signing_algorithm "EC"'),
        ({"scheme": "aws-kms", "signing_algorithm": "ED25519_PH_SHA_512"}, "was not checked"),
    ]:
        (tmp_path / "prehash").write_text(json.dumps(signing.json | fields))
        assert cause in signing.refusal(signature)


def test_text_that_is_no_signature_and_a_file_listed_twice(tmp_path):
    signing, _, signature = prepared(tmp_path, "ecdsa", "P-521")
    assert signing.refusal(b"error: no such key\n").startswith("wrong signature: it is text")
    signing.envelope(signature, "--file=./message")
    (tmp_path / "prehash").write_text(2 * json.dumps(signing.json))
    assert "2 times" in signing.refusal(signature, "--file=message", code=2)


def test_no_input_is_overwritten(tmp_path):
    signing, key, signature = prepared(tmp_path, "sshsig", "Ed25519")
    for name in ("./message", "key"):
        assert b"it is an input" in signing.envelope(signature, "-o", name, code=2).stderr
    assert "other contents" in signing.refusal(signature, "--export-key=key", code=2)
    saving = ["prehash", "--scheme=ecdsa", "--save-input=./message", "message"]
    assert b"it is an input" in hashlane(*saving, cwd=tmp_path, code=2).stderr
    assert (tmp_path / "message").read_bytes() == MESSAGE
    assert (tmp_path / "key").read_bytes() == public_pem(key)


def test_names_that_are_not_utf8_are_told_apart_and_not_overwritten(tmp_path):
    signing, _, signature = prepared(tmp_path, "ecdsa", "P-256")
    signed, other = os.fsdecode(b"n\xff"), os.fsdecode(b"n\xfe")
    (tmp_path / signed).write_bytes(MESSAGE)
    (tmp_path / other).write_bytes(b"other")
    done = hashlane("prehash", "--scheme=ecdsa", "--json", other, signed, cwd=tmp_path)
    (tmp_path / "prehash").write_bytes(done.stdout)
    names = [base64.b64decode(json.loads(line)["file_base64"]) for line in done.stdout.splitlines()]
    assert names == [b"n\xfe", b"n\xff"]
    assert signing.envelope(signature, "--file", signed).stdout == signature
    refused = signing.envelope(signature, "--file", signed, "-o", signed, code=2)
    assert b"it is an input" in refused.stderr
    assert (tmp_path / signed).read_bytes() == MESSAGE


def test_prehash_takes_no_empty_key_and_reads_standard_input_once():
    key = public_pem(private_key("Ed25519"))
    for words, cause in [
        (["--public-key=-"], b"only one file"),
        (["-", "-"], b"only one file"),
        (["--public-key=/dev/null"], b"it is empty"),
    ]:
        assert cause in hashlane("prehash", "--scheme=sshsig", *words, input=key, code=2).stderr
