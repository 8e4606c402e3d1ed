//! What a line means, given the rest of its list: whether it is prose, which names it may have, and
//! whether another line makes up for it.

use std::{
    collections::{HashMap, HashSet},
    ffi::OsString,
    hash::{BuildHasher, RandomState},
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::{Path, PathBuf},
};

use hashlane_files::in_bucket;
use hashlane_hashes::Algorithm;
use hashlane_storage::is_standard_stream;

use super::{
    bag::Bag,
    claim::{Certainty, Claim, Reading},
    item::{Cause, Item, Note, Unchecked},
    line::Line,
    lines::Origin,
    list_name, prose,
    reader::ListOptions,
    spellings::{Habits, Name, Respelling},
};
use crate::{
    dialect::{Dialect, untagged_as},
    unicode::composed,
};

/// An item whose meaning the rest of its stretch may change.
pub(super) enum Unsettled {
    /// With its line's number.
    Reading(u64, Reading),
    Note(Note),
}

/// What the reader knows at the end of a stretch.
pub(super) struct Stretch {
    pub items: Vec<Unsettled>,
    pub origin: Origin,
    pub is_control_file: bool,
    pub is_last: bool,
    /// The number of a last line that breaks off.
    pub cut_line: Option<u64>,
}

/// What one list has shown so far.
pub(super) struct Meaning {
    path: PathBuf,
    /// What its names are relative to.
    folder: PathBuf,
    is_for_audit: bool,
    habits: Habits,
    /// That of its surest claim.
    pub certainty: Option<Certainty>,
    /// The algorithms of its name, and then those of its lines.
    suggested: Vec<Algorithm>,
    checked: CheckedNames,
    /// The checksums that a later line may still make up for, with their files' names.
    uncovered: Vec<(Unchecked, Vec<u8>)>,
    pub line_count: u64,
}

/// The names that lines check. Only their hashes are kept, since a list can have many millions.
#[derive(Default)]
struct CheckedNames {
    hasher: RandomState,
    names: HashSet<u64>,
    /// By the composed form of each name that is not ASCII, how many names have it.
    forms: HashMap<u64, u32>,
}

impl CheckedNames {
    fn hash(&self, name: &[u8]) -> u64 {
        self.hasher
            .hash_one(name.strip_prefix(b"./").unwrap_or(name))
    }

    fn insert(&mut self, name: &[u8]) {
        if self.names.insert(self.hash(name)) && !name.is_ascii() {
            *self.forms.entry(self.hash(&composed(name))).or_default() += 1;
        }
    }

    fn contains(&self, name: &[u8]) -> bool {
        self.names.contains(&self.hash(name))
    }

    fn has_one_form_of(&self, name: &[u8]) -> bool {
        !name.is_ascii() && self.forms.get(&self.hash(&composed(name))) == Some(&1)
    }
}

impl Meaning {
    pub fn new(path: PathBuf, bag: Option<Bag>, options: &ListOptions) -> Self {
        let folder = path.parent().filter(|_| options.is_relative_to_list);
        let dialect = Dialect::of(&options.algorithms);
        Self {
            folder: folder.unwrap_or(Path::new("")).into(),
            is_for_audit: options.is_for_audit,
            habits: Habits {
                dialect,
                bag,
                origin: Origin::default(),
                // To GNU's tools and shasum, all blanks belong to the name.
                may_pad: bag.is_some() || matches!(dialect, Dialect::Any),
                has_drive_letter: false,
                has_slash: false,
            },
            certainty: None,
            suggested: list_name::hints(&path),
            checked: CheckedNames::default(),
            uncovered: Vec::new(),
            line_count: 0,
            path,
        }
    }

    pub fn settle(&mut self, mut stretch: Stretch, items: &mut Vec<Item>) {
        drop_fields(&mut stretch);
        self.habits.origin = stretch.origin;
        let claim_count = self.observe(&stretch.items);
        let is_only_claim = stretch.is_last && self.line_count == 0 && claim_count == 1;
        for item in stretch.items {
            let (number, reading) = match item {
                Unsettled::Reading(number, reading) => (number, self.decide(reading)),
                Unsettled::Note(note) => {
                    items.push(Item::Note(note));
                    continue;
                }
            };
            items.extend(match reading {
                Decision::Comment => None,
                Decision::Prose if stretch.cut_line == Some(number) => {
                    self.unchecked(number, None, Cause::Damaged)
                }
                Decision::Prose => Some(Item::Note(Note::Prose(number))),
                Decision::Unchecked(name, cause) => self.unchecked(number, name, cause),
                Decision::Claim { claim, is_doubtful } => {
                    self.line_count += 1;
                    let mut line = self.line(number, claim, is_only_claim);
                    line.is_doubtful = is_doubtful;
                    Some(Item::Line(line))
                }
            });
        }
        if stretch.is_last {
            for (mut unchecked, name) in std::mem::take(&mut self.uncovered) {
                unchecked.is_covered = self.covers(&name);
                items.push(Item::Note(Note::Unchecked(unchecked)));
            }
        }
    }

    /// Learns from a stretch's claims, and counts them.
    fn observe(&mut self, items: &[Unsettled]) -> usize {
        let claims = items.iter().filter_map(|item| match item {
            Unsettled::Reading(_, Reading::Claim(claim)) => Some(claim),
            _ => None,
        });
        let surest = claims.clone().map(|claim| claim.certainty).max();
        self.certainty = self.certainty.max(surest);
        let mut are_all_padded = true;
        for claim in claims.clone() {
            let is_sure = !self.is_among_surer(claim) || self.counts_among_surer(claim);
            if let Some(name) = claim.name.as_deref().filter(|_| is_sure) {
                are_all_padded &= name.trim_ascii() != name;
                self.habits.observe(name);
                self.checked
                    .insert(&self.habits.written(name, claim.may_end_in_return));
            }
        }
        // Otherwise a file whose name has lost a blank would pass for being in its place.
        self.habits.may_pad &= are_all_padded || !self.is_for_audit;
        claims.count()
    }

    fn is_among_surer(&self, claim: &Claim) -> bool {
        Some(claim.certainty) < self.certainty
    }

    /// A list that GNU's tools or shasum can read is read as they read it.
    fn counts_among_surer(&self, claim: &Claim) -> bool {
        self.reads_any_layout() && claim.certainty > Certainty::Sfv && !prose::may_be(claim)
    }

    fn reads_any_layout(&self) -> bool {
        matches!(self.habits.dialect, Dialect::Any)
    }

    fn decide(&self, reading: Reading) -> Decision {
        let is_sfv = self.certainty == Some(Certainty::Sfv);
        match reading {
            Reading::Claim(claim) => self.decide_claim(claim),
            Reading::Unchecked(name, cause) => Decision::Unchecked(name, cause),
            Reading::DamagedSfv if is_sfv => Decision::Unchecked(None, Cause::Damaged),
            Reading::Commented(claim) => match claim.name.as_deref() {
                Some([b'#' | b';', b' ' | b'\t', ..] | b"#" | b";") | None => Decision::Comment,
                _ if Some(claim.certainty) != self.certainty => Decision::Comment,
                // It may be a line that somebody has struck out, though not with `#` in SFV.
                Some(name) => Decision::Claim {
                    is_doubtful: !is_sfv || name.starts_with(b";"),
                    claim,
                },
            },
            Reading::Semicolon if self.reads_any_layout() => Decision::Comment,
            Reading::Semicolon if self.certainty < Some(Certainty::Certain) => Decision::Comment,
            Reading::Field => Decision::Comment,
            Reading::Semicolon | Reading::DamagedSfv | Reading::Unknown => Decision::Prose,
        }
    }

    fn decide_claim(&self, claim: Claim) -> Decision {
        let mut is_doubtful = self.is_among_surer(&claim) && !self.counts_among_surer(&claim);
        let is_stray_sfv = is_doubtful && claim.certainty == Certainty::Sfv;
        let cause = match claim.name.as_deref() {
            _ if is_doubtful && !self.reads_any_layout() => Cause::Damaged,
            // Its eight digits may be a date, and a surer line checks the file.
            Some(name) if is_stray_sfv && self.covers(name) => Cause::Damaged,
            None if is_stray_sfv => Cause::Damaged,
            // Standard input cannot be both the list and a file in it.
            Some(b"-") if is_standard_stream(&self.path) => Cause::Nameless,
            None if list_name::subject(&self.path).is_none() => Cause::Nameless,
            _ => {
                is_doubtful &= !is_stray_sfv || prose::may_be(&claim);
                return Decision::Claim { claim, is_doubtful };
            }
        };
        match prose::may_be(&claim) {
            true => Decision::Prose,
            false => Decision::Unchecked(claim.name, cause),
        }
    }

    fn covers(&self, name: &[u8]) -> bool {
        let spellings = [false, true].map(|has_return| self.habits.written(name, has_return));
        spellings.iter().any(|name| self.checked.contains(name))
    }

    /// `None` if it has to wait for the end of the list.
    fn unchecked(&mut self, number: u64, name: Option<Vec<u8>>, cause: Cause) -> Option<Item> {
        let shown = |name: &Vec<u8>| {
            let mut spellings = self.habits.spellings(name, false);
            self.resolve(spellings.all.swap_remove(spellings.missing_name).0)
        };
        let subject = list_name::subject(&self.path);
        let is_of_subject = name.is_none() && matches!(cause, Cause::Algorithm { .. });
        let unchecked = Unchecked {
            number,
            path: name
                .as_ref()
                .map(shown)
                .or(subject.filter(|_| is_of_subject)),
            cause,
            is_covered: name.as_ref().is_some_and(|name| self.covers(name)),
        };
        match name.or(is_of_subject.then(Vec::new)) {
            Some(name) if !unchecked.is_covered => {
                self.uncovered.push((unchecked, name));
                None
            }
            _ => Some(Item::Note(Note::Unchecked(unchecked))),
        }
    }

    fn line(&mut self, number: u64, claim: Claim, is_only_claim: bool) -> Line {
        let mut line = Line {
            id: 0,
            number,
            names: Vec::new(),
            missing_name: 0,
            may_change_form: false,
            expectations: claim.expectations,
            likely: None,
            is_row: claim.trailing_digests > 1,
            size_bytes: claim.size_bytes,
            is_doubtful: false,
        };
        self.suggest_algorithm(&mut line);
        let Some(name) = claim.name else {
            // The empty name stands for the file after which the list is named.
            self.checked.insert(b"");
            line.names
                .extend(list_name::subject(&self.path).map(|path| Name {
                    path,
                    respelling: None,
                }));
            return line;
        };
        let spellings = self.habits.spellings(&name, claim.may_end_in_return);
        line.may_change_form = self.checked.has_one_form_of(&spellings.all[0].0);
        for (index, (spelling, respelling)) in spellings.all.into_iter().enumerate() {
            // A file that has a line of its own cannot stand in for another.
            if index > 0 && self.checked.contains(&spelling) {
                continue;
            }
            if index == spellings.missing_name {
                line.missing_name = line.names.len();
            }
            line.names.push(Name {
                path: self.resolve(spelling),
                respelling,
            });
        }
        if is_only_claim {
            line.names.extend(self.beside_list(&name));
        }
        line
    }

    fn suggest_algorithm(&mut self, line: &mut Line) {
        let expected = &line.expectations[0];
        let digits = expected.hex.len();
        match expected.algorithms[..] {
            [only] if !self.suggested.contains(&only) => self.suggested.push(only),
            _ => {
                let suggested = self.suggested.iter();
                line.suggest(suggested.filter_map(|&algorithm| untagged_as(algorithm, digits)));
            }
        }
    }

    /// A `FILE.sha256` often names its file by the path that it had where it was built.
    fn beside_list(&self, name: &[u8]) -> Option<Name> {
        let path = list_name::subject(&self.path)?;
        let file_name = name
            .rsplit(|byte| b"/\\".contains(byte))
            .next()?
            .trim_ascii();
        let is_allowed = self.reads_any_layout() || name.starts_with(b"/");
        (is_allowed && path.file_name()?.as_bytes() == file_name).then_some(Name {
            path,
            respelling: Some(Respelling::BesideList),
        })
    }

    fn resolve(&self, name: Vec<u8>) -> PathBuf {
        let path = PathBuf::from(OsString::from_vec(name));
        let is_as_it_is = self.folder.as_os_str().is_empty()
            || is_standard_stream(&path)
            || in_bucket(&path).is_some();
        match is_as_it_is {
            true => path,
            false => self.folder.join(path),
        }
    }
}

enum Decision {
    Claim { claim: Claim, is_doubtful: bool },
    Unchecked(Option<Vec<u8>>, Cause),
    Prose,
    Comment,
}

/// In a control file, a field that reads like a checksum or like prose is only a field.
fn drop_fields(stretch: &mut Stretch) {
    if !stretch.is_control_file {
        return;
    }
    let mut field_line = None;
    stretch.items.retain(|item| {
        let Unsettled::Reading(number, reading) = item else {
            return true;
        };
        if let Reading::Field = reading {
            field_line = Some(*number);
        }
        field_line != Some(*number)
    });
}
