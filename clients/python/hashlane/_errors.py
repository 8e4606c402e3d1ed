"""The exceptions, and the one place where status codes become them."""

import grpc


class Error(Exception):
    """A call failed. The message has the server's reason, and what to do about it."""

    code: grpc.StatusCode = grpc.StatusCode.UNKNOWN
    request_id: str | None = None
    """The call's id in the server's request log and traces, if the server keeps either."""


class InvalidArgument(Error, ValueError):
    """An unknown name, a bad option, or a checkpoint that is damaged or for another algorithm."""

    code = grpc.StatusCode.INVALID_ARGUMENT


class Unsupported(Error):
    """The backend is not built or lacks the algorithm, or a source could not be listed.

    Or the server ignored an option, or lacks the call.
    """

    code = grpc.StatusCode.FAILED_PRECONDITION


class LimitExceeded(Error):
    """The server is overloaded, or a request is over one of its limits."""

    code = grpc.StatusCode.RESOURCE_EXHAUSTED


class Unavailable(Error):
    """The server or the named backend stayed out of reach."""

    code = grpc.StatusCode.UNAVAILABLE


class DeadlineExceeded(Error):
    """The caller's timeout passed, or the server's idle timeout."""

    code = grpc.StatusCode.DEADLINE_EXCEEDED


class Unauthenticated(Error):
    """The server wants a token, or another one."""

    code = grpc.StatusCode.UNAUTHENTICATED


class DataLoss(Error):
    """The message's digest is not the expected one. The error's text gives both."""

    code = grpc.StatusCode.DATA_LOSS


class NotFound(Error):
    """The server has no source of that name."""

    code = grpc.StatusCode.NOT_FOUND


class PermissionDenied(Error):
    """The source is not one of the caller's tenant's."""

    code = grpc.StatusCode.PERMISSION_DENIED


class ObjectError(Error):
    """A digest was asked of an object that could not be hashed."""


class FileChanged(OSError):
    """A regular file changed while it was read, so its digest might be that of no version."""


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


def cancelled(reason: str) -> Error:
    return _with_code(grpc.StatusCode.CANCELLED, reason)


def broken_reply(reason: str) -> Error:
    return _with_code(grpc.StatusCode.INTERNAL, reason)


def ignored(field: str) -> Unsupported:
    return Unsupported(f"the server ignored {field}; upgrade every replica")


def _with_code(code: grpc.StatusCode, message: str) -> Error:
    error = next((kind for kind in _ADVICE if kind.code == code), Error)(message)
    error.code = code
    return error
