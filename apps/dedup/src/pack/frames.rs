//! A pack's plain frames, as a store.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    thread,
};

use bytes::Bytes;
use hashlane_storage::Presence;
use parking_lot::Mutex;

use super::{feed::Feed, format::ChunkNumber, open::Contents, plan::Plan};
use crate::{ChunkFlaw, Entry, Error, ReadStore, id::ChunkForm, store::Held};

pub struct Frames {
    contents: Arc<Contents>,
    expected: Mutex<Expected>,
}

#[derive(Default)]
struct Expected {
    feed: Feed,
    to_keep: HashSet<ChunkNumber>,
    kept: HashMap<ChunkNumber, Bytes>,
}

impl Frames {
    pub fn new(contents: Arc<Contents>) -> Self {
        Self {
            contents,
            expected: Mutex::default(),
        }
    }

    pub fn expect(&self, plan: &Plan, to_keep: HashSet<ChunkNumber>) {
        let Contents { table, body, .. } = &*self.contents;
        *self.expected.lock() = Expected {
            feed: Feed::new(body, &plan.frame_spans(table)),
            to_keep,
            kept: HashMap::new(),
        };
    }

    fn read(&self, mut numbers: Vec<ChunkNumber>) -> Result<HashMap<ChunkNumber, Bytes>, Error> {
        numbers.sort_unstable();
        let span_of = |number: ChunkNumber| &self.contents.table.frames[number as usize];
        let mut expected = self.expected.lock();
        let mut frames = HashMap::new();
        for &number in &numbers {
            let frame = match expected.kept.get(&number) {
                Some(kept) => Some(kept.clone()),
                None => self.contents.take(&mut expected.feed, span_of(number))?,
            };
            frames.extend(frame.map(|frame| (number, frame)));
        }

        // A seed or a delta has failed to give what it promised.
        numbers.retain(|number| !frames.contains_key(number));
        let spans: Vec<_> = numbers
            .iter()
            .map(|&number| span_of(number).clone())
            .collect();
        let mut feed = Feed::new(&self.contents.body, &spans);
        for (number, span) in numbers.into_iter().zip(&spans) {
            frames.extend(
                self.contents
                    .take(&mut feed, span)?
                    .map(|frame| (number, frame)),
            );
        }

        for (number, frame) in &frames {
            if expected.to_keep.remove(number) {
                expected.kept.insert(*number, frame.clone());
            }
        }
        Ok(frames)
    }
}

impl ReadStore for Frames {
    fn get(&self, entries: &[Entry]) -> Result<Vec<Result<Held, ChunkFlaw>>, Error> {
        let frames = self.read(self.contents.numbers_of(entries))?;
        let held = |entry| {
            let frame = self
                .contents
                .number_of(entry)
                .and_then(|number| frames.get(&number));
            Ok(Held {
                form: ChunkForm::Compressed,
                data: frame.ok_or(ChunkFlaw::Missing)?.clone(),
            })
        };
        Ok(entries.iter().map(held).collect())
    }

    fn look(&self, entries: &[Entry]) -> Result<Vec<Presence>, Error> {
        let presence = |entry| match self.contents.number_of(entry) {
            Some(_) => Presence::Unsized,
            None => Presence::Missing,
        };
        Ok(entries.iter().map(presence).collect())
    }

    fn concurrency(&self) -> usize {
        thread::available_parallelism().map_or(1, usize::from)
    }

    fn is_local(&self) -> bool {
        self.contents.body.source.is_local()
    }
}
