"""From an address and the caller's settings to a gRPC channel."""

import codecs
import ipaddress
import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import grpc

from ._sources import StrPath

DEFAULT_ADDRESS = "127.0.0.1:50051"
_TCP = re.compile(r"(?:(https?)://)?(([\w.-]+|\[[\w:.%]+\]):\d+)/?")
_TLS_VARIABLES = ("HASHLANE_TLS_CA", "HASHLANE_TLS_CLIENT_CERT", "HASHLANE_TLS_CLIENT_KEY")


class PrivateAddress(str):
    """The address of a `local_server`, to which the TLS variables do not apply."""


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
