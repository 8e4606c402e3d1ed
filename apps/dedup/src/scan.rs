//! What deduplication would save. Nothing is stored.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    path::PathBuf,
    sync::Arc,
};

use bytes::Bytes;
use hashlane_client::{Chunk, ChunkUpload, Chunker, Client, Options};
use hashlane_files::{Reading, Work};
use hashlane_storage::Object;

use crate::{ChunkId, Entry, Error, Naming, cut::entry_of, hasher::chunk_id, index::total_bytes};

/// A scan's work on each file: it gives the file's chunks.
pub struct Chunking {
    client: Client,
    options: Options,
    chunker: Chunker,
}

impl Chunking {
    /// An empty backend means `auto`.
    pub fn new(client: Client, backend: &str, chunker: Chunker) -> Self {
        Self {
            client,
            options: Options::new(Naming::default().algorithm()).on(backend),
            chunker,
        }
    }

    fn begin(&self) -> Result<ChunkUpload, Error> {
        Ok(self.client.chunks(&self.options, self.chunker, false)?)
    }

    /// `chunks` have come back so far, for a file of this size.
    async fn finish(
        &self,
        upload: ChunkUpload,
        mut chunks: Vec<Chunk>,
        size_bytes: u64,
    ) -> Result<Vec<Entry>, Error> {
        chunks.extend(upload.finish().await?.0);
        let mut entries = Vec::with_capacity(chunks.len());
        let mut offset = 0;
        for chunk in &chunks {
            entries.push(entry_of(chunk, offset, self.chunker)?);
            offset += chunk.size_bytes;
        }
        match offset == size_bytes {
            true => Ok(entries),
            false => Err(Error::Reply("chunks that do not add up to the file")),
        }
    }
}

impl Work for Chunking {
    type Output = Vec<Entry>;
    type Error = Error;

    /// A file of up to the least chunk size is one chunk, so all those share a batch.
    async fn of_small(&self, files: Vec<Bytes>) -> Result<Vec<Vec<Entry>>, Error> {
        let [min_bytes, ..] = self.chunker.sizes();
        let is_one_chunk = |file: &Bytes| (1..=min_bytes).contains(&file.len());
        let whole: Vec<_> = files
            .iter()
            .filter(|file| is_one_chunk(file))
            .cloned()
            .collect();
        let mut digests = self
            .client
            .hash_batch(&self.options, whole)
            .await?
            .digests
            .into_iter();
        let mut results = Vec::new();
        for file in files {
            let size_bytes = file.len();
            results.push(if file.is_empty() {
                Vec::new()
            } else if is_one_chunk(&file) {
                let id = chunk_id(&digests.next().expect("each item has a digest"))?;
                vec![Entry { id, size_bytes }]
            } else {
                let mut upload = self.begin()?;
                let chunks = upload.write(file).await?;
                self.finish(upload, chunks, size_bytes as u64).await?
            });
        }
        Ok(results)
    }

    async fn of_large(
        self: Arc<Self>,
        object: Object,
        reading: Arc<Reading>,
    ) -> Result<Vec<Entry>, hashlane_files::Error<Error>> {
        use hashlane_files::Error::Hasher;
        let mut upload = self.begin().map_err(Hasher)?;
        let mut pieces = object.read_all();
        let mut chunks = Vec::new();
        let mut size_bytes = 0;
        while let Some(piece) = reading.next(&mut pieces).await? {
            size_bytes += piece.len() as u64;
            chunks.extend(
                upload
                    .write(piece)
                    .await
                    .map_err(|error| Hasher(error.into()))?,
            );
        }
        self.finish(upload, chunks, size_bytes)
            .await
            .map_err(Hasher)
    }
}

/// The running totals over the files so far.
#[derive(Default)]
#[non_exhaustive]
pub struct Scan {
    /// The number of files.
    pub files: u64,
    /// Their size.
    pub size_bytes: u64,
    /// The number of their chunks.
    pub chunks: u64,
    /// The size of the different chunks, before compression.
    pub unique_bytes: u64,
    seen: HashSet<ChunkId>,
    /// Equal files have equal chunks, so no file needs a serial digest of its own.
    by_contents: HashMap<Vec<Entry>, Vec<PathBuf>>,
}

/// Files with the same contents.
#[derive(Debug)]
pub struct Identical<'a> {
    /// The size of each.
    pub size_bytes: u64,
    /// Two or more.
    pub paths: &'a [PathBuf],
}

impl Identical<'_> {
    /// What keeping only one would save.
    pub fn saved_bytes(&self) -> u64 {
        self.size_bytes * (self.paths.len() as u64 - 1)
    }
}

impl Scan {
    /// Counts one file.
    pub fn include(&mut self, path: PathBuf, entries: Vec<Entry>) {
        self.files += 1;
        self.chunks += entries.len() as u64;
        self.size_bytes += total_bytes(&entries);
        for entry in &entries {
            if self.seen.insert(entry.id) {
                self.unique_bytes += entry.size_bytes as u64;
            }
        }
        if !entries.is_empty() {
            self.by_contents.entry(entries).or_default().push(path);
        }
    }

    /// The number of different chunks.
    pub fn unique_chunks(&self) -> usize {
        self.seen.len()
    }

    /// What storing each chunk once would save.
    pub fn saved_bytes(&self) -> u64 {
        self.size_bytes - self.unique_bytes
    }

    /// The largest saving comes first. Empty files are left out.
    pub fn identical(&self) -> Vec<Identical<'_>> {
        let mut groups: Vec<_> = self
            .by_contents
            .iter()
            .filter(|(_, paths)| paths.len() > 1)
            .map(|(entries, paths)| Identical {
                size_bytes: total_bytes(entries),
                paths,
            })
            .collect();
        groups.sort_by_key(|group| (Reverse(group.saved_bytes()), group.paths));
        groups
    }
}
