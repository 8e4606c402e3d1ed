//! An old file that may hold chunks of a new one.

use std::{
    collections::{HashMap, HashSet},
    fs::{File, Metadata},
    io::{self, ErrorKind, Seek, SeekFrom},
    ops::Range,
    os::unix::fs::{FileExt, FileTypeExt},
    path::{Path, PathBuf},
    thread,
};

use bytes::Bytes;
use hashlane_client::Chunker;
use hashlane_storage::Presence;
use rustix::{
    buffer::spare_capacity,
    io::{pread, retry_on_intr},
};

use crate::{
    BlockingClient, ChunkFlaw, Entry, Error, Index, Readers,
    cut::cut,
    id::ChunkForm,
    store::{Held, ReadStore},
};

const READ_BYTES: u64 = 256 * 1024;

/// Where a file had which chunks. It may have changed since, so each is checked when it is used.
pub struct Seed {
    path: PathBuf,
    file: File,
    /// No other chunk's place is kept.
    wanted: HashSet<Entry>,
    places: HashMap<Entry, u64>,
}

impl Seed {
    /// Finds the chunks of `index`, and the `bases`, in a file or a device, by the index beside it or
    /// else by cutting it. Without a `chunker`'s name, it finds out which fits. `progress` gets the
    /// size of each piece read.
    pub fn open(
        hasher: &BlockingClient,
        path: &Path,
        index: &Index,
        bases: &[Entry],
        chunker: Option<&str>,
        progress: &dyn Fn(u64),
    ) -> Result<Self, Error> {
        let open = || {
            // Opening a pipe would wait for its writer.
            if !is_file_or_device(&path.metadata()?) {
                return Err(io::Error::other("a seed must be a file or a block device"));
            }
            let mut file = File::open(path)?;
            Ok((file.seek(SeekFrom::End(0))?, file))
        };
        let (size, file) = open().map_err(Error::at(path))?;
        let mut seed = Self::new(path, file, index, bases);
        let mut fits = false;
        for (entry, offset) in index_beside(path, index, size)
            .iter()
            .flat_map(Index::placed)
        {
            fits |= seed.note(entry, offset) && confirms_chunker(&entry, index);
        }
        if !fits {
            seed.search(
                hasher,
                std::slice::from_ref(&(0..size)),
                index,
                chunker,
                progress,
            )?;
        }
        Ok(seed)
    }

    pub(crate) fn new(path: &Path, file: File, index: &Index, bases: &[Entry]) -> Self {
        Self {
            path: path.into(),
            file,
            wanted: index.entries.iter().chain(bases).copied().collect(),
            places: HashMap::new(),
        }
    }

    pub(crate) fn place_of(&self, entry: &Entry) -> Option<u64> {
        self.places.get(entry).copied()
    }

    pub(crate) fn set_place(&mut self, entry: Entry, offset: u64) {
        self.places.entry(entry).or_insert(offset);
    }

    /// Records the chunk's place if the chunk is wanted, and returns whether it is.
    fn note(&mut self, entry: Entry, offset: u64) -> bool {
        let is_wanted = self.wanted.contains(&entry);
        if is_wanted {
            self.set_place(entry, offset);
        }
        is_wanted
    }

    /// Cuts each range as a file of its own, with one chunker after another until one fits.
    pub(crate) fn search(
        &mut self,
        hasher: &BlockingClient,
        ranges: &[Range<u64>],
        index: &Index,
        chunker: Option<&str>,
        progress: &dyn Fn(u64),
    ) -> Result<(), Error> {
        let file = self.file.try_clone().map_err(Error::at(&self.path))?;
        for chunker in chunkers(index, chunker)? {
            let mut fits = false;
            for range in ranges {
                let mut read_to = range.start;
                let mut offset = range.start;
                let read = || {
                    let mut piece =
                        Vec::with_capacity(READ_BYTES.min(range.end - read_to) as usize);
                    retry_on_intr(|| pread(&file, spare_capacity(&mut piece), read_to))?;
                    piece.truncate((range.end - read_to) as usize);
                    read_to += piece.len() as u64;
                    progress(piece.len() as u64);
                    Ok(Bytes::from(piece))
                };
                let searched = cut(hasher, index.naming, chunker, read, |entry, _| {
                    fits |= self.note(entry, offset) && confirms_chunker(&entry, index);
                    offset += entry.size_bytes as u64;
                    Ok(())
                });
                searched.map_err(|error| error.with_input(&self.path))?;
            }
            if fits {
                break;
            }
        }
        Ok(())
    }

    fn read(&self, entry: &Entry) -> Result<Held, ChunkFlaw> {
        let offset = self.place_of(entry).ok_or(ChunkFlaw::Missing)?;
        let mut data = vec![0; entry.size_bytes];
        match self.file.read_exact_at(&mut data, offset) {
            Ok(()) => Ok(Held {
                form: ChunkForm::Plain,
                data: data.into(),
            }),
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => Err(ChunkFlaw::Missing),
            Err(error) => Err(ChunkFlaw::Refused(error.kind().to_string())),
        }
    }
}

impl ReadStore for Seed {
    fn get(&self, entries: &[Entry]) -> Result<Vec<Result<Held, ChunkFlaw>>, Error> {
        Ok(entries.iter().map(|entry| self.read(entry)).collect())
    }

    fn look(&self, entries: &[Entry]) -> Result<Vec<Presence>, Error> {
        Ok(entries
            .iter()
            .map(|entry| {
                self.place_of(entry).map_or(Presence::Missing, |_| {
                    Presence::Sized(entry.size_bytes as u64)
                })
            })
            .collect())
    }

    fn concurrency(&self) -> usize {
        thread::available_parallelism().map_or(1, usize::from)
    }

    fn is_local(&self) -> bool {
        true
    }

    fn readers(&self) -> Readers {
        Readers::at(&self.path)
    }
}

/// Whether finding this chunk shows the right chunker. Any chunker cuts a run of zeros alike.
fn confirms_chunker(entry: &Entry, index: &Index) -> bool {
    let [min, _, max] = index.sizes;
    min == max || (min..max).contains(&entry.size_bytes)
}

pub(crate) fn is_file_or_device(found: &Metadata) -> bool {
    found.is_file() || found.file_type().is_block_device()
}

/// `SEED.caibx`, with the seed's extension or without it, if it can be an index of that file.
fn index_beside(seed: &Path, like: &Index, size: u64) -> Option<Index> {
    let mut appended = seed.as_os_str().to_owned();
    appended.push(".caibx");
    let names = [appended.into(), seed.with_extension("caibx")];
    let mut indexes = names.into_iter().filter(|path: &PathBuf| path.is_file());
    let fits =
        |own: &Index| (own.naming, own.sizes, own.size_bytes()) == (like.naming, like.sizes, size);
    // The new index itself may lie there, and says nothing of the old file.
    indexes.find_map(|path| {
        Index::read(File::open(path).ok()?)
            .ok()
            .filter(|own| fits(own) && own != like)
    })
}

/// The chunkers that could have made the index, the likeliest first.
fn chunkers(index: &Index, name: Option<&str>) -> Result<Vec<Chunker>, Error> {
    let [min, average, max] = index.sizes;
    // Of the chunks that content has cut, a sixth of FastCDC's are under the average, and over half of casync's.
    let cut_by_content = index.entries.iter().filter(|entry| entry.size_bytes < max);
    let short = cut_by_content
        .clone()
        .filter(|entry| entry.size_bytes < average)
        .count();
    let names = match name {
        Some(name) => &[name][..],
        None if min == max => &["fixed"],
        // MinCDC's average lies between its bounds, where that of the others is far nearer the least.
        None if min.midpoint(max).abs_diff(average) <= 1 => &["mincdc", "fastcdc", "casync"],
        None if 5 * short > 2 * cut_by_content.count() => &["casync", "fastcdc", "mincdc"],
        None => &["fastcdc", "casync", "mincdc"],
    };
    let mut made: Vec<_> = names
        .iter()
        .map(|name| Chunker::new(name, min, average, max))
        .collect();
    if made.iter().any(Result::is_ok) {
        made.retain(Result::is_ok);
    }
    let unusable = |cause| Error::Settings(format!("no seed can be cut like this index: {cause}"));
    made.into_iter().collect::<Result<_, _>>().map_err(unusable)
}
