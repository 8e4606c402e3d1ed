use std::sync::Arc;

use bytes::Bytes;
use hashlane_core::Algorithm;

use crate::{
    Error, Hashed,
    blocks::BlockCutter,
    scheduler::{Scheduler, Uploader},
    task::{OwnedTask, Piece},
};

/// A write returns once its stream has no more than this waiting. It is enough to keep a lane
/// busy while the writer fetches more.
const BACKLOG_BYTES: usize = 256 * 1024;

/// One message that arrives in pieces. It holds a lane only while it has data waiting.
/// Dropping it cancels the work.
pub struct Stream {
    scheduler: Arc<Scheduler>,
    task: OwnedTask,
    cutter: BlockCutter,
    uploader: Uploader,
    size_bytes: u64,
}

impl Stream {
    pub(crate) fn new(scheduler: Arc<Scheduler>, algorithm: Algorithm) -> Self {
        Self {
            scheduler,
            task: OwnedTask::new(algorithm, algorithm.initial_state()),
            cutter: BlockCutter::new(algorithm.family().block_bytes()),
            uploader: Uploader::default(),
            size_bytes: 0,
        }
    }

    /// The bytes written so far.
    pub fn size_bytes(&self) -> u64 {
        self.size_bytes
    }

    /// Appends segments to the message, and waits while too much of it is still unhashed.
    pub async fn write(&mut self, segments: impl IntoIterator<Item = Bytes>) -> Result<(), Error> {
        let pieces = self.cut(segments);
        if pieces.is_empty() {
            return Ok(());
        }
        (self.scheduler).submit(&self.task, pieces, Some(&mut self.uploader));
        let drained = self.task.drain_to(BACKLOG_BYTES).await;
        drained.map_err(|fault| self.scheduler.failure(fault))
    }

    /// Ends the message.
    pub async fn finish(self) -> Result<Hashed, Error> {
        self.finish_with([]).await
    }

    /// Appends segments and ends the message.
    pub async fn finish_with(
        mut self,
        segments: impl IntoIterator<Item = Bytes>,
    ) -> Result<Hashed, Error> {
        let mut pieces = self.cut(segments);
        pieces.push(self.cutter.finish());
        self.scheduler.forget(&mut self.uploader);
        self.scheduler.submit(&self.task, pieces, None);
        let algorithm = self.task.algorithm;
        let tasks = std::slice::from_ref(&self.task);
        let all = self
            .scheduler
            .collect(tasks, algorithm, self.size_bytes)
            .await?;
        Ok(Hashed {
            digest: all.digests[0],
            receipt: all.receipt,
        })
    }

    fn cut(&mut self, segments: impl IntoIterator<Item = Bytes>) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for segment in segments {
            self.size_bytes += segment.len() as u64;
            self.cutter.push(segment, &mut pieces);
        }
        pieces
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.scheduler.forget(&mut self.uploader);
    }
}
