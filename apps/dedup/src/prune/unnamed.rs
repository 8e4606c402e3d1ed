//! The indexes that a prune knows of, and was not told to keep or to give up.

use std::{collections::HashSet, time::SystemTime};

use super::{beside::each_beside, forget::Forgetting, known::Known};
use crate::{ChunkId, Error, IndexId, Network, record::Label, store::ListedChunk};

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

/// Finds each index that is neither `settled` nor given up, and counts what it needs of the `due` chunks.
pub fn find_unnamed(
    known: &Known,
    forgetting: &Forgetting,
    settled: &HashSet<IndexId>,
    due: &[ListedChunk],
    network: &Network,
) -> Result<Vec<Unnamed>, Error> {
    let due: HashSet<_> = due.iter().map(|chunk| chunk.id).collect();
    let need_of = |chunks: &mut dyn Iterator<Item = ChunkId>| {
        Need::Chunks(chunks.filter(|id| due.contains(id)).count())
    };
    // An index counts again while it has a record: a twin's, or that of a later `add`.
    let recorded: HashSet<_> = known
        .recorded
        .iter()
        .map(|listed| listed.label.id)
        .collect();
    let is_given_up = |label: &Label| {
        let was_given_up = |earlier: &Label| match recorded.contains(&label.id) {
            true => earlier == label,
            false => earlier.id == label.id,
        };
        known.forgotten.iter().any(was_given_up)
            || forgetting.covers(label)
            || forgetting.ends(label.id)
    };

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
                let label = Label::new(IndexId::of(&index), &place);
                if settled.contains(&label.id) || is_given_up(&label) {
                    return;
                }
                found.size_bytes = Some(index.size_bytes());
                found.need = need_of(&mut index.distinct().into_iter().map(|entry| entry.id));
                found.label = Some(label);
            }
            Err(Error::File(_, cause)) => found.need = Need::Unknown(cause.kind().to_string()),
            Err(Error::Index(_, cause)) => found.need = Need::Unknown(cause.to_string()),
            Err(error) => found.need = Need::Unknown(error.to_string()),
        }
        unnamed.push(found);
    })?;
    unnamed.sort_by(|first, second| first.name.cmp(&second.name));

    // A file speaks for the record of its own place, or else for one that it was moved from.
    let mut records: Vec<_> = known.recorded.iter().collect();
    records
        .retain(|listed| !settled.contains(&listed.label.id) && !forgetting.covers(&listed.label));
    let files: Vec<_> = unnamed
        .iter()
        .filter_map(|file| file.label.clone())
        .collect();
    let mut moved = files.clone();
    moved.retain(|file| records.iter().all(|listed| listed.label != *file));
    for listed in records {
        if files.contains(&listed.label) {
            continue;
        }
        if let Some(position) = moved.iter().position(|file| file.id == listed.label.id) {
            moved.remove(position);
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
        unnamed.push(found);
    }
    Ok(unnamed)
}
