//! A store's record of an index, by which a prune knows of indexes that nobody has named.
//!
//! A record is named `index-ID-PLACE-RANDOM`. It holds a line of JSON, the sorted names of the
//! index's chunks, and the SHA-256 of all that. An empty `forgotten-ID-PLACE` says that the index
//! was given up.

use std::{fmt, time::SystemTime};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    ChunkId, Error, Index, Location, Store,
    store::{decode_ids, encode_ids},
};

const VERSION: u32 = 1;
const RECORDED: &str = "index-";
const FORGOTTEN: &str = "forgotten-";

/// The SHA-256 of an index, so a moved or copied one is the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct IndexId(pub(crate) [u8; 32]);

impl IndexId {
    pub(crate) fn of(index: &Index) -> Self {
        Self(Sha256::digest(index.to_bytes()).into())
    }
}

impl fmt::Display for IndexId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

/// What the name of a record says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub id: IndexId,
    /// A digest of where the index was written. Stores are published, so they hold no path.
    place: String,
}

impl Label {
    pub fn new(id: IndexId, place: &Location) -> Self {
        let digest = Sha256::new()
            .chain_update(id.0)
            .chain_update(place.absolute())
            .finalize();
        let place = hex::encode(&digest[..8]);
        Self { id, place }
    }

    pub fn is_of(&self, place: &Location) -> bool {
        *self == Self::new(self.id, place)
    }

    fn parse(text: &str) -> Option<Self> {
        let mut words = text.split('-');
        let id = IndexId(hex::decode(words.next()?).ok()?.try_into().ok()?);
        let place = words.next()?.into();
        Some(Self { id, place })
    }
}

/// A record as a listing shows it.
pub struct ListedRecord {
    pub name: String,
    pub label: Label,
    pub modified: SystemTime,
}

#[derive(Serialize, Deserialize)]
pub struct Header {
    version: u32,
    /// The last part of the index's path, for people to know it by.
    pub file_name: String,
    /// The size of the file that the index restores.
    pub size_bytes: u64,
}

pub struct Record {
    pub header: Header,
    pub chunks: Vec<ChunkId>,
}

impl Record {
    fn of(index: &Index, place: &Location) -> Self {
        let mut chunks: Vec<_> = index.entries.iter().map(|entry| entry.id).collect();
        chunks.sort_unstable_by_key(|id| id.0);
        chunks.dedup();
        let header = Header {
            version: VERSION,
            file_name: place.file_name(),
            size_bytes: index.size_bytes(),
        };
        Self { header, chunks }
    }

    fn encode(&self) -> Vec<u8> {
        let mut bytes = serde_json::to_vec(&self.header).expect("it has only text and numbers");
        bytes.push(b'\n');
        bytes.extend(encode_ids(&self.chunks));
        bytes.extend(Sha256::digest(&bytes));
        bytes
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let (contents, checksum) = bytes.split_last_chunk::<32>()?;
        let line_end = contents.iter().position(|&byte| byte == b'\n')?;
        let header: Header = serde_json::from_slice(&contents[..line_end]).ok()?;
        let is_sound = header.version == VERSION && Sha256::digest(contents)[..] == checksum[..];
        is_sound.then(|| Self {
            header,
            chunks: decode_ids(&contents[line_end + 1..]).collect(),
        })
    }
}

/// The records of one store.
#[derive(Clone, Copy)]
pub struct Records<'a>(pub &'a dyn Store);

impl Records<'_> {
    pub fn all(self) -> Result<Vec<ListedRecord>, Error> {
        self.list(RECORDED, "")
    }

    /// The same index has a record for each place that it was written to.
    pub fn of(self, id: IndexId) -> Result<Vec<ListedRecord>, Error> {
        self.list(RECORDED, &id.to_string())
    }

    pub fn forgotten(self) -> Result<Vec<Label>, Error> {
        let marks = self.list(FORGOTTEN, "")?;
        Ok(marks.into_iter().map(|mark| mark.label).collect())
    }

    fn list(self, kind: &str, id: &str) -> Result<Vec<ListedRecord>, Error> {
        let parse = |(name, modified): (String, SystemTime)| {
            let label = Label::parse(name.strip_prefix(kind)?)?;
            Some(ListedRecord {
                name,
                label,
                modified,
            })
        };
        let notes = self.0.list_notes(&format!("{kind}{id}"))?;
        Ok(notes.into_iter().filter_map(parse).collect())
    }

    /// `None` if it has gone since it was listed.
    pub fn read(self, listed: &ListedRecord) -> Result<Option<Record>, Error> {
        let decode = |bytes: bytes::Bytes| {
            let problem = "its record is damaged, or is of a later release";
            Record::decode(&bytes).ok_or_else(|| Error::Unsafe(problem.into()))
        };
        self.0.read_note(&listed.name)?.map(decode).transpose()
    }

    /// Returns the record's name. No two writers share one, so neither removes the other's.
    pub fn write(self, index: &Index, id: IndexId, place: &Location) -> Result<String, Error> {
        let label = Label::new(id, place);
        let name = format!("{RECORDED}{id}-{}-{:08x}", label.place, fastrand::u32(..));
        self.0
            .write_note(&name, Record::of(index, place).encode())?;
        Ok(name)
    }

    pub fn remove<'a>(
        self,
        records: impl IntoIterator<Item = &'a ListedRecord>,
    ) -> Result<(), Error> {
        let names: Vec<_> = records
            .into_iter()
            .map(|record| record.name.clone())
            .collect();
        self.0.remove_notes(&names)
    }

    /// From now on the index's file blocks no prune either.
    pub fn mark_forgotten(self, label: &Label) -> Result<(), Error> {
        let name = format!("{FORGOTTEN}{}-{}", label.id, label.place);
        self.0.write_note(&name, Vec::new())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Entry, Naming};

    #[test]
    fn no_damaged_record_is_read() {
        let entry = |byte| Entry {
            id: ChunkId([byte; 32]),
            size_bytes: 5,
        };
        let index = Index {
            naming: Naming::Sha256,
            sizes: [1, 5, 9],
            entries: vec![entry(b'\n'), entry(1), entry(b'\n')],
        };
        let bytes = Record::of(&index, &Location::Local("folder/two\nlines".into())).encode();
        let record = Record::decode(&bytes).unwrap();
        assert_eq!(record.header.file_name, "two\nlines");
        assert_eq!(record.chunks, [entry(1).id, entry(b'\n').id]);
        for position in 0..bytes.len() {
            let mut flipped = bytes.clone();
            flipped[position] ^= 1;
            assert!(Record::decode(&flipped).is_none());
            assert!(Record::decode(&bytes[..position]).is_none());
        }
    }
}
