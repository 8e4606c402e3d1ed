//! Compares all the files of some folders with all the lines of some lists.

use std::{
    collections::HashMap,
    env,
    ffi::{OsStr, OsString},
    io,
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::{Path, PathBuf},
};

use hashlane_files::{Trees, in_bucket, name_in_source};
use hashlane_hashes::Algorithm;
use hashlane_storage::Exclusions;
use hashlane_types::ObjectDigests;

use crate::list::{Line, Match};

/// Enough to tell what a list's names are relative to.
const SAMPLE_NAMES: usize = 100;

/// What an audit says of one file.
pub enum Finding {
    /// It is as listed.
    Matched(Match),
    /// It is listed with other contents.
    Changed,
    /// It has the contents of this file, which is gone.
    Moved(PathBuf),
    /// It is not listed, and has not moved.
    New,
    /// It is listed and gone, and its contents are under no new name.
    Missing,
    /// It could not be read, or its folder could not be listed, for this reason.
    Unreadable(String),
    /// There is no such file, and its line may be prose.
    Improper,
}

/// The folders of an audit, and what makes two names those of one file.
#[derive(Clone)]
pub struct Folders {
    /// The current folder. `None` in a source, whose names are no paths of this machine.
    here: Option<PathBuf>,
    roots: Vec<Root>,
}

/// One audited folder.
#[derive(Clone)]
struct Root {
    /// As the user named it.
    shown: PathBuf,
    /// On this machine, its path without links. Otherwise its name.
    key: OsString,
    is_local: bool,
    exclusions: Exclusions,
}

impl Root {
    /// The rest of a key that lies in this folder.
    fn below<'a>(&self, key: &'a OsStr) -> Option<&'a [u8]> {
        below(self.key.as_bytes(), key.as_bytes())
    }
}

/// By bytes, since a key of a bucket may start with a slash or have two in a row.
fn below<'a>(folder: &[u8], name: &'a [u8]) -> Option<&'a [u8]> {
    match name.strip_prefix(folder)? {
        rest if rest.is_empty() || folder.is_empty() || folder.ends_with(b"/") => Some(rest),
        rest => rest.strip_prefix(b"/"),
    }
}

impl Folders {
    /// The patterns must have passed their check. Fails if a local folder does not exist, and says which.
    pub fn new(trees: &Trees, is_source: bool) -> Result<Self, (PathBuf, io::Error)> {
        let here = (!is_source).then(env::current_dir).transpose();
        let here = here.map_err(|error| (".".into(), error))?;
        let mut roots = Vec::new();
        for shown in &trees.arguments {
            let is_local = !is_source && in_bucket(shown).is_none();
            let key = match is_local {
                true => shown
                    .canonicalize()
                    .map_err(|error| (shown.clone(), error))?
                    .into(),
                false => OsStr::from_bytes(name_in_source(shown)).into(),
            };
            roots.push(Root {
                shown: shown.clone(),
                key,
                is_local,
                exclusions: trees.exclusions_below(shown).expect("they were checked"),
            });
        }
        Ok(Self { here, roots })
    }

    /// Whether the name is a path of this machine.
    pub fn is_local(&self, path: &Path) -> bool {
        self.here.is_some() && in_bucket(path).is_none()
    }

    /// Equal for the names of one file.
    pub fn key(&self, path: &Path) -> OsString {
        let Some(here) = self.here.as_ref().filter(|_| self.is_local(path)) else {
            return OsStr::from_bytes(name_in_source(path)).into();
        };
        let path = here.join(path);
        let mut local_roots = self.roots.iter().filter(|root| root.is_local);
        let real = local_roots.clone().find_map(|root| {
            Some(Path::new(&root.key).join(path.strip_prefix(here.join(&root.shown)).ok()?))
        });
        let without_links = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
        let real = real.or_else(
            || match local_roots.any(|root| path.starts_with(&root.key)) {
                true => None,
                false => without_links(),
            },
        );
        real.as_ref()
            .unwrap_or(&path)
            .components()
            .collect::<PathBuf>()
            .into()
    }

    /// Whether the path lies in one of them.
    pub fn hold(&self, path: &Path) -> bool {
        let key = self.key(path);
        self.roots.iter().any(|root| root.below(&key).is_some())
    }

    /// Whether each folder that holds the path leaves it out.
    fn exclude(&self, path: &Path) -> bool {
        let key = self.key(path);
        let each = self
            .roots
            .iter()
            .filter_map(|root| Some(root.exclusions.cover(root.below(&key)?)));
        each.reduce(|first, second| first && second)
            .unwrap_or(false)
    }

    /// Makes the lines' names relative to the only folder, if they fit better so than as they are.
    pub fn place_inside(&self, lines: &mut [Line]) {
        let [root] = &self.roots[..] else {
            return;
        };
        let inside = |path: &Path| -> PathBuf {
            if root.is_local || in_bucket(path).is_some() {
                return root.shown.join(path.strip_prefix(".").unwrap_or(path));
            }
            let folder = root.key.as_bytes();
            let slash: &[u8] = if matches!(folder, [] | [.., b'/']) {
                b""
            } else {
                b"/"
            };
            OsString::from_vec([folder, slash, name_in_source(path)].concat()).into()
        };
        let names = || lines.iter().flat_map(|line| &line.paths);
        let sample = || names().step_by(lines.len().div_ceil(SAMPLE_NAMES).max(1));
        let as_they_are = || {
            sample()
                .filter(|path| self.hold(path) && path.exists())
                .count()
        };
        let joined = || sample().filter(|path| inside(path).exists()).count();
        if !names().any(|path| self.hold(path)) || root.is_local && joined() > as_they_are() {
            for path in lines.iter_mut().flat_map(|line| &mut line.paths) {
                *path = inside(path);
            }
        }
    }
}

/// Takes each file's digests, in any order.
pub struct Audit {
    folders: Folders,
    /// All that any line could need. Every file gets them all, since any may have moved.
    algorithms: Vec<Algorithm>,
    listed: Vec<ListedFile>,
    by_key: HashMap<OsString, usize>,
    unlisted: Vec<(PathBuf, ObjectDigests)>,
    /// The keys of the folders that could not be listed, and why.
    unlistable: Vec<(OsString, String)>,
}

/// One file's lines.
struct ListedFile {
    lines: Vec<Line>,
    is_found: bool,
}

impl ListedFile {
    fn path(&self) -> &PathBuf {
        &self.lines[0].paths[0]
    }

    fn compare(&self, algorithms: &[Algorithm], sums: &ObjectDigests) -> Option<Match> {
        let each = self.lines.iter().map(|line| line.compare(algorithms, sums));
        Match::soundest(each.collect::<Option<_>>()?)
    }
}

impl Audit {
    /// The lines for excluded files do not count.
    pub fn new(folders: Folders, mut lines: Vec<Line>, has_exclusions: bool) -> Self {
        lines
            .retain(|line| !has_exclusions || !line.paths.iter().any(|path| folders.exclude(path)));
        let mut algorithms = Vec::new();
        let mut listed = Vec::new();
        let mut by_key = HashMap::new();
        for line in lines {
            for algorithm in line.algorithms() {
                if !algorithms.contains(&algorithm) {
                    algorithms.push(algorithm);
                }
            }
            let index = *by_key
                .entry(folders.key(&line.paths[0]))
                .or_insert(listed.len());
            if index == listed.len() {
                listed.push(ListedFile {
                    lines: Vec::new(),
                    is_found: false,
                });
            }
            listed[index].lines.push(line);
        }
        for (index, file) in listed.iter().enumerate() {
            for spelling in &file.lines[0].paths[1..] {
                by_key.entry(folders.key(spelling)).or_insert(index);
            }
        }
        Self {
            folders,
            algorithms,
            listed,
            by_key,
            unlisted: Vec::new(),
            unlistable: Vec::new(),
        }
    }

    /// What each file must be hashed with.
    pub fn algorithms(&self) -> &[Algorithm] {
        &self.algorithms
    }

    /// The names of the listed files that have not turned up.
    pub fn unseen(&self) -> impl Iterator<Item = &[PathBuf]> {
        self.listed
            .iter()
            .filter(|file| !file.is_found)
            .map(|file| &file.lines[0].paths[..])
    }

    /// For a file that could not be read, which is not missing.
    pub fn pass_over(&mut self, path: &Path) {
        self.find(path);
    }

    /// For a folder that could not be listed. The files below it are not missing either.
    pub fn pass_over_folder(&mut self, path: &Path, cause: String) {
        self.unlistable.push((self.folders.key(path), cause));
    }

    /// `None` if the finding has to wait for the end.
    pub fn file(&mut self, path: &Path, sums: ObjectDigests) -> Option<Finding> {
        let Some(index) = self.find(path) else {
            self.unlisted.push((path.into(), sums));
            return None;
        };
        let found = self.listed[index].compare(&self.algorithms, &sums);
        Some(found.map_or(Finding::Changed, Finding::Matched))
    }

    fn find(&mut self, path: &Path) -> Option<usize> {
        let index = *self.by_key.get(&self.folders.key(path))?;
        self.listed[index].is_found = true;
        Some(index)
    }

    /// The files of unlistable folders, the moved and new ones, and then the missing ones.
    pub fn finish(&mut self) -> Vec<(PathBuf, Finding)> {
        let mut findings = Vec::new();
        for file in self.listed.iter_mut().filter(|file| !file.is_found) {
            let key = self.folders.key(file.path());
            let mut unlistable = self.unlistable.iter();
            if let Some((_, cause)) =
                unlistable.find(|(folder, _)| below(folder.as_bytes(), key.as_bytes()).is_some())
            {
                file.is_found = true;
                findings.push((file.path().clone(), Finding::Unreadable(cause.clone())));
            }
        }
        let mut gone: Vec<_> = self
            .listed
            .iter()
            .filter(|file| !file.is_found)
            .map(Some)
            .collect();
        // Backwards, so that files of the same contents pair off in their order.
        let mut by_digest = HashMap::<_, Vec<_>>::new();
        for (index, file) in gone.iter().enumerate().rev() {
            let digest = file.map_or("", |file| &file.lines[0].expectations[0].hex);
            by_digest.entry(digest.to_string()).or_default().push(index);
        }
        for (path, sums) in self.unlisted.drain(..) {
            let origin = sums.digests.iter().find_map(|digest| {
                let alike = by_digest.get_mut(&hex::encode(&digest[..]))?;
                let fits = |&index: &usize| {
                    gone[index].is_some_and(|file| file.compare(&self.algorithms, &sums).is_some())
                };
                let index = alike.remove(alike.iter().rposition(fits)?);
                gone[index].take()
            });
            findings.push((
                path,
                origin.map_or(Finding::New, |file| Finding::Moved(file.path().clone())),
            ));
        }
        findings.extend(gone.into_iter().flatten().map(|file| {
            let is_doubtful = file.lines.iter().all(|line| line.is_doubtful);
            (
                file.path().clone(),
                if is_doubtful {
                    Finding::Improper
                } else {
                    Finding::Missing
                },
            )
        }));
        findings
    }
}
