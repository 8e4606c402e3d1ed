//! The places from which chunks may come, in the order in which they are tried.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use bytes::Bytes;
use parking_lot::Mutex;

use crate::{
    BlockingClient, ChunkFlaw, Entry, Error, Folder, Naming, Readers, Seed, Store,
    check::{Fetched, check},
    compression::Codec,
    pack::{Pack, Suppliers},
    store::{Held, ReadStore},
};

const QUESTIONS_AT_ONCE: usize = 1024;

/// In the order in which they are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum OriginKind {
    /// The file that is being updated in place.
    Output,
    /// An old file.
    Seed,
    /// A folder that keeps what the stores gave.
    Cache,
    /// A pack.
    Pack,
    /// A store.
    Store,
}

/// What one origin has given.
#[derive(Clone, Debug)]
pub struct Share {
    /// What it is.
    pub kind: OriginKind,
    /// As the user named it.
    pub name: String,
    /// The chunks that were read from it, and were sound.
    pub chunks: u64,
    /// Their size.
    pub size_bytes: u64,
    /// All that was read from it, as it is stored there.
    pub stored_bytes: u64,
    /// Whether it did not tell what some chunks take, so that `stored_bytes` is too low.
    pub hides_sizes: bool,
    /// The chunks that it had, and that were of no use.
    pub damaged_chunks: u64,
}

impl Share {
    pub(crate) fn new(kind: OriginKind, name: String) -> Self {
        Self {
            kind,
            name,
            chunks: 0,
            size_bytes: 0,
            stored_bytes: 0,
            hides_sizes: false,
            damaged_chunks: 0,
        }
    }
}

pub(crate) struct ChunkOrigin {
    pub chunks: Arc<dyn ReadStore>,
    /// A pack's deltas and its frames have one between them.
    pub share: Arc<Mutex<Share>>,
    /// Why it is not asked any more.
    failure: Mutex<Option<String>>,
}

/// Seeds, a cache, a pack and stores.
pub struct Origins {
    pub(crate) all: Vec<Arc<ChunkOrigin>>,
    /// Who may read the index, the seeds and the stores, and so what is made from them.
    pub(crate) readers: Readers,
    /// The chunks that were read ahead of their use, and must not count twice.
    pub(crate) counted: HashSet<Entry>,
    /// One that was downloaded ahead of its use, and need not be again.
    pub(crate) in_hand: Option<(Entry, Bytes)>,
    pub(crate) warn: fn(&str),
    pub(crate) pack: Option<Arc<Pack>>,
    cache: Option<Cache>,
}

struct Cache {
    folder: Arc<Folder>,
    /// Whether the restore fails without it.
    is_required: bool,
    has_failed: AtomicBool,
}

/// What a restore does with its cache.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CacheUse {
    /// It only reads it.
    Read,
    /// It also keeps there what the stores give, for as long as it can.
    Keep,
    /// It fails if it cannot keep a chunk there.
    Require,
}

impl Origins {
    /// None yet. `warn` hears of a store that fails while others go on.
    pub fn new(warn: fn(&str)) -> Self {
        Self {
            all: Vec::new(),
            readers: Readers::Everyone,
            counted: HashSet::new(),
            in_hand: None,
            warn,
            pack: None,
            cache: None,
        }
    }

    /// A new output or cache is for no others than these. Seeds and stores add their own limits.
    pub fn limit_readers(&mut self, readers: Readers) {
        self.readers = self.readers.and(readers);
    }

    /// It is tried after the seeds before it.
    pub fn add_seed(&mut self, name: String, seed: Seed) {
        self.limit_readers(seed.readers());
        self.add(Share::new(OriginKind::Seed, name), Arc::new(seed));
    }

    /// Comes after the stores, since a new cache is no more readable than they are.
    pub fn add_cache(&mut self, path: &Path, cache_use: CacheUse) -> Result<(), Error> {
        let folder = Arc::new(Folder::new(path));
        if cache_use != CacheUse::Read {
            let cache = Cache {
                folder: folder.clone(),
                is_required: cache_use == CacheUse::Require,
                has_failed: AtomicBool::new(false),
            };
            if let Err(error) = folder.create(self.readers) {
                cache.give_up(error, self.warn)?;
            }
            self.cache = Some(cache);
        }
        if path.is_dir() {
            self.add(
                Share::new(OriginKind::Cache, path.display().to_string()),
                folder,
            );
        }
        Ok(())
    }

    /// Comes before the seeds, which are then searched for its [bases](Self::bases) too.
    pub fn add_pack(&mut self, pack: Pack) {
        self.limit_readers(pack.readers());
        let pack = Arc::new(pack);
        let share = Arc::new(Mutex::new(Share::new(OriginKind::Pack, pack.name().into())));
        for part in pack.parts() {
            self.insert(share.clone(), part);
        }
        self.pack = Some(pack);
    }

    /// The chunks of earlier versions that a pack's deltas need.
    pub fn bases(&self) -> &[Entry] {
        self.pack.as_ref().map_or(&[], |pack| pack.old_chunks())
    }

    /// It is tried after the stores before it.
    pub fn add_store(&mut self, name: String, store: Box<dyn ReadStore>) {
        self.limit_readers(store.readers());
        self.add(Share::new(OriginKind::Store, name), store.into());
    }

    pub(crate) fn add(&mut self, share: Share, chunks: Arc<dyn ReadStore>) {
        self.insert(Arc::new(Mutex::new(share)), chunks);
    }

    fn insert(&mut self, share: Arc<Mutex<Share>>, chunks: Arc<dyn ReadStore>) {
        let kind = share.lock().kind;
        let place = self.all.partition_point(|other| other.kind() <= kind);
        self.all.insert(
            place,
            Arc::new(ChunkOrigin {
                chunks,
                share,
                failure: Mutex::new(None),
            }),
        );
    }

    /// What each has given so far.
    pub fn shares(&self) -> Vec<Share> {
        let all = self.all.iter().map(|origin| origin.share.lock().clone());
        let mut shares: Vec<_> = all.collect();
        shares.dedup_by(|one, next| [one.kind, next.kind] == [OriginKind::Pack; 2]);
        let of_pack = shares
            .iter_mut()
            .find(|share| share.kind == OriginKind::Pack);
        if let Some((share, pack)) = of_pack.zip(self.pack.as_ref()) {
            // Its table counts too, and what lies between the ranges that are merged.
            share.stored_bytes = pack.read_bytes();
        }
        shares
    }

    /// Says which chunks are about to be fetched, and in which order, so that a pack can plan.
    pub(crate) fn expect(&self, entries: &[Entry]) {
        let is_asked = self
            .all
            .iter()
            .any(|origin| origin.kind() == OriginKind::Pack);
        let Some(pack) = self.pack.as_ref().filter(|_| is_asked) else {
            return;
        };
        let in_hand = self.in_hand.as_ref().map(|(entry, _)| entry);
        let mut wanted: Vec<_> = entries.into();
        wanted.retain(|entry| Some(entry) != in_hand);
        let before = self.of_kinds(&[OriginKind::Output, OriginKind::Seed, OriginKind::Cache]);
        pack.expect(&before.lacking(&wanted), self.suppliers());
    }

    /// Where a delta's bases may come from. An output is none, since it is being overwritten.
    pub(crate) fn suppliers(&self) -> Suppliers {
        self.of_kinds(&[OriginKind::Seed, OriginKind::Cache])
    }

    fn of_kinds(&self, kinds: &[OriginKind]) -> Suppliers {
        let chosen = self
            .all
            .iter()
            .filter(|origin| kinds.contains(&origin.kind()));
        Suppliers(chosen.map(|origin| origin.chunks.clone()).collect())
    }

    pub(crate) fn concurrency(&self) -> usize {
        self.all
            .iter()
            .map(|origin| origin.chunks.concurrency())
            .max()
            .unwrap_or(1)
    }

    pub(crate) fn warn(&self, message: &str) {
        (self.warn)(message);
    }

    pub(crate) fn has_cache(&self) -> bool {
        self.cache.is_some()
    }

    /// Runs `work` with only the origins on this machine.
    pub(crate) fn with_local_only<T>(&mut self, work: impl FnOnce(&Self) -> T) -> T {
        let local = self.all.iter().filter(|origin| origin.chunks.is_local());
        let local = local.cloned().collect();
        let all = std::mem::replace(&mut self.all, local);
        let done = work(self);
        self.all = all;
        done
    }

    /// Those of the chunks that no store elsewhere shows.
    pub(crate) fn not_shown_remotely(&self, mut wanted: Vec<Entry>) -> Vec<Entry> {
        for origin in self.all.iter().filter(|origin| !origin.chunks.is_local()) {
            let mut shown = HashSet::<Entry>::new();
            for entries in wanted.chunks(QUESTIONS_AT_ONCE) {
                let Ok(answers) = self.ask(origin, |store| store.shows(entries)) else {
                    break;
                };
                let answered = entries.iter().zip(answers);
                shown.extend(answered.filter_map(|(entry, is_shown)| is_shown.then_some(entry)));
            }
            wanted.retain(|entry| !shown.contains(entry));
        }
        wanted
    }

    /// Each different entry's data, checked, from the first origin that has it sound.
    pub(crate) fn fetch(
        &self,
        hasher: &BlockingClient,
        naming: Naming,
        batch: &[Entry],
        codec: &mut Codec,
    ) -> Result<HashMap<Entry, Fetched>, Error> {
        let mut chunks: HashMap<_, Fetched> = batch
            .iter()
            .map(|&entry| (entry, Err(ChunkFlaw::Missing)))
            .collect();
        if let Some((entry, data)) = &self.in_hand {
            chunks
                .entry(*entry)
                .and_modify(|chunk| *chunk = Ok(data.clone()));
        }
        let lacking = chunks.iter().filter(|(_, chunk)| chunk.is_err());
        let mut wanted: Vec<_> = lacking.map(|(entry, _)| *entry).collect();
        // Neighbours share a pass through the lanes, which is full only if they are alike in size.
        wanted.sort_by_key(|entry| (Reverse(entry.size_bytes), entry.id.0));
        let mut failure = None;
        let mut spoilt_in_cache = Vec::new();
        for origin in &self.all {
            if wanted.is_empty() {
                break;
            }
            let held = match self.ask(origin, |store| store.get(&wanted)) {
                Ok(held) => held,
                Err(error) => {
                    failure.get_or_insert(error);
                    continue;
                }
            };
            let kind = origin.kind();
            let checked = check(hasher, naming, &wanted, &held, codec)?;
            for ((entry, held), chunk) in wanted.iter().zip(held).zip(checked) {
                if !self.counted.contains(entry) {
                    origin.count(&held, &chunk);
                }
                match (kind, held, &chunk) {
                    (OriginKind::Pack | OriginKind::Store, Ok(held), Ok(_)) => {
                        self.keep(entry, held, spoilt_in_cache.contains(entry), codec)?
                    }
                    (_, _, Err(ChunkFlaw::Missing))
                    | (OriginKind::Output | OriginKind::Seed, _, Err(_)) => continue,
                    (OriginKind::Cache, _, Err(_)) => spoilt_in_cache.push(*entry),
                    _ => {}
                }
                chunks.insert(*entry, chunk);
            }
            wanted.retain(|entry| chunks[entry].is_err());
        }
        failure
            .filter(|_| !wanted.is_empty())
            .map_or(Ok(chunks), Err)
    }

    /// A store that has failed would only make every batch wait as long again.
    fn ask<T>(
        &self,
        origin: &ChunkOrigin,
        question: impl FnOnce(&dyn ReadStore) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if let Some(failure) = origin.failure.lock().clone() {
            return Err(Error::Request(failure));
        }
        question(&*origin.chunks).inspect_err(|error| {
            let stores = self
                .shares()
                .into_iter()
                .filter(|share| share.kind >= OriginKind::Pack);
            if stores.count() > 1 && origin.failure.lock().replace(error.to_string()).is_none() {
                self.warn(&format!("{error}; going on with the other stores"));
            }
        })
    }

    fn keep(
        &self,
        entry: &Entry,
        held: Held,
        replace: bool,
        codec: &mut Codec,
    ) -> Result<(), Error> {
        let Some(cache) = self
            .cache
            .as_ref()
            .filter(|cache| !cache.has_failed.load(Relaxed))
        else {
            return Ok(());
        };
        let frame = held.into_frame(codec).into();
        let kept = cache.folder.put(&entry.id, frame, replace);
        kept.or_else(|error| cache.give_up(error, self.warn))
    }
}

impl Cache {
    fn give_up(&self, error: Error, warn: fn(&str)) -> Result<(), Error> {
        if self.is_required {
            return Err(Error::Unsafe(format!(
                "the --cache cannot be written: {error}"
            )));
        }
        if !self.has_failed.swap(true, Relaxed) {
            warn(&format!("going on without writing to the --cache: {error}"));
        }
        Ok(())
    }
}

impl ChunkOrigin {
    pub fn kind(&self) -> OriginKind {
        self.share.lock().kind
    }

    fn count(&self, held: &Result<Held, ChunkFlaw>, chunk: &Fetched) {
        let mut share = self.share.lock();
        share.stored_bytes += held.as_ref().map_or(0, |held| held.data.len() as u64);
        match chunk {
            Ok(data) => {
                share.chunks += 1;
                share.size_bytes += data.len() as u64;
            }
            Err(flaw) => share.damaged_chunks += u64::from(*flaw != ChunkFlaw::Missing),
        }
    }
}
