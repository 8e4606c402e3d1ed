use bytes::Bytes;

use crate::{
    Checkpoint, Error, Hashed, Receipt,
    blocks::BlockCutter,
    request::{Request, TaskId},
    task::Piece,
};

/// A write returns once its stream has no more than this waiting. It is enough to keep a lane
/// busy while the writer fetches more.
const BACKLOG_BYTES: usize = 256 * 1024;

/// One message that arrives in pieces. It holds a lane only while it has data waiting.
/// Dropping it cancels the work.
pub struct Stream {
    request: Request,
    task: TaskId,
    cutter: BlockCutter,
}

impl Stream {
    pub(crate) fn new(mut request: Request, from: &Checkpoint) -> Self {
        request.size_bytes = from.size_bytes;
        let hashed_bytes = from.size_bytes - from.partial_block.len() as u64;
        Self {
            task: request.add_task(from.state, hashed_bytes),
            cutter: BlockCutter::new(from.algorithm.family().block_bytes(), &from.partial_block),
            request,
        }
    }

    /// The bytes of the message so far.
    pub fn size_bytes(&self) -> u64 {
        self.request.size_bytes
    }

    /// Appends segments to the message, and waits while too much of it is still unhashed.
    pub async fn write(&mut self, segments: impl IntoIterator<Item = Bytes>) -> Result<(), Error> {
        let pieces = self.cut(segments);
        if pieces.is_empty() {
            return Ok(());
        }
        self.request.submit_some(self.task, pieces);
        self.request.drain(self.task, BACKLOG_BYTES).await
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
        self.request.submit_rest(self.task, pieces);
        let all = self.request.collect().await?;
        Ok(Hashed {
            digest: all.digests[0],
            receipt: all.receipt,
        })
    }

    /// Ends the stream, but not the message.
    pub async fn suspend(mut self) -> Result<(Checkpoint, Receipt), Error> {
        let (blocks, partial_block) = self.cutter.suspend();
        self.request.submit_rest(self.task, blocks);
        let checkpoint = Checkpoint {
            algorithm: self.request.algorithm,
            size_bytes: self.request.size_bytes,
            state: self.request.state_of(self.task).await?,
            partial_block,
        };
        Ok((checkpoint, self.request.collect().await?.receipt))
    }

    fn cut(&mut self, segments: impl IntoIterator<Item = Bytes>) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for segment in segments {
            self.request.size_bytes += segment.len() as u64;
            self.cutter.push(segment, &mut pieces);
        }
        pieces
    }
}
