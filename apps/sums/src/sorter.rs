//! Sorts any number of values by their keys, in bounded memory.
//!
//! What does not fit goes to a temporary file, in sorted runs. A stream that is in order already
//! makes one run, however long it is.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, binary_heap::PeekMut},
    env,
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Cursor, Read, Seek, Write},
    marker::PhantomData,
    mem,
    ops::Range,
    os::unix::fs::FileExt,
    rc::Rc,
};

use anyhow::{Context, Result};
use serde::{Serialize, de::DeserializeOwned};

const HELD_BYTES: usize = 16 << 20;
const BUFFER_BYTES: usize = 32 << 10;

/// Takes the values in any order. Those of one key keep theirs.
pub(crate) struct Sorter<V> {
    /// Each record's key and value, one after the other.
    bytes: Vec<u8>,
    records: Vec<Record>,
    most_bytes: usize,
    spool: Option<Spool>,
    values: PhantomData<V>,
}

/// Where one lies in a sorter's bytes.
struct Record {
    start: u32,
    key_len: u32,
    value_len: u32,
}

impl Record {
    fn key<'a>(&self, bytes: &'a [u8]) -> &'a [u8] {
        &bytes[self.start as usize..][..self.key_len as usize]
    }
}

struct Spool {
    file: File,
    runs: Vec<Range<u64>>,
    last_key: Vec<u8>,
}

impl<V> Default for Sorter<V> {
    fn default() -> Self {
        Self {
            bytes: Vec::new(),
            records: Vec::new(),
            most_bytes: HELD_BYTES,
            spool: None,
            values: PhantomData,
        }
    }
}

impl<V: Serialize + DeserializeOwned> Sorter<V> {
    pub fn push(&mut self, key: &[u8], value: &V) -> Result<()> {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(key);
        self.bytes = postcard::to_extend(value, mem::take(&mut self.bytes))?;
        self.records.push(Record {
            start: start as u32,
            key_len: key.len() as u32,
            value_len: (self.bytes.len() - start - key.len()) as u32,
        });
        if self.bytes.len() + size_of_val(&self.records[..]) >= self.most_bytes {
            self.spill().with_context(cannot_spool)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Sorted<V>> {
        let mut readers = Vec::<Box<dyn BufRead>>::new();
        if self.spool.is_some() {
            self.spill().with_context(cannot_spool)?;
        }
        if let Some(Spool { file, runs, .. }) = self.spool.take() {
            let file = Rc::new(file);
            for rest in runs {
                let section = Section {
                    file: file.clone(),
                    rest,
                };
                readers.push(Box::new(BufReader::with_capacity(BUFFER_BYTES, section)));
            }
        } else {
            let mut run = Vec::new();
            self.sort();
            self.write_run(&mut run)?;
            readers.push(Box::new(Cursor::new(run)));
        }
        let mut heads = BinaryHeap::new();
        for (run, reader) in readers.iter_mut().enumerate() {
            let mut head = Head {
                run,
                ..Head::default()
            };
            if head.read_next(reader)? {
                heads.push(Reverse(head));
            }
        }
        Ok(Sorted {
            readers,
            heads,
            values: PhantomData,
        })
    }

    fn sort(&mut self) {
        self.records.sort_by_key(|record| record.key(&self.bytes));
    }

    fn write_run(&self, mut out: impl Write) -> io::Result<()> {
        for record in &self.records {
            out.write_all(&record.key_len.to_le_bytes())?;
            out.write_all(&record.value_len.to_le_bytes())?;
            let length = record.key_len + record.value_len;
            out.write_all(&self.bytes[record.start as usize..][..length as usize])?;
        }
        out.flush()
    }

    fn spill(&mut self) -> io::Result<()> {
        self.sort();
        let (Some(first), Some(last)) = (self.records.first(), self.records.last()) else {
            return Ok(());
        };
        let mut spool = match self.spool.take() {
            Some(spool) => spool,
            None => Spool {
                file: tempfile::tempfile()?,
                runs: Vec::new(),
                last_key: Vec::new(),
            },
        };
        let start = spool.file.stream_position()?;
        self.write_run(BufWriter::with_capacity(BUFFER_BYTES, &spool.file))?;
        let end = spool.file.stream_position()?;
        match spool.runs.last_mut() {
            Some(run) if spool.last_key[..] <= *first.key(&self.bytes) => run.end = end,
            _ => spool.runs.push(start..end),
        }
        spool.last_key = last.key(&self.bytes).into();
        self.spool = Some(spool);
        self.bytes.clear();
        self.records.clear();
        Ok(())
    }
}

fn cannot_spool() -> String {
    format!(
        "cannot sort the names in {}; TMPDIR names another folder",
        env::temp_dir().display()
    )
}

/// One run of the spool.
struct Section {
    file: Rc<File>,
    rest: Range<u64>,
}

impl Read for Section {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = (self.rest.end - self.rest.start).min(buffer.len() as u64);
        self.file
            .read_exact_at(&mut buffer[..wanted as usize], self.rest.start)?;
        self.rest.start += wanted;
        Ok(wanted as usize)
    }
}

/// The first record that a run still has. The order of the fields is that of the merge.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Head {
    key: Vec<u8>,
    run: usize,
    value: Vec<u8>,
}

impl Head {
    /// Returns false at the end of the run.
    fn read_next(&mut self, reader: &mut dyn BufRead) -> io::Result<bool> {
        if reader.fill_buf()?.is_empty() {
            return Ok(false);
        }
        for field in [&mut self.key, &mut self.value] {
            let mut length = [0; 4];
            reader.read_exact(&mut length)?;
            field.resize(u32::from_le_bytes(length) as usize, 0);
        }
        reader.read_exact(&mut self.key)?;
        reader.read_exact(&mut self.value)?;
        Ok(true)
    }
}

/// Gives the values in the byte order of their keys.
pub(crate) struct Sorted<V> {
    readers: Vec<Box<dyn BufRead>>,
    heads: BinaryHeap<Reverse<Head>>,
    values: PhantomData<V>,
}

impl<V: DeserializeOwned> Sorted<V> {
    /// The first that is left.
    pub fn key(&self) -> Option<&[u8]> {
        self.heads.peek().map(|Reverse(head)| &head.key[..])
    }

    pub fn pop(&mut self) -> Result<Option<V>> {
        let Some(mut first) = self.heads.peek_mut() else {
            return Ok(None);
        };
        let value = postcard::from_bytes(&first.0.value)?;
        let reader = &mut self.readers[first.0.run];
        if !first.0.read_next(reader).with_context(cannot_spool)? {
            PeekMut::pop(first);
        }
        Ok(Some(value))
    }

    /// The values of this key. Those of earlier keys are dropped.
    pub fn take(&mut self, key: &[u8]) -> Result<Vec<V>> {
        while self.key().is_some_and(|first| first < key) {
            self.pop()?;
        }
        let mut values = Vec::new();
        while self.key() == Some(key) {
            values.extend(self.pop()?);
        }
        Ok(values)
    }
}

/// The next key of a merge of two streams.
pub(crate) fn least_key(one: Option<&[u8]>, other: Option<&[u8]>) -> Option<Vec<u8>> {
    one.into_iter().chain(other).min().map(Vec::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sorter_of(numbers: &[u32], most_bytes: usize) -> Sorter<u32> {
        let mut sorter = Sorter {
            most_bytes,
            ..Sorter::default()
        };
        for number in numbers {
            sorter.push(&(number / 10).to_be_bytes(), number).unwrap();
        }
        sorter
    }

    #[test]
    fn it_sorts_stably_in_memory_and_through_its_file() {
        let numbers: Vec<_> = (0..5000).map(|index| index * 7919 % 5003).collect();
        let mut expected = numbers.clone();
        expected.sort_by_key(|number| number / 10);
        for most_bytes in [1, 1000, HELD_BYTES] {
            let mut sorted = sorter_of(&numbers, most_bytes).finish().unwrap();
            let given: Vec<_> = std::iter::from_fn(|| sorted.pop().unwrap()).collect();
            assert_eq!(given, expected);
        }
    }

    #[test]
    fn a_stream_in_order_is_one_run() {
        let sorter = sorter_of(&Vec::from_iter(0..5000), 1000);
        assert_eq!(sorter.spool.as_ref().unwrap().runs.len(), 1);
        let mut sorted = sorter.finish().unwrap();
        assert_eq!(
            sorted.take(&7_u32.to_be_bytes()).unwrap(),
            Vec::from_iter(70..80)
        );
        assert_eq!(sorted.key(), Some(&8_u32.to_be_bytes()[..]));
    }
}
