"""A curve chooses its usual hash in every interface, and OpenSSL verifies with that hash."""

import base64
import json

import pytest

from tests.support.http import request
from tests.support.signers import Signing, private_key, public_pem, sign
from tests.support.signing import MESSAGE, prehash
from tests.support.tools import hashlane, program, run
from tests.support.wire import digest, pb, requests

USUAL = {
    "P-224": "sha224",
    "P-256": "sha256",
    "prime256v1": "sha256",
    "P-384": "sha384",
    "P-521": "sha512",
    "secp256k1": "sha256",
    "brainpoolP256r1": "sha256",
    "brainpoolP384r1": "sha384",
    "brainpoolP512r1": "sha512",
}


@pytest.mark.parametrize(("curve", "algorithm"), USUAL.items())
def test_every_interface(server, stub, client, tmp_path, curve, algorithm):
    done = hashlane("prehash", "--scheme=ecdsa", "--curve", curve, "--format=raw", input=MESSAGE)
    assert not done.stderr
    upload = requests(pb.PrehashStreamRequest, [MESSAGE], scheme="ecdsa", curve=curve)
    over_http = request(server, f"/v1/prehash?scheme=ecdsa&curve={curve}", MESSAGE).json
    assert {
        prehash(stub, "ecdsa", curve=curve).signer_input,
        stub.PrehashStream(upload).signer_input,
        client.prehash(MESSAGE, "ecdsa", curve=curve).signer_input,
        base64.b64decode(over_http["signerInput"]),
    } == {done.stdout}

    def openssl(words, given=b""):
        return run(program("openssl"), *words.split(), input=given, cwd=tmp_path)

    openssl(f"genpkey -algorithm EC -pkeyopt group:{curve} -out key")
    openssl("pkeyutl -sign -inkey key -out signature", done.stdout)
    openssl(f"dgst -{algorithm} -prverify key -signature signature", MESSAGE)


def test_a_checkpoint_keeps_its_own_algorithm(client):
    checkpoint = client.new("sha512", b"ab").suspend()
    result = client.prehash(b"c", "ecdsa", curve="P-256", checkpoint=checkpoint)
    assert (result.algorithm, result.signer_input) == ("sha512", digest(b"abc", "sha512")[:32])


def test_stored_json_of_a_cut_digest_keeps_its_meaning(tmp_path):
    key = private_key("P-256")
    signing = Signing(tmp_path, "ecdsa", public_pem(key))
    whole = digest(MESSAGE, "sha512")
    stored = {
        "scheme": "ecdsa",
        "algorithm": "sha512",
        "hex": whole.hex(),
        "signer_input": base64.b64encode(whole[:32]).decode(),
        "signer_parameters": {"mechanism": "CKM_ECDSA"},
    }
    (tmp_path / "prehash").write_text(json.dumps(stored))
    signature = sign(key, MESSAGE, "sha512")
    assert signing.envelope(signature).stdout == signature
