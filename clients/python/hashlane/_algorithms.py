"""What a server's description says of an algorithm."""

import re

from . import messages

# A server describes the unit in which it advances a state, and for BLAKE3 that is a chunk of 16
# blocks. HMAC pads its key to `block_size`, so that must be the block of the specification.
_SMALLER_THAN_DESCRIBED = {"blake3": 64}


def block_bytes(description: messages.DescribeResponse, name: str) -> int | None:
    """The block size for a canonical name, unless the server does not know that name."""
    sizes = {each.name: each.block_bytes for each in description.algorithms}
    if name in sizes:
        return _SMALLER_THAN_DESCRIBED.get(name, sizes[name])
    return next((size for pattern, size in sizes.items() if _fits(name, pattern)), None)


def _fits(name: str, pattern: str) -> bool:
    """Capital letters in the pattern stand for digits."""
    return bool(re.fullmatch(re.sub("[A-Z]+", "[0-9]+", re.escape(pattern)), name))
