"""The exceptions."""

from __future__ import annotations

import errno
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import grpc


class _Code:
    """A gRPC status code, which loads grpcio only when somebody reads it."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, *_: object) -> grpc.StatusCode:
        import grpc

        return grpc.StatusCode[self._name]


class Error(Exception):
    """A call failed. The message has the server's reason, and what to do about it."""

    code = _Code("UNKNOWN")
    request_id: str | None = None
    """The call's id in the server's request log and traces, if the server keeps either."""


class InvalidArgument(Error, ValueError):
    """An unknown name, a bad option, or a checkpoint that is damaged or for another algorithm."""

    code = _Code("INVALID_ARGUMENT")


class Unsupported(Error):
    """The backend is not built or lacks the algorithm, or a source could not be listed.

    Or the server ignored an option, or lacks the call.
    """

    code = _Code("FAILED_PRECONDITION")


class LimitExceeded(Error):
    """The server is overloaded, or a request is over one of its limits."""

    code = _Code("RESOURCE_EXHAUSTED")


class Unavailable(Error):
    """The server or the named backend stayed out of reach."""

    code = _Code("UNAVAILABLE")


class DeadlineExceeded(Error):
    """The caller's timeout passed, or the server's idle timeout."""

    code = _Code("DEADLINE_EXCEEDED")


class Unauthenticated(Error):
    """The server wants a token, or another one."""

    code = _Code("UNAUTHENTICATED")


class DataLoss(Error):
    """The message's digest is not the expected one. The error's text gives both."""

    code = _Code("DATA_LOSS")


class NotFound(Error):
    """The server has no source of that name."""

    code = _Code("NOT_FOUND")


class PermissionDenied(Error):
    """The source is not one of the caller's tenant's."""

    code = _Code("PERMISSION_DENIED")


class ObjectError(Error):
    """A digest was asked of an object that could not be hashed."""


class FileChanged(OSError):
    """A regular file changed while it was read, so its digest might be that of no version."""


class _Cancelled(Error):
    code = _Code("CANCELLED")


class _BrokenReply(Error):
    code = _Code("INTERNAL")


def cancelled(reason: str) -> Error:
    return _Cancelled(reason)


def broken_reply(reason: str) -> Error:
    return _BrokenReply(reason)


def ignored(field: str) -> Unsupported:
    return Unsupported(f"the server ignored {field}; upgrade every replica")


def file_changed(name: str) -> FileChanged:
    return FileChanged(errno.ESTALE, "the file changed while it was read", name)
