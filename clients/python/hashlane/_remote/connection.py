"""The gRPC channel to one server: opening it, starting calls on it, and reading their failures."""

from __future__ import annotations

import codecs
import ipaddress
import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, cast
from urllib.parse import quote

import grpc

from .._errors import Error
from .._local import PrivateAddress
from .._sources import StrPath
from .._waiting import CLIENT_CLOSED, Asyncio, CloseSignal, Deadline, Waiter
from .attempt import Attempt, Watchdog
from .retry import Failure, Lost, NeverAnswered, ProxyPage, Status, Unsent
from .statuses import from_proxy_page, from_status

if TYPE_CHECKING:
    from grpc import _CallFuture

_TCP = re.compile(r"(?:(https?)://)?(([\w.-]+|\[[\w:.%]+\]):\d+)/?")
_TLS_VARIABLES = ("HASHLANE_TLS_CA", "HASHLANE_TLS_CLIENT_CERT", "HASHLANE_TLS_CLIENT_KEY")

_SERVICE = "/hashlane.v1.HashService/"

_PAGE = re.compile(r"Received http2 header with status: (\d+)")
# HTTP/2's error code 7 is REFUSED_STREAM.
_UNSENT = re.compile(r"GOAWAY received|RST_STREAM with error code 7\b")
_UNCONNECTED = "failed to connect"
_LOST = re.compile(
    "(?i)stream removed|rst_stream|no status received|socket closed|connection reset|broken pipe"
    f"|{_UNCONNECTED}"
)
# grpcio never makes these, and the server's text may quote anything that the caller sent.
_SERVER_ONLY = (
    grpc.StatusCode.INVALID_ARGUMENT,
    grpc.StatusCode.FAILED_PRECONDITION,
    grpc.StatusCode.DATA_LOSS,
    grpc.StatusCode.NOT_FOUND,
)

Ended: TypeAlias = Attempt | grpc.Call


@dataclass(frozen=True)
class Channel:
    """It sends nothing before its first call."""

    calls: grpc.Channel
    # It has TLS or stays on this machine, or its address asks for plain HTTP.
    may_carry_token: bool


def open_channel(
    address: str, keepalive: float, ca: StrPath | None, cert: StrPath | None, key: StrPath | None
) -> Channel:
    options = _options(keepalive)
    if address.startswith("unix:") and address != "unix:":
        target = f"unix://{quote(os.fsencode(os.path.abspath(address.removeprefix('unix:'))))}"
        # grpcio would send the path as the authority, which HTTP/2 servers may refuse.
        options.append(("grpc.default_authority", "localhost"))
        may_carry_token = True
    elif found := _TCP.fullmatch(address):
        target = f"dns:///{found[2]}"
        variables = {} if isinstance(address, PrivateAddress) else dict(os.environ)
        given = zip((ca, cert, key), _TLS_VARIABLES, strict=True)
        files = [path or variables.get(name) for path, name in given]
        if found[1] == "https" or (not found[1] and any(files)):
            secured = grpc.secure_channel(target, _credentials(files), options)
            return Channel(secured, may_carry_token=True)
        is_local = isinstance(address, PrivateAddress) or _is_loopback(found[3])
        may_carry_token = is_local or found[1] == "http"
    else:
        raise ValueError(f"bad address {address!r}; use HOST:PORT, https://HOST:PORT or unix:PATH")
    if ca or cert or key:
        raise ValueError(f"{address} would not use TLS; write it as https://HOST:PORT")
    return Channel(grpc.insecure_channel(target, options), may_carry_token)


def authorization(token: str | None) -> tuple[tuple[str, str], ...]:
    token = (os.environ.get("HASHLANE_TOKEN", "") if token is None else token).strip()
    if not (token.isascii() and token.isprintable()):
        raise ValueError("the token must be one line of ASCII")
    return (("authorization", f"Bearer {token}"),) if token else ()


def _is_loopback(host: str) -> bool:
    """No name is looked up, since it could lead elsewhere by the next connection."""
    try:
        address = ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return host.lower() == "localhost"
    if isinstance(address, ipaddress.IPv6Address) and address.ipv4_mapped:
        return address.ipv4_mapped.is_loopback
    return address.is_loopback


def _credentials(files: list[StrPath | None]) -> grpc.ChannelCredentials:
    ca, chain, key = (_as_utf8(Path(path).read_bytes()) if path else None for path in files)
    if bool(chain) != bool(key):
        raise ValueError("give both tls_client_cert and tls_client_key, or neither")
    return grpc.ssl_channel_credentials(ca, key, chain)


def _as_utf8(pem: bytes) -> bytes:
    """The PEM in UTF-8 with plain line ends, since Windows PowerShell saves text as UTF-16."""
    is_wide = pem.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    lines = pem.decode("utf-16" if is_wide else "utf-8-sig", "replace").splitlines()
    return "".join(f"{line}\n" for line in lines).encode()


def _options(keepalive: float) -> list[tuple[str, int | str]]:
    if keepalive <= 0:
        raise ValueError("keepalive must be above 0 seconds")
    milliseconds = int(keepalive * 1000)
    return [
        ("grpc.keepalive_time_ms", milliseconds),
        ("grpc.keepalive_timeout_ms", milliseconds),
        ("grpc.http2.ping_timeout_ms", milliseconds),
        ("grpc.http2.max_pings_without_data", 0),
        # Despite its name, this is how long an attempt to connect may take.
        ("grpc.min_reconnect_backoff_ms", milliseconds),
        # Calls fail at once between attempts to connect, so long pauses would use up the retries.
        ("grpc.initial_reconnect_backoff_ms", 100),
        ("grpc.max_reconnect_backoff_ms", 1000),
        ("grpc.use_local_subchannel_pool", 1),
        ("grpc.enable_retries", 0),
        ("grpc.enable_http_proxy", 0),
        # A server may allow batches whose digests pass the usual 4 MiB.
        ("grpc.max_receive_message_length", -1),
    ]


@dataclass
class Connection:
    """Requests and replies cross it encoded, so that a retry encodes nothing again."""

    address: str
    channel: Channel
    metadata: tuple[tuple[str, str], ...]
    retries: int
    waiter: Waiter
    watchdog: Watchdog
    # Learnt from a refusal, because a server may be replaced by one with a lower limit.
    needs_safe_frames: bool = False
    # It grows with each reply and confirmed cut. Calls look only at whether it has changed.
    progress_count: int = 0
    has_connected: bool = False
    closed: CloseSignal = field(default_factory=lambda: CloseSignal(CLIENT_CLOSED))

    def __post_init__(self) -> None:
        if self.metadata and not self.channel.may_carry_token:
            self.close()
            raise ValueError(
                f"the token would travel to {self.address} without TLS; "
                f"use https://{self.address}, or http://{self.address} to send it in the clear, "
                "or else set no token"
            )

    def close(self) -> None:
        self.closed.set()
        self.watchdog.close()
        self.channel.calls.close()

    def check_open(self) -> None:
        self.closed.check()

    def start(self, method: str, request: bytes | Iterator[bytes], deadline: Deadline) -> Attempt:
        """Heartbeats make a stream of replies of any call."""
        path = _SERVICE + method
        period = ("hashlane-heartbeat-ms", f"{1000 * self.watchdog.heartbeat_seconds:.0f}")
        settings = deadline.remaining(), (*self.metadata, period)
        calls = self.channel.calls
        if isinstance(request, bytes):
            one: grpc.UnaryStreamMultiCallable[bytes, bytes] = calls.unary_stream(path)
            return Attempt(one(request, *settings), self.watchdog)
        many: grpc.StreamStreamMultiCallable[bytes, bytes] = calls.stream_stream(path)
        return Attempt(many(request, *settings), self.watchdog)

    def start_short(self, method: str, request: bytes, deadline: Deadline) -> _CallFuture[bytes]:
        """No other thread has to wait for this: a blocking client's has ended when it returns.

        It has no heartbeats, so it ends as if it were silent.
        """
        seconds = min(self.watchdog.silence_seconds, deadline.remaining() or math.inf)
        path = _SERVICE + method
        unary: grpc.UnaryUnaryMultiCallable[bytes, bytes] = self.channel.calls.unary_unary(path)
        if isinstance(self.waiter, Asyncio):
            return unary.future(request, seconds, self.metadata)
        try:
            ended: object = unary.with_call(request, seconds, self.metadata)[1]
        except grpc.RpcError as error:
            ended = error
        return cast("_CallFuture[bytes]", ended)

    def failure(self, attempt: Ended) -> Failure:
        if self.progress_count or _UNCONNECTED not in (attempt.details() or ""):
            self.has_connected = True
        return failure_of(attempt) if self.has_connected else NeverAnswered()

    def error(self, attempt: Ended) -> Error:
        if isinstance(failure := failure_of(attempt), ProxyPage):
            return from_proxy_page(attempt.code(), failure.http_status, self.address)
        ids = (value for name, value in attempt.trailing_metadata() or () if name == "x-request-id")
        request_id = next(map(str, ids), None)
        return from_status(attempt.code(), attempt.details() or "", self.address, request_id)


def failure_of(attempt: Ended) -> Failure:
    """Translates what grpcio reports into a failure that the retry rules know.

    grpcio gives its own failures a status code as if a server had sent it, so only the text tells
    them apart. tests/clients/python/test_python_proxies.py provokes each text.
    """
    code = attempt.code()
    details = attempt.details() or ""
    # grpcio resets a stream whose pushback is malformed, so the trailer comes before the text.
    for name, value in attempt.trailing_metadata() or ():
        if name == "grpc-retry-pushback-ms":
            return Status(code.name, str(value))
    if code in _SERVER_ONLY:
        return Status(code.name)
    if page := _PAGE.search(details):
        return ProxyPage(int(page[1]))
    if code == grpc.StatusCode.UNAVAILABLE and _UNSENT.search(details):
        return Unsent()
    return Lost() if _LOST.search(details) else Status(code.name)


def may_hide_page(attempt: Ended) -> bool:
    """If a page ends the stream in mid-write, grpcio at times reports the end and not the page."""
    return "END_STREAM" in (attempt.details() or "")
