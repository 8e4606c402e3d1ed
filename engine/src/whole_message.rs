//! Gathers a stream for a backend that cannot take a message in pieces.

use bytes::Bytes;
use hashlane_hashes::BackendInfo;
use hashlane_types::{BackendStatus, Error};

use crate::{backlog::BacklogShare, piece::Piece, task_set::TaskSet};

pub(crate) struct WholeMessage {
    data: Vec<u8>,
    /// The data counts as waiting work, so that the limits on memory see it.
    share: BacklogShare,
}

impl WholeMessage {
    pub fn new(request: &TaskSet) -> Self {
        Self {
            data: Vec::new(),
            share: request.backlog_share(),
        }
    }

    /// Returns the size so far.
    pub fn append(
        &mut self,
        segments: impl IntoIterator<Item = Bytes>,
        request: &TaskSet,
    ) -> Result<usize, Error> {
        let segments: Vec<_> = segments.into_iter().collect();
        let size_bytes = self.data.len() + segments.iter().map(Bytes::len).sum::<usize>();
        check_size(request.scheduler().info(), size_bytes)?;
        // Waiting for room could last for ever, since no gathered message drains by itself.
        // Only the others count, or a message that is longer than the limit could never pass.
        self.share.set(0);
        request.check_room()?;
        for segment in segments.iter() {
            self.data.extend_from_slice(segment);
        }
        self.share.set(size_bytes);
        Ok(size_bytes)
    }

    pub fn into_piece(self) -> Piece {
        Piece {
            data: self.data.into(),
            last: true,
        }
    }
}

/// Refuses to do `what`, if the backend takes only whole messages.
pub(crate) fn check_splits(backend: &BackendInfo, what: &str) -> Result<(), Error> {
    match backend.whole_messages {
        Some(_) => Err(refusal(backend, what)),
        None => Ok(()),
    }
}

/// Refuses a batch with an item that is too long for such a backend.
pub(crate) fn check_sizes(backend: &BackendInfo, items: &[Bytes]) -> Result<(), Error> {
    match backend.whole_messages {
        Some(_) => items
            .iter()
            .try_for_each(|item| check_size(backend, item.len())),
        None => Ok(()),
    }
}

fn check_size(backend: &BackendInfo, size_bytes: usize) -> Result<(), Error> {
    let max_bytes = BackendStatus::MAX_WHOLE_MESSAGE_BYTES;
    if size_bytes <= max_bytes {
        return Ok(());
    }
    let what = format!("take one of over {max_bytes} bytes");
    Err(refusal(backend, &what))
}

pub(crate) fn refusal(backend: &BackendInfo, what: &str) -> Error {
    Error::WholeMessagesOnly {
        name: backend.name.clone(),
        what: what.into(),
    }
}
