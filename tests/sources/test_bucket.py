"""A bucket as a source, against a server that misbehaves as it is told to."""

import gzip
import hashlib
import random

import pytest

from tests.support.buckets import hashed, outcomes
from tests.support.mock_bucket import MockBucket, after, close, hang, redirect, refuse, reset
from tests.support.tools import hashlane
from tests.support.wire import MIB, Code, Server, digest, refused
from tools.seaweed import aws_settings

LOCATION = "s3://bucket/inside"
NAMES = sorted(["a b", "a%20b", "a+b", "a-b", "a.txt", "a/b", "a/c/d", "a0", "#?&<>'\"", "é/日本"])
LARGE = random.Random(1).randbytes(3 * MIB + 5)
NO_KEYS = {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}


@pytest.fixture
def bucket():
    """Each of NAMES holds its own name. Two more objects lie just outside the source."""
    with MockBucket() as bucket:
        bucket.objects = {f"/bucket/inside/{name}": name.encode() for name in NAMES}
        bucket.objects |= {"/bucket/outside": b"secret", "/bucket/inside-not": b"secret"}
        bucket.keys_per_page = 3
        bucket.start()
        yield bucket


@pytest.fixture
def serve(bucket, start_server):
    env = aws_settings(bucket.port)
    return lambda *flags: start_server("--source", f"data={LOCATION}", *flags, env=env)


@pytest.fixture
def large(bucket):
    bucket.objects["/bucket/inside/large"] = LARGE


def expected(names):
    return [(name, digest(name.encode())) for name in names]


def sum_of(bucket, *arguments, **options):
    return hashlane("sum", *arguments, env=aws_settings(bucket.port), timeout=60, **options)


def lines(names, start=""):
    return "".join(f"{value.hex()}  {start}{name}\n" for name, value in expected(names)).encode()


def test_a_start_sends_nothing(bucket, serve):
    [source] = serve().stub.describe().sources
    assert (source.name, source.kind) == ("data", "bucket")
    assert bucket.requests == []


def test_a_listing_goes_through_every_page(bucket, serve):
    assert outcomes(serve()) == expected(NAMES)
    assert len(bucket.seen("LIST")) == 4
    assert len(bucket.seen("GET")) == len(NAMES)


def test_a_listing_starts_after_any_name(serve):
    server = serve()
    for index, name in enumerate(NAMES):
        assert outcomes(server, start_after=name) == expected(NAMES[index + 1 :])


def test_a_prefix_is_of_bytes(serve):
    server = serve()
    for prefix in ("a", "a/", "a/c", "a ", "a+", "a%", "#?&", "é", "absent"):
        names = [name for name in NAMES if name.startswith(prefix)]
        assert outcomes(server, prefix=prefix) == expected(names)


def test_a_folder_marker_is_skipped_and_an_empty_object_is_not(bucket, serve):
    bucket.objects = {f"/bucket/inside/{name}": b"" for name in ("", "empty", "folder/")}
    assert outcomes(serve()) == [("empty", digest(b""))]


def test_keys_that_no_file_could_have_are_read(bucket, serve):
    names = ["/a", "a", "a//b", "a/b", "line\nbreak", "slash/"]
    bucket.objects = {f"/bucket/inside/{name}": name.encode() for name in names}
    assert outcomes(serve()) == expected(names)


def test_a_missing_object_has_its_own_error(bucket, serve):
    results = outcomes(serve(), paths=["a0", "absent", "a b"])
    assert results == [*expected(["a0"]), ("absent", "MISSING"), *expected(["a b"])]
    assert bucket.seen("LIST") == []


def test_a_refused_object_has_its_own_error(bucket, serve):
    bucket.script["GET"] = [refuse(403, "AccessDenied")]
    assert outcomes(serve(), paths=["a0"]) == [("a0", "DENIED")]


@pytest.mark.usefixtures("large")
@pytest.mark.parametrize("ending", [close, reset, hang])
def test_a_body_that_breaks_off_resumes_on_the_same_version(bucket, serve, ending):
    bucket.script["GET"] = [after(0.5, ending)] * 2
    server = serve("--bucket-timeout", "500ms")
    assert outcomes(server, paths=["large"]) == [("large", digest(LARGE))]
    last = bucket.seen("GET")[-1].headers
    assert last["If-Match"]
    assert not last["Range"].startswith("bytes=0-")


@pytest.mark.usefixtures("large")
def test_parts_survive_a_body_that_breaks_off(bucket, serve):
    bucket.script["GET"] = [after(0.5, close)] * 3
    [result] = hashed(serve(), paths=["large"], algorithm="md5", part_bytes=MIB)
    parts = [hashlib.md5(LARGE[at : at + MIB]).digest() for at in range(0, len(LARGE), MIB)]
    assert (result.digest, result.part_count) == (digest(b"".join(parts), "md5"), 4)


@pytest.mark.usefixtures("large")
@pytest.mark.parametrize("has_e_tags", [True, False])
@pytest.mark.parametrize("part_bytes", [0, MIB])
def test_two_versions_are_never_joined(bucket, serve, part_bytes, has_e_tags):
    def replace(exchange):
        bucket.objects[exchange.key] = LARGE[::-1]
        close(exchange)

    bucket.has_e_tags = has_e_tags
    server = serve()
    [(_, old)] = outcomes(server, paths=["large"], part_bytes=part_bytes)
    bucket.script["GET"] = [after(0.5, replace)]
    [(_, first)] = outcomes(server, paths=["large"], part_bytes=part_bytes)
    [(_, settled)] = outcomes(server, paths=["large"], part_bytes=part_bytes)
    # The later parts may all have been asked for before the change.
    allowed = ["CHANGED", *[old] * bool(part_bytes)]
    assert first in (allowed if has_e_tags else [*allowed, "OTHER", settled])


@pytest.mark.parametrize(("status", "code"), [(403, "AccessDenied"), (404, "NoSuchBucket")])
def test_a_refused_listing_fails_the_call(bucket, serve, status, code):
    bucket.script["LIST"] = [refuse(status, code)]
    with refused(Code.FAILED_PRECONDITION, code):
        hashed(serve())
    assert len(bucket.requests) == 1


@pytest.mark.parametrize(
    "failure", [refuse(503, "SlowDown"), reset, after(0.5, close)], ids=["503", "reset", "cut"]
)
def test_a_passing_failure_of_a_listing_is_retried(bucket, serve, failure):
    bucket.script["LIST"] = [failure]
    assert outcomes(serve()) == expected(NAMES)


@pytest.mark.parametrize("paths", [[], ["a0"]])
def test_a_bucket_that_does_not_answer_fails_the_call(start_server, paths):
    with MockBucket() as closed:
        flags = ["--source", f"data={LOCATION}", "--bucket-retry-time", "200ms"]
        server = start_server(*flags, env=aws_settings(closed.port))
        with refused(Code.UNAVAILABLE):
            hashed(server, paths=paths)


def test_no_name_leaves_the_prefix(bucket, serve):
    server = serve()
    dotted = ["../outside", "a/../../outside", "..\\outside", "./a0", "..", "a/.."]
    assert outcomes(server, paths=dotted) == [(name, "DENIED") for name in dotted]
    assert bucket.requests == []
    plain = ["%2e%2e/outside", "..%2foutside", "/outside"]
    assert outcomes(server, paths=plain) == [(name, "MISSING") for name in plain]
    assert {request.key for request in bucket.requests} == {f"/bucket/inside/{n}" for n in plain}
    assert outcomes(server, start_after="../") == expected(n for n in NAMES if n > "../")


def test_a_listed_key_with_dots_is_not_read(bucket, serve):
    bucket.objects = {"/bucket/inside/../outside": b"x", "/bucket/outside": b"secret"}
    assert outcomes(serve()) == [("../outside", "DENIED")]
    assert bucket.seen("GET") == []


def test_a_bucket_without_keys_stops_the_start(bucket):
    with pytest.raises(RuntimeError, match="no credentials"):
        Server("--source", f"data={LOCATION}", env=aws_settings(bucket.port) | NO_KEYS).stop()
    assert bucket.requests == []


def test_sum_without_keys_sends_nothing(bucket):
    done = hashlane("sum", "-r", LOCATION, env=aws_settings(bucket.port) | NO_KEYS, code=None)
    assert done.returncode != 0
    assert b"no credentials" in done.stderr
    assert bucket.requests == []


@pytest.mark.parametrize("ending", ["", "/"])
def test_sum_prints_addresses(bucket, ending):
    assert sum_of(bucket, "-r", LOCATION + ending).stdout == lines(NAMES, f"{LOCATION}/")


@pytest.mark.parametrize("flags", [[], ["-r"]])
def test_sum_takes_one_key(bucket, flags):
    assert sum_of(bucket, *flags, f"{LOCATION}/a b").stdout == lines(["a b"], f"{LOCATION}/")


@pytest.mark.parametrize("flags", [[], ["-r"]])
def test_sum_names_what_is_missing_and_goes_on(bucket, flags):
    done = sum_of(bucket, *flags, f"{LOCATION}/absent", f"{LOCATION}/a0", code=1)
    assert done.stdout == lines(["a0"], f"{LOCATION}/")
    assert f"{LOCATION}/absent" in done.stderr.decode()


def test_sum_checks_a_source_against_its_own_list(bucket):
    listed = sum_of(bucket, "--source", LOCATION, "-r").stdout
    assert listed == lines(NAMES)
    bucket.objects["/bucket/inside/a0"] = b"rotten"
    report = sum_of(bucket, "--source", LOCATION, "-c", "-", input=listed, code=1).stdout.decode()
    assert report.splitlines() == [f"{n}: {'FAILED' if n == 'a0' else 'OK'}" for n in NAMES]


@pytest.mark.parametrize(
    ("made_by", "audit"),
    [
        (["--source", LOCATION], ["--source", LOCATION, "--audit=."]),
        ([LOCATION], ["--audit", LOCATION]),
        (["--source", LOCATION], ["--audit", LOCATION]),
    ],
)
def test_sum_audits_a_bucket(bucket, made_by, audit):
    listed = sum_of(bucket, "-r", *made_by).stdout
    sum_of(bucket, "-c", *audit, input=listed)
    bucket.objects["/bucket/inside/a0"] = b"rotten"
    bucket.objects["/bucket/inside/z"] = bucket.objects.pop("/bucket/inside/a/b")
    report = sum_of(bucket, "-c", "-q", *audit, input=listed, code=1).stdout.decode()
    assert report.replace(f"{LOCATION}/", "") == "a0: CHANGED\nz: MOVED from a/b\n"


def test_sum_sends_no_address_to_a_server(bucket, serve):
    sum_of(bucket, "--server", serve().address, "-r", LOCATION, code=2)
    assert bucket.requests == []


@pytest.mark.parametrize("status", [301, 302, 307])
@pytest.mark.parametrize(("method", "flags"), [("GET", []), ("LIST", ["-r"])])
def test_a_redirect_gives_no_digest_and_sends_nothing_on(bucket, status, method, flags):
    with MockBucket() as elsewhere:
        elsewhere.objects["/login"] = b"Please sign in"
        elsewhere.start()
        bucket.script[method] = [redirect(elsewhere.port, status, "/login")]
        done = sum_of(bucket, *flags, f"{LOCATION}/{'' if flags else 'a.txt'}", code=1)
    assert (done.stdout, elsewhere.requests) == (b"", [])
    assert str(status).encode() in done.stderr


def accepts_gzip(exchange):
    return "gzip" in exchange.headers.get("Accept-Encoding", "")


def send_recoded(exchange, body, headers):
    """As whatever recodes a body does: without its length, and with a weak ETag."""
    exchange.send_response(200)
    for name, value in {"ETag": 'W/"1"', "Transfer-Encoding": "chunked", **headers}.items():
        exchange.send_header(name, value)
    exchange.end_headers()
    exchange.wfile.write(b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body))


def test_a_gzip_object_is_hashed_as_it_is_stored(bucket, serve):
    stored = bucket.objects["/bucket/inside/log"] = gzip.compress(LARGE)

    def inflating(share):
        def action(exchange):
            if not accepts_gzip(exchange):
                return send_recoded(exchange, LARGE, {})
            body = exchange.begin_object({"Content-Encoding": "gzip"})
            exchange.wfile.write(body[: int(len(body) * share)])
            return close(exchange)

        return action

    # The first body breaks off, so the rest is asked for by its range.
    bucket.script["GET"] = [inflating(0.5)] * 2 + [inflating(1)] * 2
    assert outcomes(serve(), paths=["log"]) == [("log", digest(stored))]
    assert "Range" in bucket.seen("GET")[3].headers


def test_a_proxy_is_not_invited_to_compress_a_plain_object(bucket, serve):
    def compressing(exchange):
        if accepts_gzip(exchange):
            return send_recoded(exchange, gzip.compress(b"a.txt"), {"Content-Encoding": "gzip"})
        return exchange.wfile.write(exchange.begin(200, b"a.txt", {"ETag": 'W/"1"'}))

    bucket.script["GET"] = [compressing] * 2
    assert outcomes(serve(), paths=["a.txt"]) == expected(["a.txt"])


def test_an_object_that_is_only_given_inflated_has_no_digest(bucket):
    headers = {"x-goog-stored-content-encoding": "gzip"}
    bucket.script["GET"] = [lambda reply: reply.wfile.write(reply.begin(200, b"x", headers))] * 2
    done = sum_of(bucket, f"{LOCATION}/a.txt", code=1)
    assert not done.stdout and b"as it is stored" in done.stderr
