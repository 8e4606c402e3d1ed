"""Stores on a web server: real nginx, and one that misbehaves."""

import random
import shutil

import pytest

from tests.support.dedup import Dedup, overwrite
from tests.support.mock_bucket import MockBucket, after, close, hang, redirect, refuse, reset
from tests.support.pki import Authority
from tests.support.script import Always
from tests.support.tools import hashlane, program, run
from tests.support.wire import MIB
from tools.web_store import nginx

DATA = random.Random(1).randbytes(6 * MIB)
DIRECT = {"no_proxy": "*"}


@pytest.fixture
def local(tmp_path):
    dedup = Dedup(tmp_path)
    dedup.add(DATA)
    return dedup


@pytest.fixture
def web(tmp_path):
    program("nginx")
    with nginx(tmp_path, tmp_path) as server:
        yield server


def restored(index, *flags, env=None, **options):
    return hashlane("dedup", "restore", index, "-", *flags, env=DIRECT | (env or {}), **options)


def test_nginx_serves_an_index_and_its_store_over_few_connections(local, web):
    assert restored(f"{web.address}/a.caibx", "--store", f"{web.address}/store/").stdout == DATA
    requests = web.take_requests()
    assert len(requests) == 1 + len(local.chunk_files())
    assert 2 < len({connection for connection, _, _ in requests}) < len(requests) / 2


def test_https_is_verified(local, tmp_path):
    authority = Authority(tmp_path, "authority")
    with nginx(tmp_path, tmp_path, authority.issue("web")) as web:
        flags = [local.index(), "--store", f"{web.address}/store"]
        assert restored(*flags, env={"SSL_CERT_FILE": str(authority.certificate)}).stdout == DATA
        assert b"certificate" in restored(*flags, code=1).stderr


def test_a_cache_keeps_what_was_fetched_and_mends_itself(local, web):
    cache = Dedup(local.folder, local.folder / "cache")
    flags = [local.index(), "--store", f"{web.address}/store", "--cache", cache.store]
    assert restored(*flags).stdout == cache.restore() == DATA
    web.take_requests()
    overwrite(cache.chunk_files()[0], b"rotten")
    for expected in (1, 0):
        assert restored(*flags).stdout == DATA
        assert len(web.take_requests()) == expected


def test_a_damaged_missing_or_unreachable_chunk_falls_through_to_the_next_store(local, web):
    first = Dedup(local.folder, shutil.copytree(local.store, local.folder / "first"))
    damaged, wrong, missing, other, *_ = first.chunk_files()
    overwrite(damaged, damaged.read_bytes()[:-9])
    overwrite(wrong, other.read_bytes())
    missing.unlink()
    with MockBucket() as closed:
        stores = [f"http://127.0.0.1:{closed.port}", first.store, f"{web.address}/store"]
        done = restored(local.index(), *(f"--store={store}" for store in stores))
    assert done.stdout == DATA and len(web.take_requests()) == 3
    assert done.stderr.count(b"going on with the other stores") == 1


def test_an_uncompressed_store(local, web):
    for chunk in local.chunk_files():
        run(program("zstd"), "-qd", "--rm", chunk, "-o", chunk.with_suffix(""))
    assert local.restore() == DATA
    assert restored(local.index(), "--store", f"{web.address}/store").stdout == DATA
    assert sum(status == 404 for _, status, _ in web.take_requests()) <= 16
    overwrite(next(local.store.glob("*/*")), b"rotten")
    assert "damaged" in local.refusal()


def page(exchange):
    exchange.wfile.write(exchange.begin(200, b"<!doctype html><p>Please log in"))


def endless(exchange):
    exchange.wfile.write(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n")
    while not exchange.server.closing.is_set():
        exchange.wfile.write(bytes(MIB))


def short_and_closed(exchange):
    exchange.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + exchange.server.objects[exchange.key][:-1])
    close(exchange)


@pytest.fixture
def rogue(tmp_path):
    dedup = Dedup(tmp_path)
    dedup.add(DATA[:9000])
    [chunk] = dedup.chunk_files()
    with MockBucket() as server:
        server.objects[f"/{chunk.relative_to(dedup.store)}"] = chunk.read_bytes()
        server.start()
        server.flags = [
            dedup.index(),
            f"--store=http://me:secret@127.0.0.1:{server.port}?key=secret",
        ]
        yield server


@pytest.mark.parametrize("failure", [refuse(503), refuse(429), after(0.5, close), reset, hang])
def test_a_passing_failure_is_retried_and_a_lasting_one_is_named(rogue, failure):
    flags = [*rogue.flags, "--bucket-timeout=300ms"]
    rogue.script["GET"] = [failure]
    assert restored(*flags).stdout == DATA[:9000]
    request = rogue.requests[-1]
    assert (request.headers["Authorization"], request.query) == (
        "Basic bWU6c2VjcmV0",
        {"key": "secret"},
    )
    rogue.script["GET"] = [Always(failure)]
    done = restored(*flags, "--bucket-retry-time=300ms", code=1)
    assert b"http://127.0.0.1" in done.stderr and b"secret" not in done.stderr and not done.stdout


@pytest.mark.parametrize(
    ("failure", "phrase"),
    [
        (refuse(404), "is missing"),
        (refuse(401), "401 Unauthorized"),
        (page, "web page"),
        (endless, "past its stated size"),
        (short_and_closed, "does not decompress"),
    ],
)
def test_a_wrong_answer_gives_a_clear_error_and_no_bytes(rogue, failure, phrase):
    rogue.script["GET"] = [failure]
    done = restored(*rogue.flags, code=1)
    assert phrase in done.stderr.decode() and not done.stdout


@pytest.mark.parametrize(
    ("failure", "phrase"),
    [
        (refuse(404), b"no such index"),
        (page, b"not a .caibx"),
        (endless, b"the limit for an index"),
    ],
)
def test_a_wrong_answer_for_an_index(rogue, failure, phrase):
    rogue.script["GET"] = [failure]
    assert (
        phrase in restored(f"http://127.0.0.1:{rogue.port}/a.caibx", rogue.flags[1], code=1).stderr
    )


@pytest.mark.parametrize("flag", ["--store", "--seed", "--cache"])
def test_an_address_that_is_of_no_use_is_refused_without_its_password(local, flag):
    address = "http://me:sec#ret@127.0.0.1:1/x"
    done = restored(local.index(), "--store", local.store, flag, address, code=2)
    assert b"sec" not in done.stderr


def test_another_origin_gets_neither_the_password_nor_the_query(rogue):
    with MockBucket() as elsewhere:
        elsewhere.objects = rogue.objects
        elsewhere.start()
        rogue.script["GET"] = [redirect(rogue.port), redirect(elsewhere.port)]
        elsewhere.script["GET"] = [redirect(elsewhere.port)]
        assert restored(*rogue.flags).stdout == DATA[:9000]
    assert [bool(request.headers["Authorization"]) for request in rogue.requests] == [True, True]
    assert len(elsewhere.requests) == 2
    for request in elsewhere.requests:
        assert "Authorization" not in request.headers
        assert "secret" not in f"{request.headers}{request.query}"


def test_redirects_without_end_are_an_error(rogue):
    rogue.script["GET"] = [redirect(rogue.port)] * 11
    assert b"307" in restored(*rogue.flags, code=1).stderr
