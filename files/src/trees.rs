//! From a user's arguments to the files under them.

use std::{
    collections::{HashMap, VecDeque},
    ffi::{OsStr, OsString},
    io,
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::{Path, PathBuf},
};

use hashlane_storage::{
    BucketSettings, Entry, Error, Exclusions, Links, Listed, Listing, Names, Selection, Skipped,
    Source, output_file,
};
use sha2::{Digest, Sha256};

use crate::pipeline::Step;

/// Arguments that are files are gathered up to so many, so that they can share batches.
const RUN_STEPS: usize = 256;
/// For the names of the folders that a walk is in. A larger folder is read in several passes.
const SORTING_BYTES: usize = 64 << 20;

/// Files and folders that a user has named, and what to leave out below them.
#[derive(Clone, Default)]
pub struct Trees {
    /// They come in this order, and none is ever left out.
    pub arguments: Vec<PathBuf>,
    /// Whether a folder stands for the files under it. Otherwise it is an error of its own.
    pub descends: bool,
    /// The patterns of `--exclude`.
    pub exclude: Vec<String>,
    /// What becomes of symbolic links below the arguments.
    pub links: Links,
}

impl Trees {
    /// The patterns for what is below one argument. An absolute one holds only for an argument that
    /// it starts with.
    pub(crate) fn patterns_below(&self, argument: &Path) -> Vec<String> {
        let anchored = |pattern: &String| {
            if !pattern.starts_with('/') {
                return Some(pattern.clone());
            }
            let rest = Path::new(pattern).strip_prefix(argument).ok()?;
            Some(format!("./{}", rest.display()))
        };
        self.exclude.iter().filter_map(anchored).collect()
    }

    /// What is left out below one argument.
    pub fn exclusions_below(&self, argument: &Path) -> Result<Exclusions, String> {
        Exclusions::new(&self.patterns_below(argument))
    }

    /// Refuses a pattern that is malformed, or could never match.
    pub fn check(&self) -> Result<(), String> {
        for pattern in &self.exclude {
            let is_above = |argument: &&PathBuf| Path::new(pattern).starts_with(argument);
            match self.arguments.iter().find(is_above) {
                Some(argument) if pattern.starts_with('/') => self.exclusions_below(argument)?,
                _ => Exclusions::new(&[pattern])?,
            };
        }
        Ok(())
    }
}

/// What a walk finds besides files.
pub enum Aside {
    /// A folder whose names are unknown.
    Unlistable(PathBuf, io::Error),
    /// The file that standard output goes to. Its digest would be stale at once.
    Output(PathBuf),
    /// So many links that lead to no file, or out of the source.
    Links(u64),
    /// So many pipes, sockets and devices.
    SpecialFiles(u64),
}

/// One share of the names. With a count of 0 or 1, it is all of them.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Shard {
    /// From 0.
    pub index: u32,
    /// How many shares there are.
    pub count: u32,
}

impl Shard {
    /// The schema promises this formula, so that replicas of any two releases agree.
    pub fn has_name(self, name: &[u8]) -> bool {
        if self.count <= 1 {
            return true;
        }
        let start = *Sha256::digest(name).first_chunk().expect("it has 32 bytes");
        u64::from_be_bytes(start) % u64::from(self.count) == u64::from(self.index)
    }

    /// Every shard has an unlistable folder, since any may have had names in it.
    pub(crate) fn has(self, listed: &Listed, uncounted_len: usize) -> bool {
        matches!(listed, Listed::Unlistable(..)) || self.has_name(&listed.name()[uncounted_len..])
    }
}

/// `s3://BUCKET` and the key, unless a file really has this name.
pub fn in_bucket(path: &Path) -> Option<(String, &[u8])> {
    let rest = path.as_os_str().as_bytes().strip_prefix(b"s3://")?;
    if path.exists() {
        return None;
    }
    let mut parts = rest.splitn(2, |&byte| byte == b'/');
    let bucket = format!("s3://{}", String::from_utf8_lossy(parts.next()?));
    Some((bucket, parts.next().unwrap_or_default()))
}

/// Lists made by `find .` start each name with `./`, which a bucket would take literally. The whole
/// source has an empty name.
pub fn name_in_source(path: &Path) -> &[u8] {
    match path.as_os_str().as_bytes() {
        b"." => b"",
        name => name.strip_prefix(b"./").unwrap_or(name),
    }
}

/// What the names in a folder start with.
pub fn as_folder(name: &[u8]) -> Vec<u8> {
    match name {
        [] | [.., b'/'] => name.into(),
        _ => [name, b"/"].concat(),
    }
}

/// How a result names a file of a source. In a list, `-` alone would stand for standard input.
pub fn shown_in_source(name: Vec<u8>) -> PathBuf {
    match &name[..] {
        b"" => ".".into(),
        b"-" => "./-".into(),
        _ => OsString::from_vec(name).into(),
    }
}

/// Looks each path up where it points.
pub(crate) struct Locator {
    /// That of a path which names no bucket.
    source: Source,
    /// `None` in a source, where every name is taken literally.
    settings: Option<BucketSettings>,
    buckets: HashMap<String, Source>,
}

impl Locator {
    pub fn new(source: Source, settings: Option<BucketSettings>) -> Self {
        Self {
            source,
            settings,
            buckets: HashMap::new(),
        }
    }

    pub fn locate(&mut self, path: &Path) -> Result<Target, Error> {
        let Some(settings) = &self.settings else {
            return Ok(Target {
                source: self.source.clone(),
                name: name_in_source(path).into(),
                shown_start: Some(String::new()),
            });
        };
        let Some((address, key)) = in_bucket(path) else {
            return Ok(Target {
                source: self.source.clone(),
                name: path.as_os_str().as_bytes().into(),
                shown_start: None,
            });
        };
        if !self.buckets.contains_key(&address) {
            let unusable =
                |error: io::Error| Error::of_file(error.kind(), format!("{address}: {error}"));
            let bucket = Source::open(&address, settings).map_err(unusable)?;
            self.buckets.insert(address.clone(), bucket);
        }
        Ok(Target {
            source: self.buckets[&address].clone(),
            name: key.into(),
            shown_start: Some(address + "/"),
        })
    }
}

/// Where a path points.
pub(crate) struct Target {
    source: Source,
    /// Empty for the whole of a folder or a bucket that is a source.
    name: Vec<u8>,
    /// What results put before a name of this source: `s3://BUCKET/`, or nothing. `None` for a path
    /// of this machine.
    shown_start: Option<String>,
}

impl Target {
    fn is_on_machine(&self) -> bool {
        self.shown_start.is_none()
    }

    fn show(&self, name: &[u8]) -> PathBuf {
        match &self.shown_start {
            Some(start) => shown_in_source([start.as_bytes(), name].concat()),
            None => OsStr::from_bytes(name).into(),
        }
    }

    /// A file of this machine has the shard of its own name, once links are followed.
    pub fn is_in(&self, shard: Shard) -> bool {
        if shard.count <= 1 || !self.is_on_machine() {
            return shard.has_name(&self.name);
        }
        let path = self.show(&self.name);
        let real = path.canonicalize().unwrap_or(path);
        shard.has_name(real.file_name().unwrap_or_default().as_bytes())
    }

    pub fn into_entry(self) -> (Source, Entry) {
        let is_whole_source = self.name.is_empty() && !self.is_on_machine();
        let name = if is_whole_source {
            b".".into()
        } else {
            self.name
        };
        (self.source, Entry::named(name))
    }
}

/// A file that a walk has found.
pub(crate) struct Found {
    pub source: Source,
    pub entry: Entry,
    pub shown: PathBuf,
}

/// Gives what is under each argument in turn.
pub(crate) struct TreeWalk {
    /// With the selection of each that may be a folder.
    arguments: VecDeque<(Target, Option<Selection>)>,
    folder: Option<OpenFolder>,
    shard: Shard,
}

struct OpenFolder {
    target: Target,
    listing: Listing,
    prefix_len: usize,
    found_any: bool,
}

impl TreeWalk {
    pub fn new(trees: &Trees, mut locator: Locator, shard: Shard) -> Result<Self, Error> {
        let output = trees.descends.then(output_file).flatten();
        let exclusions_below = |path| trees.exclusions_below(path).map_err(Error::Unlistable);
        let has_absolute = trees.exclude.iter().any(|pattern| pattern.starts_with('/'));
        let common = exclusions_below(Path::new("."))?;
        let mut arguments = VecDeque::new();
        for path in &trees.arguments {
            let target = locator.locate(path)?;
            if !trees.descends || target.is_on_machine() && (target.name == b"-" || !path.is_dir())
            {
                arguments.push_back((target, None));
                continue;
            }
            let selection = Selection {
                prefix: as_folder(&target.name),
                start_after: Vec::new(),
                exclusions: if has_absolute {
                    exclusions_below(path)?
                } else {
                    common.clone()
                },
                links: trees.links,
                output: output.clone(),
                filter: None,
            };
            arguments.push_back((target, Some(selection)));
        }
        Ok(Self {
            arguments,
            folder: None,
            shard,
        })
    }

    /// `None` after the last.
    pub async fn next_run(&mut self) -> Result<Option<Vec<Step<Found, Aside>>>, Error> {
        let mut run = Vec::new();
        while run.len() < RUN_STEPS {
            let Some(mut folder) = self.folder.take() else {
                match self.arguments.pop_front() {
                    Some((target, Some(selection))) => {
                        self.folder = Some(OpenFolder::new(target, selection))
                    }
                    Some((target, None)) => run.extend(self.named(target)),
                    None => break,
                }
                continue;
            };
            match folder.listing.next().await? {
                Some(Names { listed: names, .. }) => {
                    folder.found_any |= !names.is_empty();
                    run.extend(
                        names
                            .into_iter()
                            .filter_map(|listed| folder.step_of(listed, self.shard)),
                    );
                    self.folder = Some(folder);
                }
                None if folder.found_any || folder.target.name.is_empty() => {}
                // It is an object, or a mistake. One shard says which.
                None => run.extend(self.named(folder.target)),
            }
        }
        Ok(Some(run).filter(|run| !run.is_empty()))
    }

    fn named(&self, target: Target) -> Option<Step<Found, Aside>> {
        target.is_in(self.shard).then(|| {
            let shown = target.show(&target.name);
            let (source, entry) = target.into_entry();
            Step::File(Found {
                source,
                entry,
                shown,
            })
        })
    }
}

impl OpenFolder {
    fn new(target: Target, selection: Selection) -> Self {
        Self {
            prefix_len: selection.prefix.len(),
            listing: target
                .source
                .list(selection, Box::new(|bytes| bytes <= SORTING_BYTES)),
            target,
            found_any: false,
        }
    }

    fn step_of(&self, listed: Listed, shard: Shard) -> Option<Step<Found, Aside>> {
        // On this machine, a name's shard does not depend on where its folder lies.
        let is_on_machine = self.target.is_on_machine();
        if !shard.has(&listed, if is_on_machine { self.prefix_len } else { 0 }) {
            return None;
        }
        let shown = self.target.show(listed.name());
        Some(Step::Note(match listed {
            Listed::File(entry) => {
                let source = self.target.source.clone();
                return Some(Step::File(Found {
                    source,
                    entry,
                    shown,
                }));
            }
            Listed::Unlistable(_, error) if is_on_machine => {
                Aside::Unlistable(shown.components().as_path().into(), error.into())
            }
            Listed::Unlistable(_, error) => Aside::Unlistable(shown, error.into()),
            Listed::Skipped(_, Skipped::Link) => Aside::Links(1),
            Listed::Skipped(_, Skipped::Special) => Aside::SpecialFiles(1),
            Listed::Skipped(_, Skipped::Output) => Aside::Output(shown),
            Listed::Skipped(_, Skipped::Unwanted) => return None,
        }))
    }
}
