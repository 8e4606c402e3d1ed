//! The calls that users of the engine make.

use std::{io, mem, sync::Arc};

use bytes::Bytes;
use hashlane_hashes::Algorithm;
use hashlane_types::{PackedBatch, Receipt, Request};

use crate::{
    Activity, BackendStatus, Checkpoint, ChunkStream, Chunker, Config, Error, Hashed, HashedBatch,
    Stream, Tenant, batch,
    caller::Caller,
    router::Router,
    status,
    task_set::TaskSet,
    whole_message::{check_sizes, check_splits},
};

/// Hashes on a set of backends. Clones share them; their threads end with the last user.
#[derive(Clone)]
pub struct Engine {
    router: Arc<Router>,
    caller: Caller,
}

impl Engine {
    /// Starts the worker threads.
    pub fn start(config: Config) -> io::Result<Self> {
        let router = Arc::new(Router::start(config)?);
        Ok(Self {
            router,
            caller: Caller::default(),
        })
    }

    /// Makes a tenant, for `for_call` on this engine and its clones.
    pub fn add_tenant(&self) -> Tenant {
        self.router.add_tenant()
    }

    /// A clone whose requests are the tenant's. If `is_watched`, it also keeps their activity.
    pub fn for_call(&self, tenant: Option<Tenant>, is_watched: bool) -> Self {
        let activity = is_watched.then(Arc::default);
        Self {
            router: self.router.clone(),
            caller: Caller { tenant, activity },
        }
    }

    /// What has been done for a watched call so far.
    pub fn take_activity(&self) -> Activity {
        let activity = self.caller.activity.as_ref();
        activity
            .map(|activity| mem::take(&mut *activity.lock()))
            .unwrap_or_default()
    }

    /// The name of a backend in an [`Activity`].
    pub fn backend_name(&self, index: usize) -> &str {
        &self.router.schedulers[index].info().name
    }

    /// Begins a message that arrives in pieces.
    pub fn open(&self, algorithm: Algorithm, backend: &str) -> Result<Stream, Error> {
        self.resume(&Checkpoint::start(algorithm), backend)
    }

    /// Continues a message from where a stream was suspended.
    pub fn resume(&self, from: &Checkpoint, backend: &str) -> Result<Stream, Error> {
        from.check_prefix(&[])?;
        Stream::admit(&self.router, &self.caller, from, backend)
    }

    /// Begins a stream to cut into chunks. A digest of the whole is serial, and so is optional.
    pub fn open_chunks(
        &self,
        algorithm: Algorithm,
        backend: &str,
        chunker: Chunker,
        whole_digest: bool,
    ) -> Result<ChunkStream, Error> {
        let request = TaskSet::admit(&self.router, &self.caller, algorithm, backend)?;
        check_splits(request.scheduler().info(), "cut a stream into chunks")?;
        let whole = whole_digest
            .then(|| self.open(algorithm, backend))
            .transpose()?;
        Ok(ChunkStream::new(request, whole, chunker))
    }

    /// Hashes one message.
    pub async fn hash(
        &self,
        algorithm: Algorithm,
        backend: &str,
        data: Bytes,
    ) -> Result<Hashed, Error> {
        self.open(algorithm, backend)?.finish_with([data]).await
    }

    /// Hashes each item as a message of its own.
    pub async fn hash_batch(
        &self,
        algorithm: Algorithm,
        backend: &str,
        items: Vec<Bytes>,
    ) -> Result<HashedBatch, Error> {
        self.hash_batch_with(algorithm, &[], backend, items).await
    }

    /// Hashes each item with several algorithms.
    pub async fn hash_batch_with(
        &self,
        algorithm: Algorithm,
        extra_algorithms: &[Algorithm],
        backend: &str,
        items: Vec<Bytes>,
    ) -> Result<HashedBatch, Error> {
        let start = Checkpoint::start_with(algorithm, extra_algorithms)?;
        let mut requests = TaskSet::admit_each(&self.router, &self.caller, &start, backend)?;
        check_sizes(requests[0].scheduler().info(), &items)?;
        let (main, extras) = requests
            .split_first_mut()
            .expect("a checkpoint has an algorithm");
        extras
            .iter_mut()
            .for_each(|extra| batch::submit(extra, items.clone()));
        batch::submit(main, items);
        TaskSet::collect_each(requests).await
    }

    /// Hashes each row as a message of its own, where it lies and on this thread. For short rows
    /// that costs a fraction of a batch. `None` means that this request or its backend needs a batch.
    pub fn hash_rows(
        &self,
        request: &Request,
        rows: &[&[u8]],
    ) -> Result<Option<PackedBatch>, Error> {
        if !request.is_plain() || request.algorithms.len() > Checkpoint::MAX_ALGORITHMS {
            return Ok(None);
        }
        let mut receipt = Receipt::default();
        let mut all = Vec::with_capacity(request.algorithms.len());
        for &algorithm in &request.algorithms {
            let backend = self
                .router
                .admit(algorithm, &request.backend, &self.caller)?;
            let mut digests = vec![0; rows.len() * algorithm.digest_bytes()];
            if !self.router.schedulers[backend].run_rows(algorithm, rows, &mut digests) {
                return Ok(None);
            }
            all.push(digests);
            let name = self.router.name(backend);
            if !receipt.backends_used.contains(&name) {
                receipt.backends_used.push(name);
            }
        }
        receipt.algorithm = request.algorithms[0];
        receipt.backend = receipt.backends_used[0].clone();
        receipt.size_bytes = rows.iter().map(|row| row.len() as u64).sum();
        Ok(Some(PackedBatch {
            digests: all,
            receipt,
        }))
    }

    /// Every backend, running or missing.
    pub fn backends(&self) -> Vec<BackendStatus> {
        self.router
            .schedulers
            .iter()
            .map(status::running)
            .chain(self.router.missing.iter().map(status::missing))
            .collect()
    }

    /// The backends that `auto` tries, in order.
    pub fn route(&self) -> Vec<String> {
        self.router
            .route
            .iter()
            .map(|&index| self.router.name(index))
            .collect()
    }

    /// The data that waits for all backends. What several algorithms share counts once.
    pub fn backlog_bytes(&self) -> usize {
        let schedulers = self.router.schedulers.iter();
        let unshared: usize = schedulers
            .map(|scheduler| scheduler.backlog().unshared_bytes())
            .sum();
        unshared + self.router.shared_data.bytes()
    }

    /// A backend with this much work waiting takes no new requests.
    pub fn max_backlog_bytes(&self) -> usize {
        self.router.max_backlog_bytes
    }
}
