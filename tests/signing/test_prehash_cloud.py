"""The cloud schemes against their SDKs' request models. No client is made, and nothing is sent."""

import base64
import re
from unittest.mock import Mock

import google_crc32c
import pytest
from botocore.loaders import Loader
from botocore.model import ServiceModel
from botocore.validate import validate_parameters
from google.cloud.kms_v1.types import AsymmetricSignRequest, CryptoKeyVersion
from google.protobuf.json_format import ParseDict
from hvac.api.secrets_engines import Transit

from tests.support.signing import MESSAGE, SCHEMES, THREE, prehash
from tests.support.tools import hashlane
from tests.support.wire import digest, pb, requests


@pytest.fixture(scope="module")
def aws_sign():
    model = ServiceModel(Loader().load_service_model("kms", "service-2"))
    return model.operation_model("Sign").input_shape


@pytest.mark.parametrize("algorithm", THREE)
def test_aws_kms(stub, aws_sign, algorithm):
    plain = prehash(stub, "aws-kms", algorithm=algorithm)
    assert plain.signer_parameters == {"MessageType": "DIGEST"}
    # Pure Ed25519 needs the whole message.
    known = set(aws_sign.members["SigningAlgorithm"].enum) - {"ED25519_SHA_512"}
    names = [name for name in known if name.endswith(f"_SHA_{algorithm[3:]}")]
    assert len(names) >= 3
    for name in names:
        reply = prehash(stub, "aws-kms", algorithm=algorithm, signing_algorithm=name.lower())
        request = {"KeyId": "alias/test", "Message": reply.signer_input, **reply.signer_parameters}
        validate_parameters(request, aws_sign)
        assert request["Message"] == digest(MESSAGE, algorithm)
        assert request["SigningAlgorithm"] == name
        assert request["MessageType"] in aws_sign.members["MessageType"].enum
        # The model's documentation says that DIGEST would make Ed25519ph hash twice.
        assert request["MessageType"] == ("PRE_HASH" if "ED25519" in name else "DIGEST")


@pytest.mark.parametrize("algorithm", THREE)
def test_gcp_kms(stub, algorithm):
    reply, body = prehash(stub, "gcp-kms", algorithm=algorithm), {}
    for path, value in reply.signer_parameters.items():
        field, _, inner = path.partition(".")
        body[field] = {inner: value} if inner else value
    request = ParseDict(body, AsymmetricSignRequest.pb()())
    assert getattr(request.digest, algorithm) == reply.signer_input == digest(MESSAGE, algorithm)
    assert request.digest_crc32c.value == google_crc32c.value(reply.signer_input)


def test_gcp_kms_known_checksum(stub):
    assert prehash(stub, "gcp-kms", b"abc").signer_parameters["digest_crc32c"] == "2852787388"


@pytest.mark.parametrize("algorithm", SCHEMES["vault"][0])
@pytest.mark.parametrize("padding", ["", "pss", "pkcs1v15"])
def test_vault(stub, algorithm, padding):
    reply = prehash(stub, "vault", algorithm=algorithm, signing_algorithm=padding)
    given, adapter = dict(reply.signer_parameters), Mock()
    Transit(adapter).sign_data("test", hash_input=given.pop("input"), **given)
    body = adapter.post.call_args.kwargs["json"]
    assert body == dict(reply.signer_parameters)
    assert base64.b64decode(body["input"]) == reply.signer_input == digest(MESSAGE, algorithm)
    assert (body["prehashed"], body["hash_algorithm"]) == ("true", f"sha2-{algorithm[3:]}")
    assert body.get("signature_algorithm", "") == padding
    assert body.get("salt_length") == (None if padding == "pkcs1v15" else "hash")


def test_each_signing_algorithm_chooses_its_hash(stub, aws_sign):
    aws = set(aws_sign.members["SigningAlgorithm"].enum) - {"ED25519_SHA_512"}
    gcp = CryptoKeyVersion.CryptoKeyVersionAlgorithm.__members__
    named = [("aws-kms", name) for name in aws if "_SHA_" in name]
    named += [("gcp-kms", name) for name in gcp if re.fullmatch(r"(RSA|EC)_SIGN_.*_SHA\d+", name)]
    assert len(named) >= 21
    for scheme, name in named:
        expected = digest(MESSAGE, f"sha{name[-3:]}")
        assert prehash(stub, scheme, signing_algorithm=name).signer_input == expected
        upload = requests(pb.PrehashStreamRequest, [MESSAGE], scheme=scheme, signing_algorithm=name)
        assert stub.PrehashStream(upload).signer_input == expected
        as_gcloud = f"--signing-algorithm={name.lower().replace('_', '-')}"
        done = hashlane("prehash", "--scheme", scheme, as_gcloud, "--format=raw", input=MESSAGE)
        assert (done.stdout, done.stderr) == (expected, b"")


@pytest.mark.parametrize("scheme", ["aws-kms", "gcp-kms"])
def test_a_default_that_the_key_may_not_take_is_kept_and_said(scheme):
    done = hashlane("prehash", "--scheme", scheme, input=MESSAGE)
    chosen = hashlane("prehash", "--scheme", scheme, "-a", "sha512", input=MESSAGE)
    assert (done.stdout, chosen.stderr) == (chosen.stdout, b"") and b"sha256" in done.stderr
