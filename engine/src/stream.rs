use std::{iter, sync::Arc};

use bytes::Bytes;
use hashlane_hashes::{Algorithm, State};
use hashlane_types::{Checkpoint, Error, Hashed, Receipt};

use crate::{
    blocks::BlockCutter,
    caller::Caller,
    piece::Piece,
    router::Router,
    sharing::Sharing,
    task::TaskKind,
    task_set::{TaskId, TaskSet},
    whole_message::{WholeMessage, check_splits, refusal},
};

/// A write returns once its stream has no more than this waiting. It is enough to keep a lane
/// busy while the writer fetches more, and keeps a stream's algorithms close together in its data.
const BACKLOG_BYTES: usize = 256 * 1024;
/// While its tenant has little work on the backend, a stream of one algorithm may have this much
/// waiting, and then waits for half of it. So a large request arrives while the one before is
/// hashed.
const LONE_BACKLOG_BYTES: usize = 1 << 20;
const LITTLE_WORK_BYTES: usize = 4 << 20;

/// One message that arrives in pieces, under one algorithm or several, which share its buffers.
/// It holds a lane only while it has data waiting. Dropping it cancels the work.
pub struct Stream {
    /// The main algorithm's comes first.
    hashes: Vec<OneHash>,
    /// Only with several algorithms.
    sharing: Option<Sharing>,
    /// Only on a backend that takes whole messages, which then has all the algorithms.
    whole: Option<WholeMessage>,
    /// The one of `hashes` that a write last had to wait for.
    slowest: usize,
    size_bytes: u64,
}

/// A stream's work for one algorithm. Each may be on another backend.
struct OneHash {
    request: TaskSet,
    task: TaskId,
    cutter: BlockCutter,
}

impl OneHash {
    fn submit_some(&mut self, pieces: Vec<Piece>) {
        if !pieces.is_empty() {
            self.request.submit_some(self.task, pieces);
        }
    }
}

/// Whether small segments must stop waiting for more.
#[derive(PartialEq)]
enum Flush {
    No,
    Yes,
}

impl Stream {
    pub(crate) fn admit(
        router: &Arc<Router>,
        caller: &Caller,
        from: &Checkpoint,
        backend: &str,
    ) -> Result<Self, Error> {
        let size_bytes = from.size_bytes();
        let mut requests = TaskSet::admit_each(router, caller, from, backend)?;
        if requests.len() > 1 {
            TaskSet::stitch(&mut requests);
        }
        let backend = requests[0].scheduler().info();
        let is_own_state =
            |(algorithm, state, _): (Algorithm, &State, _)| *state != algorithm.first_state();
        let whole = backend
            .whole_messages
            .is_some()
            .then(|| WholeMessage::new(&requests[0]));
        if whole.is_some() && (size_bytes > 0 || from.parts().any(is_own_state)) {
            return Err(refusal(backend, "go on from a checkpoint"));
        }
        let memory = caller
            .tenant
            .as_ref()
            .map_or(&router.shared_data, |tenant| &tenant.0.shared_data);
        let sharing = (requests.len() > 1).then(|| Sharing::new(memory.clone()));
        let hashes = requests.into_iter().zip(from.parts()).map(
            |(mut request, (algorithm, state, held))| OneHash {
                task: request.add_task(
                    TaskKind::Message,
                    state.clone(),
                    size_bytes - held.len() as u64,
                ),
                cutter: BlockCutter::new(algorithm.family(), held)
                    .keeping(request.may_keep_segments()),
                request,
            },
        );
        Ok(Self {
            hashes: hashes.collect(),
            sharing,
            whole,
            slowest: 0,
            size_bytes,
        })
    }

    /// The bytes of the message so far.
    pub fn size_bytes(&self) -> u64 {
        self.size_bytes
    }

    /// Appends segments to the message, and waits while too much of it is still unhashed.
    pub async fn write(&mut self, segments: impl IntoIterator<Item = Bytes>) -> Result<(), Error> {
        if let Some(whole) = &mut self.whole {
            self.size_bytes = whole.append(segments, &self.hashes[0].request)? as u64;
            return Ok(());
        }
        self.cut(segments, Flush::No, OneHash::submit_some);
        let backend_bytes = self.hashes[0].request.backlog_bytes();
        let (most, goal) = match self.sharing.is_none() && backend_bytes < LITTLE_WORK_BYTES {
            true => (LONE_BACKLOG_BYTES, LONE_BACKLOG_BYTES / 2),
            false => (BACKLOG_BYTES, BACKLOG_BYTES),
        };
        // Waiting first for the one that was slowest last time mostly takes one wake-up for all.
        for index in iter::once(self.slowest).chain(0..self.hashes.len()) {
            let hash = &mut self.hashes[index];
            if !hash.request.is_drained(hash.task, most) {
                self.slowest = index;
                hash.request.drain(hash.task, goal).await?;
            }
        }
        Ok(())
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
        if let Some(mut whole) = self.whole.take() {
            self.size_bytes = whole.append(segments, &self.hashes[0].request)? as u64;
            let piece = whole.into_piece();
            for hash in &mut self.hashes {
                hash.request.submit_rest(hash.task, [piece.clone()]);
            }
        } else {
            self.cut(segments, Flush::Yes, |hash, mut pieces| {
                pieces.push(hash.cutter.finish());
                hash.request.submit_rest(hash.task, pieces);
            });
        }
        let all = TaskSet::collect_each(self.hashes.into_iter().map(into_request)).await?;
        let digest = all.digests[0];
        let mut receipt = all.receipt;
        receipt.size_bytes = self.size_bytes;
        Ok(Hashed { digest, receipt })
    }

    /// Ends the stream, but not the message.
    pub async fn suspend(mut self) -> Result<(Checkpoint, Receipt), Error> {
        check_splits(
            self.hashes[0].request.scheduler().info(),
            "give a checkpoint",
        )?;
        self.cut([], Flush::Yes, OneHash::submit_some);
        let mut tail = Bytes::new();
        for hash in &mut self.hashes {
            let (blocks, held) = hash.cutter.suspend();
            hash.request.submit_rest(hash.task, blocks);
            if held.len() > tail.len() {
                tail = held;
            }
        }
        let mut states = Vec::new();
        let mut receipts = Vec::new();
        for OneHash {
            mut request, task, ..
        } in self.hashes
        {
            states.push((request.algorithm(), request.state_of(task).await?));
            receipts.push(request.collect().await?.receipt);
        }
        let mut receipt = receipts.remove(0);
        for extra in receipts {
            receipt.add_work(extra);
        }
        receipt.size_bytes = self.size_bytes;
        Ok((
            Checkpoint::from_parts(states, self.size_bytes, tail),
            receipt,
        ))
    }

    /// Gives `submit` each algorithm's pieces of the segments.
    fn cut(
        &mut self,
        segments: impl IntoIterator<Item = Bytes>,
        flush: Flush,
        submit: impl Fn(&mut OneHash, Vec<Piece>),
    ) {
        let count = |segment: &Bytes| self.size_bytes += segment.len() as u64;
        let segments = segments.into_iter().inspect(count);
        let Some(sharing) = &mut self.sharing else {
            let only = &mut self.hashes[0];
            let pieces = only.cutter.cut(segments);
            return submit(only, pieces);
        };
        let mut shared = sharing.share(segments);
        if flush == Flush::Yes {
            shared.extend(sharing.take_rest());
        }
        for hash in &mut self.hashes {
            let pieces = hash.cutter.cut(shared.iter().cloned());
            submit(hash, pieces);
        }
    }
}

fn into_request(hash: OneHash) -> TaskSet {
    hash.request
}
