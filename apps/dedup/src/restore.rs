//! From an index and its origins back to the file.

use std::{
    collections::HashMap,
    io::{self, Write},
    path::Path,
};

use bytes::Bytes;

use crate::{
    BlockingClient, ChunkFlaw, Entry, Error, Index, Naming, Origins, fetch::fetch,
    target::WriteTarget,
};

/// Gives `write` each chunk in order, after its digest has been checked.
pub fn restore(
    hasher: &BlockingClient,
    origins: &Origins,
    index: &Index,
    mut write: impl FnMut(&[u8]) -> io::Result<()>,
) -> Result<(), Error> {
    let mut offset = 0;
    fetch(
        hasher,
        origins,
        index.naming,
        &index.entries,
        |entry, chunk| {
            let id = entry.id;
            let data = chunk.map_err(|flaw| Error::Chunk { id, offset, flaw })?;
            offset += data.len() as u64;
            write(&data).map_err(Error::Output)
        },
    )
}

/// A file appears, or is replaced, only once it is whole and durable. A device or a pipe is
/// written in place. `progress` gets the size of each chunk.
pub fn restore_to_path(
    hasher: &BlockingClient,
    origins: &Origins,
    index: &Index,
    path: &Path,
    progress: impl Fn(u64),
) -> Result<(), Error> {
    let size_bytes = index.size_bytes();
    let target = WriteTarget::open(path, size_bytes, origins.readers);
    let written = match target.map_err(Error::at(path))? {
        WriteTarget::Stream(mut file) => restore(hasher, origins, index, |data| {
            progress(data.len() as u64);
            file.write_all(data)
        }),
        WriteTarget::Placed(mut target) => {
            let plan = RestorePlan::new(index.naming, index.placed());
            let written = plan.carry_out(hasher, origins, |data, offset| {
                progress(data.len() as u64);
                target.write_at(data, offset)
            });
            written.and_then(|()| {
                target
                    .finish(size_bytes, origins.warn)
                    .map_err(Error::Output)
            })
        }
    };
    written.map_err(|error| error.with_output(path))
}

/// Chunks and all the places of each, so that none is fetched twice.
pub(crate) struct RestorePlan {
    pub naming: Naming,
    /// They are written in this order.
    pub entries: Vec<Entry>,
    pub offsets: HashMap<Entry, Vec<u64>>,
}

impl RestorePlan {
    pub fn new(naming: Naming, placed: impl Iterator<Item = (Entry, u64)>) -> Self {
        let mut entries = Vec::new();
        let mut offsets = HashMap::<_, Vec<_>>::new();
        for (entry, offset) in placed {
            let own = offsets.entry(entry).or_default();
            entries.extend(own.is_empty().then_some(entry));
            own.push(offset);
        }
        Self {
            naming,
            entries,
            offsets,
        }
    }

    pub fn failure(&self, entry: &Entry, flaw: ChunkFlaw) -> Error {
        Error::Chunk {
            id: entry.id,
            offset: self.offsets[entry][0],
            flaw,
        }
    }

    pub fn carry_out(
        &self,
        hasher: &BlockingClient,
        origins: &Origins,
        write_at: impl FnMut(&Bytes, u64) -> io::Result<()>,
    ) -> Result<(), Error> {
        self.carry_out_part(hasher, origins, &self.entries, write_at)
    }

    pub fn carry_out_part(
        &self,
        hasher: &BlockingClient,
        origins: &Origins,
        entries: &[Entry],
        mut write_at: impl FnMut(&Bytes, u64) -> io::Result<()>,
    ) -> Result<(), Error> {
        fetch(hasher, origins, self.naming, entries, |entry, chunk| {
            let data = chunk.map_err(|flaw| self.failure(entry, flaw))?;
            self.offsets[entry]
                .iter()
                .try_for_each(|&offset| write_at(&data, offset))
                .map_err(Error::Output)
        })
    }
}
