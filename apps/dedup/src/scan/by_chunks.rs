//! Cuts every file, and counts each different chunk once.

use std::{
    collections::HashSet,
    future::ready,
    io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::Arc,
};

use futures_util::{StreamExt, TryStreamExt, future::try_join_all, stream};
use hashlane_client::{Chunk, Chunker, Client, ErrorKind, ObjectDigests, Options};
use hashlane_files::{FileCutter, Filter, Parts, Paths, Place, Reading, SmallFile, Work};
use hashlane_storage::{Object, is_standard_stream};
use hashlane_types::Cutting;
use sha2::{Digest, Sha256};

use super::{
    Found, READERS, Scan, Seen,
    found::{Key, key_of},
};
use crate::Error;

/// A server admits few calls on its sources at once, and each fills the lanes.
const CALLS_AT_ONCE: usize = 4;

/// One file's chunks, each with its size.
type Chunks = Vec<(Key, u32)>;

fn keyed(chunks: &[Chunk]) -> impl Iterator<Item = (Key, u32)> {
    chunks
        .iter()
        .map(|chunk| (key_of(&chunk.digest), chunk.size_bytes as u32))
}

/// What the files have in chunks.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct ChunkTotals {
    /// The number of them all.
    pub chunk_count: u64,
    /// The number of different ones.
    pub unique_chunks: u64,
    /// Their size, before compression.
    pub unique_bytes: u64,
}

#[derive(Default)]
struct Tally {
    found: Found,
    totals: ChunkTotals,
    /// Those of the files that have several. Any other file's record has its chunk's key already.
    seen: HashSet<Key>,
}

impl Tally {
    fn add(&mut self, path: &Path, chunks: &[(Key, u32)]) {
        self.totals.chunk_count += chunks.len() as u64;
        if let [(key, size_bytes)] = *chunks {
            return self.found.add(path, size_bytes.into(), key, true);
        }
        // Equal files have equal chunks, so no file needs a serial digest of its own.
        let mut all = Sha256::new();
        let mut file_bytes = 0;
        for &(key, size_bytes) in chunks {
            all.update(key);
            file_bytes += u64::from(size_bytes);
            if self.seen.insert(key) {
                self.totals.unique_chunks += 1;
                self.totals.unique_bytes += u64::from(size_bytes);
            }
        }
        self.found
            .add(path, file_bytes, all.finalize().into(), false);
    }

    fn finish(mut self) -> (Found, ChunkTotals) {
        self.found.sort_by_contents();
        for first in self.found.groups().map(|group| group[0]) {
            if first.is_one_chunk && !self.seen.contains(&first.key) {
                self.totals.unique_chunks += 1;
                self.totals.unique_bytes += first.size_bytes;
            }
        }
        (self.found, self.totals)
    }
}

/// The work on a file that this process reads.
struct Chunking {
    client: Client,
    options: Options,
    chunker: Chunker,
    cutter: Arc<FileCutter<Client>>,
}

impl Work for Chunking {
    type Output = Chunks;
    type Error = hashlane_client::Error;

    /// A file of up to the least chunk size is one chunk, so all those share a batch.
    async fn of_small(&self, files: Vec<SmallFile>) -> Result<Vec<Chunks>, Self::Error> {
        let [min_bytes, ..] = self.chunker.sizes();
        let data = || files.iter().map(|file| file.data.clone());
        let short = data().filter(|file| (1..=min_bytes).contains(&file.len()));
        let batch = self
            .client
            .hash_batch(&self.options, short.collect())
            .await?;
        let long = data()
            .filter(|file| file.len() > min_bytes)
            .map(|file| async {
                let mut upload = self.client.chunks(&self.options, self.chunker, false)?;
                let mut chunks = upload.write(file).await?;
                chunks.extend(upload.finish().await?.0);
                Ok::<Chunks, Self::Error>(keyed(&chunks).collect())
            });
        let mut of_long = try_join_all(long.collect::<Vec<_>>()).await?.into_iter();
        let mut digests = batch.digests.iter();
        let chunks_of = |file: &SmallFile| match file.data.len() {
            0 => Some(Vec::new()),
            size if size <= min_bytes => Some(vec![(key_of(digests.next()?), size as u32)]),
            _ => of_long.next(),
        };
        let all: Option<_> = files.iter().map(chunks_of).collect();
        Ok(all.expect("each file has a result"))
    }

    async fn of_large(
        self: Arc<Self>,
        object: Object,
        reading: Arc<Reading>,
    ) -> Result<Chunks, hashlane_files::Error<Self::Error>> {
        let mut chunks = Vec::new();
        let keep = |page: Vec<Chunk>| {
            chunks.extend(keyed(&page));
            ready(())
        };
        self.cutter.cut(&object, 0, &reading, keep).await?;
        Ok(chunks)
    }
}

impl Scan<'_> {
    /// Finds the identical files too. `folder` is where the names lie on this machine, if they do.
    pub async fn by_chunks(
        mut self,
        chunker: Chunker,
        folder: Option<PathBuf>,
    ) -> Result<(Found, ChunkTotals), Error> {
        let Self { paths, trees, .. } = self;
        let options = Options::new(self.algorithm()).on(&paths.request.backend);
        let mut tally = Tally::default();
        if let Place::Server(source) = &paths.place {
            self.at_server(source, &options, chunker, &mut tally)
                .await?;
            return Ok(tally.finish());
        }
        let cutter = paths.cutter(Cutting {
            algorithm: options.algorithm,
            backend: options.backend.clone(),
            chunker,
            whole_digest: false,
        });
        let work = Arc::new(Chunking {
            client: paths.hasher.clone(),
            options,
            chunker,
            cutter,
        });
        let mut on_event = |event| {
            if let Some((path, chunks)) = self.file_of::<Chunks>(event) {
                tally.add(&path, &chunks);
            }
            Ok::<_, Error>(())
        };
        paths
            .work_on_trees(trees, each_file_once(folder), work, READERS, &mut on_event)
            .await?;
        Ok(tally.finish())
    }

    /// One listing hashes the files that are one chunk, and each of the others gets a call.
    async fn at_server(
        &mut self,
        source: &str,
        options: &Options,
        chunker: Chunker,
        tally: &mut Tally,
    ) -> Result<(), Error> {
        let min_bytes = chunker.sizes()[0] as u64;
        let trees = self.trees;
        let paths = Paths {
            parts: Parts::Head(min_bytes),
            ..self.paths.clone()
        };
        let mut long = Vec::new();
        let mut seen = Seen::default();
        let mut on_event = |event| {
            match self.file_of::<ObjectDigests>(event) {
                Some((path, file)) if !seen.is_new(&path, file.identity) => {}
                Some((path, file)) if file.size_bytes > min_bytes => long.push(path),
                Some((path, file)) if file.size_bytes == 0 => tally.add(&path, &[]),
                Some((path, file)) => {
                    tally.add(&path, &[(key_of(&file.digests[0]), file.size_bytes as u32)])
                }
                None => {}
            }
            Ok::<_, Error>(())
        };
        let work = paths.digests(&paths.request.algorithms, paths.parts.clone());
        let all = Box::new(|_: &_| true);
        paths.hash_trees(trees, all, work, &mut on_event).await?;

        let cut = async |path: &Path| {
            let name = hashlane_files::name_in_source(path);
            let mut pages = paths
                .hasher
                .chunk_object(options, chunker, false, source, name)?;
            let mut chunks = Chunks::new();
            while let Some(page) = pages.next_page().await? {
                (paths.on_read)(page.iter().map(|chunk| chunk.size_bytes as usize).sum());
                chunks.extend(keyed(&page));
            }
            Ok::<_, hashlane_client::Error>(chunks)
        };
        let mut results = stream::iter(&long)
            .map(|path| cut(path))
            .buffered(CALLS_AT_ONCE);
        for path in &long {
            match results.try_next().await {
                Ok(chunks) => tally.add(path, &chunks.expect("each path has a result")),
                Err(error) if is_of_object(&error) => {
                    (self.on_error)(path, io::Error::other(error))
                }
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }
}

/// Whether the next object may well be readable.
fn is_of_object(error: &hashlane_client::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::NotFound | ErrorKind::PermissionDenied | ErrorKind::Unsupported
    )
}

/// It looks before the file is read, which spares reading each name of a large one.
fn each_file_once(folder: Option<PathBuf>) -> Filter {
    let mut seen = Seen::default();
    Box::new(move |path: &Path| {
        let folder = folder.as_ref().filter(|_| !is_standard_stream(path));
        let found = folder.and_then(|folder| folder.join(path).metadata().ok());
        seen.is_new(path, found.map(|file| (file.dev(), file.ino())))
    })
}
