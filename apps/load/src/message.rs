//! The data that calls carry. However long and many the messages, they share one buffer.

use std::{
    io::{self, Read},
    sync::LazyLock,
};

use bytes::Bytes;

/// The data in one request of a stream.
pub(crate) const PIECE_BYTES: usize = 256 * 1024;

/// The noise repeats after this many bytes. It is prime, so that no two pieces or messages start at
/// the same place.
const PERIOD_BYTES: usize = 4_194_301;

/// One period of noise, and enough of the next for a piece to start anywhere.
static NOISE: LazyLock<Bytes> = LazyLock::new(|| {
    let mut noise = vec![0; PERIOD_BYTES];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    noise.extend_from_within(..PIECE_BYTES);
    noise.into()
});

/// A stretch of the noise. As an iterator, it yields its pieces.
#[derive(Clone, Copy)]
pub(crate) struct Payload {
    start: usize,
    pub len: usize,
}

impl Payload {
    pub fn numbered(number: usize, len: usize) -> Self {
        Self {
            start: number * 65_537 % PERIOD_BYTES,
            len,
        }
    }

    pub fn take_piece(&mut self, limit: usize) -> Bytes {
        let len = self.len.min(limit).min(PIECE_BYTES);
        let piece = NOISE.slice(self.start..self.start + len);
        self.start = (self.start + len) % PERIOD_BYTES;
        self.len -= len;
        piece
    }

    pub fn whole(mut self) -> Bytes {
        if self.len <= PIECE_BYTES {
            return self.take_piece(PIECE_BYTES);
        }
        self.collect::<Vec<_>>().concat().into()
    }
}

impl Iterator for Payload {
    type Item = Bytes;

    fn next(&mut self) -> Option<Bytes> {
        (self.len > 0).then(|| self.take_piece(PIECE_BYTES))
    }
}

impl Read for Payload {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let piece = self.take_piece(buffer.len());
        buffer[..piece.len()].copy_from_slice(&piece);
        Ok(piece.len())
    }
}
