//! The indexes that a prune knows of, and was not told to keep or to give up.

use std::{collections::HashSet, time::SystemTime};

use super::{beside::each_beside, known::Known};
use crate::{ChunkId, Error, IndexId, Network, record::Label, store::Listed};

/// An index that is recorded in the store, or lies beside a named one.
#[derive(Debug)]
#[non_exhaustive]
pub struct Unnamed {
    /// Its path if its file was found, and otherwise the name that `add` gave that file.
    pub name: Option<String>,
    /// When `add` recorded it, if its file was not found.
    pub recorded: Option<SystemTime>,
    /// The size of the file that it restores.
    pub size_bytes: Option<u64>,
    /// What it would lose.
    pub need: Need,
    /// `None` for a file that cannot be read.
    pub(super) label: Option<Label>,
}

/// What an index needs of the chunks that are to be deleted.
#[derive(Debug, PartialEq, Eq)]
pub enum Need {
    /// So many of them.
    Chunks(usize),
    /// Perhaps any, since it cannot be read for this reason.
    Unknown(String),
}

impl Unnamed {
    /// `None` for a file that cannot be read.
    pub fn id(&self) -> Option<IndexId> {
        self.label.as_ref().map(|label| label.id)
    }
}

/// Finds each index once, unless it is `settled`, and counts what it needs of the `due` chunks.
pub fn find_unnamed(
    known: &Known,
    settled: &HashSet<IndexId>,
    due: &[Listed],
    network: &Network,
) -> Result<Vec<Unnamed>, Error> {
    let due: HashSet<_> = due.iter().map(|chunk| chunk.id).collect();
    let need_of = |chunks: &mut dyn Iterator<Item = ChunkId>| {
        Need::Chunks(chunks.filter(|id| due.contains(id)).count())
    };
    // An index that was added again after it was given up counts again.
    let recorded: HashSet<_> = known
        .recorded
        .iter()
        .map(|listed| listed.label.id)
        .collect();
    let mut settled = settled.clone();
    let forgotten = known.forgotten.iter().map(|label| label.id);
    settled.extend(forgotten.filter(|id| !recorded.contains(id)));

    let mut unnamed = Vec::new();
    each_beside(known.named.places, network, &mut |place, index| {
        let mut found = Unnamed {
            name: Some(place.to_string()),
            recorded: None,
            size_bytes: None,
            need: Need::Chunks(0),
            label: None,
        };
        match index {
            Ok(index) => {
                let id = IndexId::of(&index);
                if !settled.insert(id) {
                    return;
                }
                found.size_bytes = Some(index.size_bytes());
                found.need = need_of(&mut index.distinct().into_iter().map(|entry| entry.id));
                found.label = Some(Label::new(id, &place));
            }
            Err(Error::File(_, cause)) => found.need = Need::Unknown(cause.kind().to_string()),
            Err(Error::Index(_, cause)) => found.need = Need::Unknown(cause.to_string()),
            Err(error) => found.need = Need::Unknown(error.to_string()),
        }
        unnamed.push(found);
    })?;
    unnamed.sort_by(|first, second| first.name.cmp(&second.name));

    for listed in &known.recorded {
        if settled.contains(&listed.label.id) {
            continue;
        }
        let mut found = Unnamed {
            name: None,
            recorded: Some(listed.modified),
            size_bytes: None,
            need: Need::Chunks(0),
            label: Some(listed.label.clone()),
        };
        match known.records.read(listed) {
            Ok(Some(record)) => {
                found.name = Some(record.header.file_name);
                found.size_bytes = Some(record.header.size_bytes);
                found.need = need_of(&mut record.chunks.into_iter());
            }
            // An `add` has just replaced the index, or has claimed its chunks again.
            Ok(None) => continue,
            Err(error) => found.need = Need::Unknown(error.to_string()),
        }
        settled.insert(listed.label.id);
        unnamed.push(found);
    }
    Ok(unnamed)
}
