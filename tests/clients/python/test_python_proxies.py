"""The Python clients behind proxies. This also pins the texts that grpcio gives to each failure."""

import pytest

import hashlane
from tests.support import python_proxies as proxies
from tests.support.python_proxies import Answering, Retiring
from tests.support.script import Always
from tests.support.wire import MIB, Code, digest, pb

DIGEST = proxies.reply(pb.HashResponse(digest=b"digest").SerializeToString())
SUMMARY = proxies.reply(pb.ChunkResponse(summary={"algorithm": "sha512"}).SerializeToString())
# One call of each kind that grpcio has, with the reply that ends it well.
CALLS = {
    "unary": (lambda client: client.hash(b"abc"), DIGEST),
    "stream": (lambda client: client.hash(bytes(MIB)), DIGEST),
    "two-way": (lambda client: list(client.chunks(bytes(MIB))), SUMMARY),
}
UNSENT = {"goaway": proxies.goaway, "refused": proxies.reset(proxies.REFUSED_STREAM)}
LOST = {
    "reset": proxies.reset(proxies.INTERNAL_ERROR),
    "cancel": proxies.reset(proxies.CANCEL),
    "calm": proxies.reset(proxies.ENHANCE_YOUR_CALM),
    "hang up": proxies.hang_up,
    "no trailers": proxies.no_trailers,
    "no status": proxies.trailers_without_status,
}
each_call = pytest.mark.parametrize(("call", "success"), CALLS.values(), ids=CALLS)


@each_call
@pytest.mark.parametrize("answer", UNSENT.values(), ids=UNSENT)
def test_a_call_that_nobody_began_uses_no_retry(connect, call, success, answer):
    # grpcio may fail a resend on the retired connection too, so the proxy sees fewer than nine.
    with Answering(*[answer] * 2, success) as proxy:
        call(connect(proxy.address, retries=0))
    with Answering(Always(answer)) as proxy, pytest.raises(hashlane.Unavailable):
        call(connect(proxy.address, retries=0))
    assert proxy.calls <= 9


@each_call
@pytest.mark.parametrize("answer", LOST.values(), ids=LOST)
def test_a_lost_call_uses_a_retry(connect, call, success, answer):
    with Answering(answer, success) as proxy:
        call(connect(proxy.address, retries=1))
    with Answering(answer) as proxy, pytest.raises(hashlane.Error):
        call(connect(proxy.address, retries=0))


@each_call
@pytest.mark.parametrize(
    ("status", "kind", "calls"),
    [
        (401, hashlane.Unauthenticated, 1),
        (408, hashlane.Error, 2),
        (413, hashlane.Error, 1),
        (429, hashlane.Unavailable, 2),
        (502, hashlane.Unavailable, 2),
        (503, hashlane.Unavailable, 2),
    ],
)
def test_a_page_is_reported_by_its_status(connect, call, success, status, kind, calls):
    with (
        Answering(Always(proxies.page(status))) as proxy,
        pytest.raises(kind, match=f"HTTP status {status}"),
    ):
        call(connect(proxy.address, retries=1))
    assert proxy.calls == calls


def test_a_page_is_still_reported_if_grpcio_loses_the_status_of_the_last(connect):
    for last, phrase in ((proxies.no_trailers, "HTTP status 502"), (proxies.hang_up, "Check that")):
        with Answering(proxies.page(502), last) as proxy:
            client = connect(proxy.address, retries=1)
            with pytest.raises(hashlane.Unavailable, match=phrase):
                client.hash(b"")


@pytest.mark.parametrize("pushback", ["soon", "", "-1", "300001", "9" * 23])
def test_a_bad_pushback_forbids_a_retry(connect, pushback):
    answer = proxies.status(Code.UNAVAILABLE, "away", grpc_retry_pushback_ms=pushback)
    with Answering(answer) as proxy, pytest.raises(hashlane.Error):
        connect(proxy.address).hash(b"")


def test_a_refusal_that_quotes_the_caller_is_not_taken_for_a_lost_call(connect):
    answer = proxies.status(Code.INVALID_ARGUMENT, 'unknown algorithm "stream removed"')
    with Answering(answer) as proxy, pytest.raises(hashlane.InvalidArgument):
        connect(proxy.address).hash(b"")


def test_a_proxy_that_retires_its_connections_fails_no_call(connect, client, server, data):
    with Retiring(server.address, calls=1) as proxy:
        proxied = connect(proxy.address, retries=0)
        for message in (b"abc", data * 2):
            assert proxied.hash(message).digest == digest(message)
            chunks = proxied.chunks(message, whole_digest=True)
            assert list(chunks) == list(client.chunks(message))
            assert chunks.summary.digest == digest(message)
    assert proxy.disowned >= 4
