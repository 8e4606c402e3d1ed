//! Reads a range of a file in pieces, without blocking the caller's thread.

use std::{collections::VecDeque, ops::Range, sync::Arc};

use bytes::Bytes;
use rustix::io::Errno;

use super::{
    file::{OpenFile, PIECE_BYTES},
    volume::OnVolume,
};
use crate::Error;

/// One is being hashed, one waits, and one is free.
const KEPT_PIECES: usize = 3;

pub struct FilePieces {
    file: Arc<OnVolume<OpenFile>>,
    rest: Range<u64>,
    /// False on a file system that cannot read without waiting.
    may_try_cache: bool,
    /// The latest cached pieces, whose memory serves again once they are hashed.
    given: VecDeque<Bytes>,
}

impl FilePieces {
    pub fn new(file: Arc<OnVolume<OpenFile>>, range: Range<u64>) -> Self {
        Self {
            file,
            rest: range,
            may_try_cache: true,
            given: VecDeque::new(),
        }
    }

    pub fn has_ended(&self) -> bool {
        self.rest.is_empty()
    }

    pub async fn next(&mut self) -> Result<Option<Bytes>, Error> {
        let range = self.rest.start..self.rest.end.min(self.rest.start + PIECE_BYTES as u64);
        if range.is_empty() {
            return Ok(None);
        }
        self.rest.start = range.end;
        // Going to another thread and back costs as much as copying a cached piece.
        if self.may_try_cache {
            let is_due =
                self.given.front().is_some_and(Bytes::is_unique) || self.given.len() == KEPT_PIECES;
            let oldest = is_due.then(|| self.given.pop_front()?.try_into_mut().ok());
            match self
                .file
                .read_cached(range.clone(), oldest.flatten().unwrap_or_default())
            {
                Ok(piece) => {
                    self.given.push_back(piece.clone());
                    return Ok(Some(piece));
                }
                Err(error) => self.may_try_cache = error == Errno::AGAIN,
            }
        }
        let piece = self.file.clone().run(|file| file.read(range));
        piece.await.map(Some)
    }
}
