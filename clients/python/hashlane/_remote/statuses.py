"""The one place where status codes become exceptions."""

import grpc

from .._errors import (
    DataLoss,
    DeadlineExceeded,
    Error,
    InvalidArgument,
    LimitExceeded,
    NotFound,
    PermissionDenied,
    Unauthenticated,
    Unavailable,
    Unsupported,
)

# The other kinds need no advice: the server's message names the valid choices.
_ADVICE: dict[type[Error], str] = {
    InvalidArgument: "",
    Unsupported: "",
    DataLoss: "",
    NotFound: "describe() lists the sources.",
    PermissionDenied: "describe() lists the sources.",
    LimitExceeded: "Make fewer calls at once, or raise the limit; describe() lists the limits.",
    Unavailable: (
        "Check that `hashlane serve` runs at {address}, that its backend is up, and that it "
        "uses TLS if and only if this client has https:// or a TLS file."
    ),
    DeadlineExceeded: "Raise timeout=, or the server's --idle-timeout if that is what passed.",
    Unauthenticated: "Pass token= or set HASHLANE_TOKEN, to a token that the server knows.",
}


def from_status(
    code: grpc.StatusCode, details: str, address: str, request_id: str | None = None
) -> Error:
    error = _of_kind(code, f"{details} (request {request_id})" if request_id else details, address)
    error.request_id = request_id
    return error


def _of_kind(code: grpc.StatusCode, details: str, address: str) -> Error:
    for kind, advice in _ADVICE.items():
        if kind.code == code:
            return kind(f"{details}. {advice.format(address=address)}" if advice else details)
    fallback = Unsupported if code == grpc.StatusCode.UNIMPLEMENTED else Error
    error = fallback(f"{address} ended the call with {code.name}: {details}")
    error.code = code
    return error


def from_proxy_page(code: grpc.StatusCode, http_status: int, address: str) -> Error:
    """The code is the one that gRPC gives to this HTTP status."""
    return _with_code(
        code,
        f"{address} answered with HTTP status {http_status}, and not with gRPC. "
        "Check the proxy there: its limits, its log, and that it passes gRPC to a running server.",
    )


def _with_code(code: grpc.StatusCode, message: str) -> Error:
    error = next((kind for kind in _ADVICE if kind.code == code), Error)(message)
    error.code = code
    return error
