"""Keeps HMAC keys from the server.

HMAC hashes its key ahead of the message, under a pad that anyone can remove. Those bytes look like
any others, so only the caller shows what they are.
"""

import hmac
import inspect

from ._errors import InvalidArgument

_HMAC_GLOBALS = vars(hmac)


def refuse_hmac() -> None:
    """Raises if the `hmac` module is among the callers, however many wrappers lie between."""
    frame = inspect.currentframe()
    while frame is not None:
        if frame.f_globals is _HMAC_GLOBALS:
            raise InvalidArgument(
                "hmac would send its key to the server, and nothing was sent; "
                'use hashlib for HMAC, as in hmac.new(key, message, "sha256")'
            )
        frame = frame.f_back
