"""`openssl ts` answers our request, and verifies the answer against the original message."""

import pytest
from asn1crypto.tsp import TimeStampReq

from tests.support.examples import examples, run_examples
from tests.support.signing import FIXED_LENGTH, MESSAGE, prehash
from tests.support.tools import program, run


@pytest.fixture(scope="module")
def ts(tmp_path_factory):
    openssl, folder = program("openssl"), tmp_path_factory.mktemp("authority")
    (folder / "message").write_bytes(MESSAGE)
    make_authority = examples("docs/signing.md")["Time stamps"][0]
    run_examples([make_authority], folder)

    def run_ts(words, **files):
        for name, content in files.items():
            (folder / name).write_bytes(content)
        return run(openssl, "ts", *words.split(), cwd=folder).stdout

    return run_ts


def check_stamp(ts, query, trust):
    stamp = ts("-reply -config tsa.cnf -queryfile query", query=query)
    for against in ("-data message", "-queryfile query"):
        ts(f"-verify -in stamp {against} {trust}", stamp=stamp)


@pytest.mark.parametrize("algorithm", FIXED_LENGTH)
def test_each_algorithm(stub, ts, algorithm):
    query = prehash(stub, "rfc3161", algorithm=algorithm).signer_input
    assert query == ts(f"-query -data message -no_nonce -{algorithm.replace('/', '-')}")
    check_stamp(ts, query, "-CAfile tsa.crt -untrusted tsa.crt")


@pytest.mark.parametrize("nonce", [b"\0", b"\0\0\x7f", b"\x80", b"\xff" * 32], ids=bytes.hex)
def test_a_nonce_and_the_certificate(stub, ts, nonce):
    reply = prehash(stub, "rfc3161", nonce=nonce, request_certificate=True)
    assert reply.signer_parameters == {"Content-Type": "application/timestamp-query"}
    request = TimeStampReq.load(reply.signer_input, strict=True)
    assert request["nonce"].native == int.from_bytes(nonce)
    check_stamp(ts, reply.signer_input, "-CAfile tsa.crt")
