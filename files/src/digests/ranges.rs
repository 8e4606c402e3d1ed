//! One digest of a large file on all cores, for an algorithm that allows it.

use std::{future::ready, sync::Arc, thread::available_parallelism};

use futures_util::{StreamExt, TryStreamExt, stream};
use hashlane_storage::Object;
use hashlane_types::{Checkpoint, Hasher, Message, ObjectDigests};

use super::Digests;
use crate::pipeline::{Error, Reading, once_admitted, spawn};

/// More cores than this would only wait for the memory.
const MAX_AT_ONCE: usize = 16;

impl<H: Hasher> Digests<H> {
    /// The size of an object that is worth hashing in ranges. Each range of a bucket's would cost a
    /// request.
    pub(super) fn size_in_ranges(&self, object: &Object) -> Option<u64> {
        let size_bytes = object.size_bytes()?;
        let is_worth_it = self.may_use_ranges && object.is_local();
        (is_worth_it && size_bytes > Checkpoint::RANGE_BYTES).then_some(size_bytes)
    }

    pub(super) async fn in_ranges(
        self: Arc<Self>,
        object: Object,
        size_bytes: u64,
        reading: Arc<Reading>,
    ) -> Result<ObjectDigests, Error<H::Error>> {
        let algorithm = self.request.algorithms[0];
        let at_once = available_parallelism()
            .map_or(1, usize::from)
            .min(MAX_AT_ONCE);
        let work = self.clone();
        let start_range = move |index: u64| {
            let start = index * Checkpoint::RANGE_BYTES;
            let mut pieces = object.read(start..size_bytes.min(start + Checkpoint::RANGE_BYTES));
            let work = work.clone();
            let reading = reading.clone();
            spawn(async move {
                let from = Checkpoint::start_of_range(algorithm, index);
                let mut range = work.resume(&from).await?;
                while let Some(piece) = reading.next(&mut pieces).await? {
                    range.write([piece]).await.map_err(Error::Hasher)?;
                }
                let (checkpoint, _) = range.suspend().await.map_err(Error::Hasher)?;
                Ok::<_, Error<H::Error>>(checkpoint)
            })
        };
        let count = size_bytes.div_ceil(Checkpoint::RANGE_BYTES);
        // A range that ends early must not leave its core idle while the one before it ends.
        let ranges = stream::iter(0..count)
            .map(start_range)
            .buffered(2 * at_once);
        let join = |all: Checkpoint, next| ready(Ok(all.join(next)));
        let all = ranges
            .boxed()
            .try_fold(Checkpoint::start(algorithm), join)
            .await?;
        let hashed = self.resume(&all).await?.finish([]).await;
        Ok(self.digests_of(hashed.map_err(Error::Hasher)?, size_bytes))
    }

    pub(super) async fn resume(
        &self,
        from: &Checkpoint,
    ) -> Result<Message<H::Sink>, Error<H::Error>> {
        let resume = || ready(self.request.resume(&self.hasher, from));
        once_admitted(&self.hasher, resume)
            .await
            .map_err(Error::Hasher)
    }
}
