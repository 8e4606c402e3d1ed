"""Checks that a reply answers `extra_algorithms` and `expected_digests`.

A server ignores the fields that it does not know, and would seem to approve. The replicas behind an
address may differ, so every reply is checked.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from . import messages
from ._errors import ignored


class Asked(NamedTuple):
    """How many of each a call asked for. Only the server could compare their names."""

    extra_count: int
    expected_count: int

    @classmethod
    def by(cls, options: Mapping[str, Any]) -> Self:
        extras, expected = options.get("extra_algorithms"), options.get("expected_digests")
        return cls(len(extras or ()), len(expected or ()))

    def check_message(self, reply: messages.HashStreamResponse, *, is_resumed: bool) -> None:
        """`is_resumed` says that the message began at a checkpoint of the caller's."""
        if reply.expected_digest_count != self.expected_count:
            raise ignored("expected_digests")
        answered = len(reply.extra_digests)
        if is_resumed:  # It has the checkpoint's algorithms, however many of them were named.
            is_answered = answered > 0 or not self.extra_count
        else:  # Each expectation may add an algorithm.
            is_answered = 0 <= answered - self.extra_count <= self.expected_count
        if not is_answered:
            raise ignored("extra_algorithms")

    def check_batch(self, reply: messages.HashBatchResponse) -> None:
        lengths = [len(extra.digests) for extra in reply.extra_digests]
        if lengths != [len(reply.digests)] * self.extra_count:
            raise ignored("extra_algorithms")
