//! Reads lists in stretches. What a line means can depend on later ones, and memory is bounded.

use std::{collections::VecDeque, io, path::PathBuf};

use hashlane_hashes::Algorithm;
use hashlane_storage::is_standard_stream;

use super::{
    bag::Bag,
    claim::Reading,
    item::{Cause, Item, Note},
    layouts::{Layouts, is_cut_short},
    line::Expectation,
    lines::{Lines, TextLine},
    list_name,
    meaning::{Meaning, Stretch, Unsettled},
    prose,
    rules::Rules,
    signed::{Flaw, Role, Wrapper},
    value::Value,
};
use crate::dialect::Dialect;

/// The most that is read before any of it is checked.
const STRETCH_LINES: usize = 100_000;
const STRETCH_BYTES: usize = 32 << 20;

/// How to read [`Lists`].
#[derive(Clone, Default)]
pub struct ListOptions {
    /// Those that the user named, if any.
    pub algorithms: Vec<Algorithm>,
    /// The families that the backend lacks, whose digests do not count.
    pub lacking_families: Vec<&'static str>,
    /// Whether names are relative to their list's folder, and not to the current one.
    pub is_relative_to_list: bool,
    /// An audit forgives less, and reads no file before its lists have ended.
    pub is_for_audit: bool,
}

impl ListOptions {
    /// For a digest that the user gave. `None` if it is of no algorithm that counts.
    pub fn expectation(&self, digest: &str) -> Option<Expectation> {
        let value = Value::parse(digest.trim().as_bytes())?;
        let algorithms = self
            .rules(Vec::new())
            .candidates(value.algorithm, value.hex.len());
        (!algorithms.is_empty()).then(|| value.expectation(algorithms))
    }

    fn rules(&self, hinted: Vec<Algorithm>) -> Rules {
        Rules {
            dialect: Dialect::of(&self.algorithms),
            is_for_audit: self.is_for_audit,
            named: self.algorithms.clone(),
            lacking_families: self.lacking_families.clone(),
            hinted,
        }
    }
}

/// Gives the items of some lists, a stretch at a time. A stretch ends early where a pipe falls silent.
pub struct Lists {
    settings: ListOptions,
    unopened: VecDeque<PathBuf>,
    list: Option<List>,
}

impl Lists {
    /// Opens nothing yet.
    pub fn new(paths: Vec<PathBuf>, settings: ListOptions) -> Self {
        Self {
            settings,
            unopened: paths.into(),
            list: None,
        }
    }
}

impl Iterator for Lists {
    type Item = Vec<Item>;

    fn next(&mut self) -> Option<Vec<Item>> {
        let mut items = Vec::new();
        let mut room = Room {
            lines: STRETCH_LINES,
            bytes: STRETCH_BYTES,
        };
        // Opening a FIFO waits for its writer, who may wait for the lists before it.
        let may_wait = |path: &PathBuf| is_standard_stream(path) || !path.is_file();
        loop {
            let ended = match &mut self.list {
                Some(list) => match list.read_stretch(&mut items, &mut room) {
                    Some(ended) => ended,
                    None => return Some(items),
                },
                None if !items.is_empty() && self.unopened.front().is_none_or(may_wait) => {
                    return Some(items);
                }
                None => {
                    let path = self.unopened.pop_front()?;
                    items.push(Item::Note(Note::Begin(path.clone())));
                    match List::open(path, &self.settings) {
                        Ok(list) => {
                            self.list = Some(list);
                            continue;
                        }
                        Err(error) => Err(error),
                    }
                }
            };
            self.list = None;
            items.push(Item::Note(Note::End(ended)));
        }
    }
}

/// What a stretch can still take.
struct Room {
    lines: usize,
    bytes: usize,
}

struct List {
    lines: Lines,
    rules: Rules,
    wrapper: Wrapper,
    layouts: Layouts,
    meaning: Meaning,
    line_before: Vec<u8>,
}

impl List {
    fn open(path: PathBuf, options: &ListOptions) -> io::Result<Self> {
        Ok(Self {
            lines: Lines::open(&path)?,
            rules: options.rules(list_name::hints(&path)),
            wrapper: Wrapper::default(),
            layouts: Layouts::default(),
            line_before: Vec::new(),
            meaning: Meaning::new(path.clone(), Bag::of(&path)?, options),
        })
    }

    /// Returns what `Note::End` has, or `None` if the list goes on.
    fn read_stretch(&mut self, items: &mut Vec<Item>, room: &mut Room) -> Option<io::Result<u64>> {
        let mut unsettled = Vec::new();
        let mut cut_line = None;
        let ended = loop {
            let is_full = room.lines == 0 || room.bytes == 0;
            let is_awaited = !self.rules.is_for_audit && !unsettled.is_empty();
            if is_full || is_awaited && !self.lines.is_ready() {
                break None;
            }
            match self.lines.next() {
                Ok(Some(line)) => {
                    room.lines = room.lines.saturating_sub(1);
                    room.bytes = room.bytes.saturating_sub(line.text.len());
                    self.read_line(&line, &mut unsettled);
                    // Plain text that is appended to UTF-16 reads as one line of strange letters.
                    let may_be_appended = self.lines.origin.is_utf16 && !line.text.is_ascii();
                    if !line.had_ending
                        && (may_be_appended || is_cut_short(&line.text, &self.line_before))
                    {
                        cut_line = Some(line.number);
                    }
                    self.line_before = line.text;
                }
                end => {
                    self.finish_claim(&mut unsettled);
                    let flaw = self.wrapper.at_end().map(Note::Flawed);
                    unsettled.extend(flaw.map(Unsettled::Note));
                    break Some(end);
                }
            }
        };
        let stretch = Stretch {
            items: unsettled,
            origin: self.lines.origin,
            is_control_file: self.layouts.is_control_file(),
            is_last: ended.is_some(),
            cut_line,
        };
        self.meaning.settle(stretch, items);
        Some(ended?.map(|_| self.meaning.line_count))
    }

    fn read_line(&mut self, line: &TextLine, unsettled: &mut Vec<Unsettled>) {
        let item = match self.wrapper.read(&line.text) {
            Role::Text(text) => return self.read_text(line, text, unsettled),
            Role::Armor => return,
            Role::Unsigned => self.read_unsigned(line),
            Role::Flaw(flaw) => Unsettled::Note(Note::Flawed(flaw)),
            Role::Start => {
                self.mark_unsigned(unsettled);
                Unsettled::Note(Note::Signed)
            }
        };
        self.finish_claim(unsettled);
        unsettled.push(item);
    }

    fn read_text(&mut self, line: &TextLine, text: &[u8], unsettled: &mut Vec<Unsettled>) {
        // GNU's tools escape a name's CR, and a signature does not cover one.
        let may_end_in_return = line.had_return
            && self.wrapper == Wrapper::Absent
            && !matches!(self.rules.dialect, Dialect::Gnu(_));
        let mut on_reading = |number, mut reading| {
            if let Reading::Claim(claim) = &mut reading {
                claim.may_end_in_return = may_end_in_return && claim.name_is_last;
            }
            unsettled.push(Unsettled::Reading(number, reading));
        };
        self.layouts
            .read(&self.rules, line.number, text, &mut on_reading);
    }

    fn read_unsigned(&self, line: &TextLine) -> Unsettled {
        let mut last = Reading::Unknown;
        let mut keep = |_, reading| last = reading;
        let mut layouts = Layouts::default();
        layouts.read(&self.rules, line.number, &line.text, &mut keep);
        layouts.finish(&self.rules, &mut keep);
        unsigned(line.number, last)
    }

    fn finish_claim(&mut self, unsettled: &mut Vec<Unsettled>) {
        let on_reading = &mut |number, reading| unsettled.push(Unsettled::Reading(number, reading));
        self.layouts.finish(&self.rules, on_reading);
    }

    /// Nothing before a wrapper counts, or has a say in how the signed lines are read.
    fn mark_unsigned(&mut self, unsettled: &mut Vec<Unsettled>) {
        self.finish_claim(unsettled);
        self.layouts = Layouts::default();
        let marked = unsettled.drain(..).filter_map(|item| match item {
            Unsettled::Reading(_, Reading::Field) => None,
            Unsettled::Reading(number, reading) => Some(unsigned(number, reading)),
            note => Some(note),
        });
        *unsettled = marked.collect();
        if self.meaning.certainty.is_some() {
            unsettled.push(Unsettled::Note(Note::Flawed(Flaw::Late)));
        }
    }
}

/// What is left of a reading outside the signed part.
fn unsigned(number: u64, reading: Reading) -> Unsettled {
    let name = match reading {
        Reading::Claim(claim) if !prose::may_be(&claim) => claim.name,
        Reading::Unchecked(name, _) => name,
        _ => return Unsettled::Note(Note::Unsigned(number)),
    };
    Unsettled::Reading(number, Reading::Unchecked(name, Cause::Unsigned))
}
