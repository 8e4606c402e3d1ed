//! Makes a pack from a store.

use std::{
    collections::{HashMap, HashSet},
    env,
    fs::File,
    io::{self, Read, Seek, Write},
    ops::Range,
    path::Path,
    sync::Arc,
    thread,
};

use bytes::Bytes;
use hashlane_storage::Presence;
use sha2::{Digest, Sha256};

use super::{
    format::{
        ChunkNumber, Delta, MAGIC, MAX_DELTA_BYTES, MAX_VERSIONS, Table, Version, length,
        max_prefix_bytes,
    },
    matching::{Matcher, Spacing},
    prefixed,
};
use crate::{
    BlockingClient, Entry, Error, Index, Location, Network, ReadStore, Readers,
    check::check,
    compression::Codec,
    error::unless_absent,
    fetch::{batches, threads_for_batches},
    in_order::in_order,
    index::total_bytes,
    new_file::NewFile,
    staged::folder_of,
    store::Held,
};

/// A longer delta compresses better, and is useless to more clients, since it needs all its bases.
const DELTA_BYTES: usize = 2 << 20;
/// Each holds a delta, its bases and zstd's tables for them.
const MOST_DELTA_THREADS: usize = 4;

/// What a pack is made from.
pub struct Packer<'a> {
    /// It checks each chunk that is read.
    pub hasher: &'a BlockingClient,
    /// It has the chunks of all the indexes.
    pub store: &'a dyn ReadStore,
    /// The one that the pack is for, with its name.
    pub index: &'a (String, Index),
    /// Those that it gets deltas against.
    pub earlier: &'a [(String, Index)],
    /// Who may read them all, and so a new pack.
    pub readers: Readers,
    /// Gets the size of each chunk that has been read.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

/// The sizes of a new pack's parts.
#[non_exhaustive]
pub struct Packed {
    /// All of it.
    pub size_bytes: u64,
    /// With the header.
    pub table_bytes: u64,
    /// The chunks' own frames.
    pub frame_bytes: u64,
    /// One for each earlier index.
    pub versions: Vec<PackedVersion>,
}

/// What an earlier version lacks.
#[non_exhaustive]
pub struct PackedVersion {
    /// The chunks in its deltas.
    pub chunks: u64,
    /// The size of those deltas.
    pub delta_bytes: u64,
}

/// The body comes after the table, and is known before it.
struct Spool<'a> {
    file: File,
    folder: &'a Path,
    size_bytes: u64,
}

impl Spool<'_> {
    fn append(&mut self, bytes: &[u8]) -> Result<Range<u64>, Error> {
        self.file.write_all(bytes).map_err(Error::at(self.folder))?;
        let start = self.size_bytes;
        self.size_bytes += bytes.len() as u64;
        Ok(start..self.size_bytes)
    }
}

impl Packer<'_> {
    /// The pack appears whole or not at all. It replaces an older pack, and nothing else.
    pub fn write(&self, place: &Location, network: &Network) -> Result<Packed, Error> {
        self.check_versions()?;
        if !is_free_or_pack(place, network)? {
            let problem = "it exists, and is not a pack; remove it first";
            return Err(Error::Pack(place.to_string(), problem.into()));
        }
        let temporary = env::temp_dir();
        let folder = match place {
            Location::Local(path) => folder_of(path),
            _ => &temporary,
        };
        let mut body = Spool {
            file: tempfile::tempfile_in(folder).map_err(Error::at(folder))?,
            folder,
            size_bytes: 0,
        };
        let table = self.write_body(&mut body)?;
        let head = table.with_header(&self.index.1);
        let head = head.map_err(|problem| Error::Pack(place.to_string(), problem.to_string()))?;
        let packed = sizes_of(&table, head.len() as u64);
        body.file.rewind().map_err(Error::at(folder))?;
        let mut whole = head.chain(body.file);
        if let Location::Local(path) = place {
            let mut write = || {
                let new = NewFile::begin(path, self.readers)?;
                io::copy(&mut whole, &mut new.file())?;
                new.replace(network.settings.warn)
            };
            write().map_err(Error::at(path))?;
        } else {
            let (bucket, name) = place.object(network)?;
            network.wait(bucket.upload_from(name, whole, packed.size_bytes))?;
        }
        Ok(packed)
    }

    fn check_versions(&self) -> Result<(), Error> {
        let (name, index) = self.index;
        if self.earlier.len() > MAX_VERSIONS {
            let problem = format!("a pack has deltas from at most {MAX_VERSIONS} versions");
            return Err(Error::Settings(problem));
        }
        let is_unlike = |old: &Index| (old.naming, old.sizes) != (index.naming, index.sizes);
        match self.earlier.iter().find(|(_, old)| is_unlike(old)) {
            Some((old_name, _)) => Err(Error::Settings(format!(
                "{old_name}: its chunks have other sizes or another digest than those of {name}, \
                 so a restore would not find them in a seed; add that version again with the same flags"
            ))),
            None => Ok(()),
        }
    }

    fn write_body(&self, body: &mut Spool) -> Result<Table, Error> {
        let (name, index) = self.index;
        let own = index.distinct();
        let mut numbers: HashMap<_, ChunkNumber> = own.iter().copied().zip(0..).collect();
        let mut table = Table {
            chunks: own.clone(),
            frames: Vec::new(),
            versions: Vec::new(),
        };
        for old in self.earlier {
            let mut number_of = |entry: &Entry| {
                *numbers.entry(*entry).or_insert_with(|| {
                    table.chunks.push(*entry);
                    table.chunks.len() as ChunkNumber - 1
                })
            };
            let version = self.write_deltas(&own, old, &mut number_of, body)?;
            table.versions.push(version);
        }
        let frames_of = |batch: &&[Entry], codec: &mut Codec| {
            let (held, _) = self.read(name, batch, codec)?;
            let frames = held.into_iter().map(|held| held.into_frame(codec));
            Ok(frames.collect::<Vec<_>>())
        };
        in_order(
            self.readers_of(&own),
            &batches(&own),
            frames_of,
            |_, frames| {
                for frame in frames {
                    table.frames.push(body.append(&frame)?);
                }
                Ok(())
            },
        )?;
        Ok(table)
    }

    fn write_deltas(
        &self,
        own: &[Entry],
        (old_name, old): &(String, Index),
        number_of: &mut impl FnMut(&Entry) -> ChunkNumber,
        body: &mut Spool,
    ) -> Result<Version, Error> {
        let (name, index) = self.index;
        let runs = runs_of_new_chunks(own, old);
        let matcher = self.matcher(old_name, old)?;
        let delta_of = |members: &Vec<Entry>, codec: &mut Codec| {
            let (_, chunks) = self.read(name, members, codec)?;
            let size_bytes = total_bytes(members) as usize;
            let room =
                max_prefix_bytes(size_bytes, index.sizes[2]).min(3 * size_bytes.max(DELTA_BYTES));
            let bases = matcher.bases_for(members, &chunks, room);
            let (_, mut parts) = self.read(old_name, &bases, codec)?;
            parts.extend(chunks);
            let joined = parts.concat();
            drop(parts);
            Ok((
                bases,
                prefixed::compress(&joined, joined.len() - size_bytes),
            ))
        };
        let mut checksum = Sha256::new();
        let mut deltas = Vec::new();
        let cores = thread::available_parallelism().map_or(1, usize::from);
        in_order(
            cores.min(MOST_DELTA_THREADS),
            &runs,
            delta_of,
            |members, (bases, frame)| {
                checksum.update(&frame);
                deltas.push(Delta {
                    span: body.append(&frame)?,
                    members: members.iter().map(&mut *number_of).collect(),
                    bases: bases.iter().map(&mut *number_of).collect(),
                });
                Ok(())
            },
        )?;
        let checksum = checksum.finalize().into();
        Ok(Version { checksum, deltas })
    }

    fn matcher(&self, name: &str, old: &Index) -> Result<Matcher, Error> {
        let chunks = old.distinct();
        let spacing = Spacing::for_size(total_bytes(&chunks));
        let marks_of = |batch: &&[Entry], codec: &mut Codec| {
            let (_, chunks) = self.read(name, batch, codec)?;
            Ok(chunks
                .iter()
                .map(|chunk| spacing.marks(chunk))
                .collect::<Vec<_>>())
        };
        let mut marks = Vec::with_capacity(spacing.likely_count(total_bytes(&chunks)));
        let mut places = 0..;
        in_order(
            self.readers_of(&chunks),
            &batches(&chunks),
            marks_of,
            |_, of_each| {
                for (own, place) in of_each.into_iter().zip(&mut places) {
                    marks.extend(own.into_iter().map(|mark| (mark, place)));
                }
                Ok(())
            },
        )?;
        Ok(Matcher::new(&self.index.1, old, spacing, marks))
    }

    fn readers_of(&self, entries: &[Entry]) -> usize {
        threads_for_batches(self.store.concurrency(), entries)
    }

    /// Each chunk as the store holds it, and its checked data. `name` is that of their index.
    fn read(
        &self,
        name: &str,
        entries: &[Entry],
        codec: &mut Codec,
    ) -> Result<(Vec<Held>, Vec<Bytes>), Error> {
        let held = self.store.get(entries)?;
        let chunks = check(self.hasher, self.index.1.naming, entries, &held, codec)?;
        (self.progress)(total_bytes(entries));
        let checked = entries.iter().zip(chunks).map(|(entry, chunk)| {
            let problem = |flaw| format!("in the store, chunk {} is {flaw}", entry.id);
            chunk.map_err(|flaw| Error::Pack(name.into(), problem(flaw)))
        });
        let chunks = checked.collect::<Result<_, _>>()?;
        Ok((held.into_iter().flatten().collect(), chunks))
    }
}

/// The members of each delta. A chunk that is too large for one is only ever a frame.
fn runs_of_new_chunks(own: &[Entry], old: &Index) -> Vec<Vec<Entry>> {
    let known: HashSet<_> = old.entries.iter().collect();
    let is_new = |entry: &&Entry| !known.contains(entry) && entry.size_bytes <= MAX_DELTA_BYTES;
    let mut runs = Vec::<Vec<Entry>>::new();
    let mut run_bytes = 0;
    for &entry in own.iter().filter(is_new) {
        run_bytes += entry.size_bytes;
        match runs.last_mut().filter(|_| run_bytes <= DELTA_BYTES) {
            Some(run) => run.push(entry),
            None => {
                runs.push(vec![entry]);
                run_bytes = entry.size_bytes;
            }
        }
    }
    runs
}

fn sizes_of(table: &Table, table_bytes: u64) -> Packed {
    let version = |Version { deltas, .. }: &Version| PackedVersion {
        chunks: deltas.iter().map(|delta| delta.members.len() as u64).sum(),
        delta_bytes: deltas.iter().map(|delta| length(&delta.span)).sum(),
    };
    Packed {
        size_bytes: table_bytes + table.body_bytes(),
        table_bytes,
        frame_bytes: table.frames.iter().map(length).sum(),
        versions: table.versions.iter().map(version).collect(),
    }
}

fn is_free_or_pack(place: &Location, network: &Network) -> Result<bool, Error> {
    let Location::Local(path) = place else {
        let (bucket, name) = place.object(network)?;
        let bucket = Arc::new(bucket);
        return Ok(network.wait(bucket.look(name))? == Presence::Missing
            || network.wait(bucket.starts_with(name, MAGIC))?);
    };
    let look = || {
        let Some(found) = unless_absent(path.metadata())? else {
            return Ok(true);
        };
        let mut start = Vec::new();
        if found.is_file() {
            File::open(path)?
                .take(MAGIC.len() as u64)
                .read_to_end(&mut start)?;
        }
        // An empty file holds nothing that could be lost.
        Ok(start == MAGIC || found.is_file() && found.len() == 0)
    };
    look().map_err(Error::at(path))
}
