//! Reads lists in stretches. What a line means can depend on later ones, and memory is bounded.

use std::{
    collections::{HashSet, VecDeque},
    ffi::OsString,
    io,
    os::unix::ffi::OsStringExt,
    path::{Path, PathBuf},
};

use hashlane_files::in_bucket;
use hashlane_hashes::Algorithm;
use hashlane_storage::is_standard_stream;

use super::{
    claim::{Certainty, Claim, Reading},
    item::{Expectation, Item, Line, Note, Skipped},
    layouts::Layouts,
    lines::{Lines, TextLine},
    list_name,
    rules::Rules,
    signed::{Flaw, Role, Wrapper},
    spellings::{self, Writer},
    value::Value,
};
use crate::dialect::Dialect;

/// The most that is read before any of it is checked.
const STRETCH_LINES: usize = 100_000;
const STRETCH_BYTES: usize = 32 << 20;

/// How to read [`Lists`].
#[derive(Clone)]
pub struct ListOptions {
    /// Those that the user named, if any.
    pub algorithms: Vec<Algorithm>,
    /// The families that the backend lacks, whose digests do not count.
    pub lacking_families: Vec<&'static str>,
    /// Whether names are relative to their list's folder, and not to the current one.
    pub is_relative_to_list: bool,
}

impl ListOptions {
    /// For a digest that the user gave. `None` if it is of no algorithm that counts.
    pub fn expectation(&self, digest: &str) -> Option<Expectation> {
        let Value { algorithm, hex } = Value::parse(digest.trim().as_bytes())?;
        let algorithms = self.rules(Vec::new()).candidates(algorithm, hex.len());
        (!algorithms.is_empty()).then_some(Expectation { algorithms, hex })
    }

    fn rules(&self, hinted: Vec<Algorithm>) -> Rules {
        Rules {
            dialect: Dialect::of(&self.algorithms),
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
                    Ok(Progress::Paused) => return Some(items),
                    ended => ended.map(drop),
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

enum Progress {
    Paused,
    Ended,
}

struct List {
    path: PathBuf,
    /// What its names are relative to.
    folder: PathBuf,
    lines: Lines,
    rules: Rules,
    writer: Writer,
    wrapper: Wrapper,
    layouts: Layouts,
    /// That of the surest claim in its stretches so far.
    certainty: Option<Certainty>,
    /// Whether there is reason to think that its lines end in a bare LF.
    may_lack_crlf: bool,
}

/// An item whose meaning the rest of its stretch may change.
enum Unsettled {
    /// With its line's number.
    Reading(u64, Reading),
    Note(Note),
}

impl List {
    fn open(path: PathBuf, settings: &ListOptions) -> io::Result<Self> {
        let rules = settings.rules(list_name::hints(&path));
        let folder = path.parent().filter(|_| settings.is_relative_to_list);
        Ok(Self {
            folder: folder.unwrap_or(Path::new("")).into(),
            lines: Lines::open(&path)?,
            writer: match rules.dialect {
                _ if list_name::is_bagit_manifest(&path) => Writer::BagIt,
                Dialect::Any => Writer::Unknown,
                _ => Writer::Exact,
            },
            may_lack_crlf: matches!(rules.dialect, Dialect::Shasum(_)),
            path,
            rules,
            wrapper: Wrapper::default(),
            layouts: Layouts::default(),
            certainty: None,
        })
    }

    fn read_stretch(&mut self, items: &mut Vec<Item>, room: &mut Room) -> io::Result<Progress> {
        let mut unsettled = Vec::new();
        let progress = loop {
            if room.lines == 0 || room.bytes == 0 || !unsettled.is_empty() && !self.lines.is_ready()
            {
                break Ok(Progress::Paused);
            }
            match self.lines.next() {
                Ok(Some(line)) => {
                    room.lines -= 1;
                    room.bytes = room.bytes.saturating_sub(line.text.len());
                    self.read_line(&line, &mut unsettled);
                }
                end => {
                    self.finish_claim(&mut unsettled);
                    let flaw = self.wrapper.at_end().map(Note::Flawed);
                    unsettled.extend(flaw.map(Unsettled::Note));
                    break end.map(|_| Progress::Ended);
                }
            }
        };
        self.settle(unsettled, items);
        progress
    }

    fn read_line(&mut self, line: &TextLine, unsettled: &mut Vec<Unsettled>) {
        self.may_lack_crlf |= !line.had_return;
        let note = match self.wrapper.read(&line.text) {
            Role::Text(text) => {
                let may_end_in_return = line.had_return && self.wrapper == Wrapper::Absent;
                let folder = &self.folder;
                let may_lack_crlf = self.may_lack_crlf;
                let is_gnu = matches!(self.rules.dialect, Dialect::Gnu(_));
                return self.layouts.read(
                    &self.rules,
                    line.number,
                    text,
                    &mut |number, mut reading| {
                        if let Reading::Claim(claim) = &mut reading
                            && let Some(name) = claim.name.as_mut().filter(|_| claim.name_is_last)
                            && may_end_in_return
                            && !is_gnu
                        {
                            restore_return(name, folder, may_lack_crlf);
                        }
                        unsettled.push(Unsettled::Reading(number, reading));
                    },
                );
            }
            Role::Armor => return,
            Role::Unsigned => Note::Unsigned(line.number),
            Role::Flaw(flaw) => Note::Flawed(flaw),
            Role::Start => {
                self.mark_unsigned(unsettled);
                Note::Signed
            }
        };
        self.finish_claim(unsettled);
        unsettled.push(Unsettled::Note(note));
    }

    fn finish_claim(&mut self, unsettled: &mut Vec<Unsettled>) {
        let on_reading = &mut |number, reading| unsettled.push(Unsettled::Reading(number, reading));
        self.layouts.finish(&self.rules, on_reading);
    }

    /// Nothing before a wrapper counts, or has a say in how the signed lines are read.
    fn mark_unsigned(&mut self, unsettled: &mut Vec<Unsettled>) {
        self.finish_claim(unsettled);
        self.layouts = Layouts::default();
        for item in unsettled.iter_mut() {
            if let Unsettled::Reading(number, _) = *item {
                *item = Unsettled::Note(Note::Unsigned(number));
            }
        }
        unsettled.extend(
            self.certainty
                .map(|_| Unsettled::Note(Note::Flawed(Flaw::Late))),
        );
    }

    fn settle(&mut self, unsettled: Vec<Unsettled>, items: &mut Vec<Item>) {
        let readings = || {
            unsettled.iter().filter_map(|item| match item {
                Unsettled::Reading(_, reading) => Some(reading),
                Unsettled::Note(_) => None,
            })
        };
        let claims = || {
            readings().filter_map(|reading| match reading {
                Reading::Claim(claim) => Some(claim),
                _ => None,
            })
        };
        self.certainty = self
            .certainty
            .max(claims().map(|claim| claim.certainty).max());
        let has_skipped = readings().any(|reading| matches!(reading, Reading::Skipped { .. }));
        let claimed: HashSet<_> = claims()
            .filter(|_| has_skipped)
            .map(|claim| claim.name.clone().unwrap_or_default())
            .collect();

        let is_any = matches!(self.rules.dialect, Dialect::Any);
        items.extend(unsettled.into_iter().filter_map(|item| {
            Some(Item::Note(match item {
                Unsettled::Note(note) => note,
                Unsettled::Reading(number, Reading::Claim(claim)) => match self.line(number, claim)
                {
                    Some(line) => return Some(Item::Line(line)),
                    None => Note::Improper(number),
                },
                Unsettled::Reading(
                    number,
                    Reading::Skipped {
                        name,
                        algorithm,
                        is_tagged,
                    },
                ) => Note::Skipped(Skipped {
                    number,
                    is_improper: is_tagged || !claimed.contains(&name),
                    path: resolve(&self.folder, name),
                    algorithm,
                }),
                Unsettled::Reading(number, Reading::Commented(claim)) => {
                    let line = self
                        .line(number, claim)
                        .filter(|_| self.certainty == Some(Certainty::Sfv))?;
                    let is_file = line.paths[0].exists();
                    return is_file.then_some(Item::Line(line));
                }
                Unsettled::Reading(_, Reading::Semicolon)
                    if is_any || self.certainty < Some(Certainty::Certain) =>
                {
                    return None;
                }
                Unsettled::Reading(number, _) => Note::Improper(number),
            }))
        }));
    }

    fn line(&self, number: u64, claim: Claim) -> Option<Line> {
        let is_doubtful = Some(claim.certainty) < self.certainty;
        let paths = match claim.name {
            // A list that GNU's tools or shasum can read is read as they read it.
            _ if is_doubtful && !matches!(self.rules.dialect, Dialect::Any) => return None,
            _ if is_doubtful && claim.certainty == Certainty::Sfv => return None,
            // Standard input cannot be both the list and a file in it.
            Some(name) if name == b"-" && is_standard_stream(&self.path) => return None,
            Some(name) => spellings::of(name, self.writer)
                .into_iter()
                .map(|name| resolve(&self.folder, name))
                .collect(),
            None => vec![list_name::subject(&self.path)?],
        };
        Some(Line {
            number,
            paths,
            expectations: claim.expectations,
            is_row: claim.is_row,
            size_bytes: claim.size_bytes,
            is_doubtful,
        })
    }
}

fn resolve(folder: &Path, name: Vec<u8>) -> PathBuf {
    let path = PathBuf::from(OsString::from_vec(name));
    match folder.as_os_str().is_empty() || is_standard_stream(&path) || in_bucket(&path).is_some() {
        true => path,
        false => folder.join(path),
    }
}

/// shasum does not escape a CR, so one at the end may be the name's, as in macOS's "Icon\r".
fn restore_return(name: &mut Vec<u8>, folder: &Path, may_lack_crlf: bool) {
    let exists = |name: &[u8]| resolve(folder, name.into()).exists();
    let longer = [name, &b"\r"[..]].concat();
    if exists(&longer) && (may_lack_crlf || !exists(name)) {
        *name = longer;
    }
}
