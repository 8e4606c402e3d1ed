"""One message on its way to a server, in segments that each end with a checkpoint.

A segment is sent only when it is whole, while the next one fills. So a slow writer holds no stream
open, any segment can be sent again, and a copy of the message needs nothing from the server.
"""

import copy
import hmac
import inspect
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from .. import messages
from .._errors import InvalidArgument, ignored
from .._options import checked_checkpoint, first_request
from .._results import Digest, ExtraDigest, Prehash
from .._sources import Piece
from .._waiting import Deadline
from .call import Call
from .connection import Connection
from .frames import FINISH, FRAME_BYTES, SAFE_FRAME_BYTES, Framer, data_field

SEGMENT_BYTES = 8 << 20
# A stream's messages have all the fields of its unary twin's, and Hash and Prehash give the fields
# that they share the same numbers.
_Request = messages.HashStreamRequest
_Reply = messages.HashStreamResponse
_SUSPEND = _Request(suspend=True).SerializeToString()

_HMAC_GLOBALS = vars(hmac)


class Asked(NamedTuple):
    """How many extra algorithms and expectations a call has. Only the server can compare names.

    A server ignores the fields that it does not know, and would seem to approve. The replicas
    behind an address may differ, so every reply is checked.
    """

    extra_count: int
    expected_count: int

    @classmethod
    def by(cls, options: Mapping[str, Any]) -> Self:
        extras = options.get("extra_algorithms")
        expected = options.get("expected_digests")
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


class Upload:
    def __init__(
        self,
        connection: Connection,
        options: Mapping[str, Any],
        checkpoint: bytes | None = None,
        scheme: str | None = None,
    ) -> None:
        """With a scheme it calls Prehash, and without one Hash."""
        self.refuse_hmac()
        self._connection = connection
        self._method = "Hash" if scheme is None else "Prehash"
        self._options = first_request(options, scheme)
        self._asked = Asked.by(options)
        self._is_resumed = checkpoint is not None
        self._expects_size = options.get("expected_size_bytes") is not None
        self._has_public_key = bool(options.get("public_key"))
        self._checkpoint = checked_checkpoint(checkpoint)
        self._backends: tuple[str, ...] = ()
        self._cycles = 0
        self._in_flight: Call | None = None
        self._frames: list[bytes] = []
        self._framer = Framer(FRAME_BYTES, frames_in_use=2 * SEGMENT_BYTES // FRAME_BYTES)
        self._is_updating = False

    def close(self) -> None:
        if self._in_flight:
            self._in_flight.cancel()

    def refuse_hmac(self) -> None:
        """HMAC hashes its key ahead of the message, under a pad that anyone can remove.

        Those bytes look like any others, so only the callers show what they are, however many
        wrappers lie between.
        """
        frame = inspect.currentframe()
        while frame is not None:
            if frame.f_globals is _HMAC_GLOBALS:
                raise InvalidArgument(
                    "hmac would send its key to the server, and nothing was sent; use hashlib "
                    'for HMAC, as in hmac.new(key, message, "sha256"), or Client.in_process()'
                )
            frame = frame.f_back

    def gather(self, data: object) -> bool:
        # The length of any other buffer need not count bytes.
        if type(data) is bytes or type(data) is bytearray:
            return not self._is_updating and self._framer.gather(data)
        return False

    def take_whole(self, data: bytes) -> bool:
        return False

    async def update(self, data: Piece, deadline: Deadline) -> None:
        self._check_whole()
        self._is_updating = True
        for frame in self._framer.frames(data):
            self._frames.append(frame)
            if len(self._frames) * FRAME_BYTES >= SEGMENT_BYTES:
                await self._settle(deadline)
                self._in_flight = self._send(_SUSPEND, deadline)
                self._frames = []
        self._is_updating = False

    async def digest(self, deadline: Deadline) -> Digest:
        reply = self._read(await self._end(FINISH, deadline))
        extras = tuple(ExtraDigest(each.algorithm, each.digest) for each in reply.extra_digests)
        return Digest(**self._fields(reply), extra_digests=extras)

    async def prehash_object(self, source: str, path: bytes, deadline: Deadline) -> Prehash:
        self._options += messages.PrehashRequest(source=source, path_bytes=path).SerializeToString()
        return await self.prehash(deadline, source)

    async def prehash(self, deadline: Deadline, source: str = "") -> Prehash:
        encoded = await self._end(FINISH, deadline)
        reply = messages.PrehashStreamResponse.FromString(encoded)
        if reply.source != source:
            raise ignored("the source")
        # A server that knows public_key also names the scheme in its reply.
        if self._has_public_key and not reply.scheme:
            raise ignored("public_key")
        return Prehash(
            **self._fields(self._read(encoded)),
            signer_input=reply.signer_input,
            signer_parameters=dict(reply.signer_parameters),
        )

    async def suspend(self, deadline: Deadline) -> bytes:
        return self._read(await self._end(_SUSPEND, deadline)).checkpoint

    async def copy(self, deadline: Deadline) -> Self:
        self._check_whole()
        await self._settle(deadline)
        twin = copy.copy(self)
        twin._frames = list(self._frames)
        twin._framer = self._framer.copy()
        return twin

    def _check_whole(self) -> None:
        if self._is_updating:
            raise RuntimeError(
                "an update failed or is still running, so part of the data is missing; "
                "start again, or from a checkpoint"
            )

    async def _end(self, last: bytes, deadline: Deadline) -> bytes:
        self._check_whole()
        await self._settle(deadline)
        return await self._send(last, deadline).reply(deadline)

    def _read(self, encoded: bytes) -> _Reply:
        reply = _Reply.FromString(encoded)
        self._asked.check_message(reply, is_resumed=self._is_resumed)
        return reply

    def _send(self, last: bytes, deadline: Deadline) -> Call:
        rest = data_field(self._framer.rest)
        is_small = not self._frames and len(rest) <= SAFE_FRAME_BYTES
        # Encoded messages merge when they are joined.
        if is_small and last == FINISH and not (self._checkpoint or self._expects_size):
            return Call(self._connection, self._method, self._options + rest, deadline)
        first = self._options + _Request(checkpoint=self._checkpoint).SerializeToString()
        requests = [first, *self._frames, rest, last]
        return Call(self._connection, f"{self._method}Stream", requests, deadline)

    async def _settle(self, deadline: Deadline) -> None:
        """Waits for the segment in flight, and drops its data for its checkpoint."""
        if call := self._in_flight:
            reply = self._read(await call.reply(deadline))
            # Another task may have waited for the same segment.
            if call is self._in_flight:
                self._backends, self._cycles = self._totals(reply)
                self._checkpoint = reply.checkpoint
                self._in_flight = None

    def _totals(self, reply: _Reply) -> tuple[tuple[str, ...], int]:
        backends = dict.fromkeys((*self._backends, *reply.backends_used))
        return tuple(backends), self._cycles + reply.simulated_cycles

    def _fields(self, reply: _Reply) -> dict[str, Any]:
        backends, cycles = self._totals(reply)
        return {
            "digest": reply.digest,
            "algorithm": reply.algorithm,
            "backend": reply.backend,
            "backends_used": backends,
            "size_bytes": reply.size_bytes,
            "simulated_cycles": cycles,
        }
