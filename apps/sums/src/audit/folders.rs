//! The folders of an audit, and where a listed name lies in them.

use std::{
    env,
    ffi::{OsStr, OsString},
    io,
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::{Path, PathBuf},
};

use hashlane_files::{Trees, as_folder, in_bucket, name_in_source, shown_in_source};
use hashlane_storage::Exclusions;

use crate::list::{Line, Name, Respelling};

/// Enough to tell what a list's names are relative to.
const SAMPLE_NAMES: usize = 100;

/// The folders of an audit, and what makes two names those of one file.
pub struct Folders {
    /// The current folder. `None` in a source, whose names are no paths of this machine.
    here: Option<PathBuf>,
    roots: Vec<Root>,
    pub(super) has_exclusions: bool,
}

/// One audited folder.
struct Root {
    /// As the user named it.
    shown: PathBuf,
    /// What a walk puts before the names below it.
    walked_start: Vec<u8>,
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

    /// A relative name, put below this folder.
    fn inside(&self, path: &Path) -> PathBuf {
        if self.is_local || in_bucket(path).is_some() {
            return self.shown.join(path.strip_prefix(".").unwrap_or(path));
        }
        OsString::from_vec([&as_folder(self.key.as_bytes()), name_in_source(path)].concat()).into()
    }

    /// The quick way to the key of a path that is spelled as a walk of this folder spells it.
    fn key_of_plain(&self, path: &Path) -> Option<OsString> {
        let rest = path
            .as_os_str()
            .as_bytes()
            .strip_prefix(&self.walked_start[..])?;
        let is_plain = rest
            .split(|&byte| byte == b'/')
            .all(|name| !matches!(name, b"" | b"." | b".."));
        (self.is_local && is_plain)
            .then(|| Path::new(&self.key).join(OsStr::from_bytes(rest)).into())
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
                walked_start: as_folder(shown.as_os_str().as_bytes()),
                key,
                is_local,
                exclusions: trees.exclusions_below(shown).expect("they were checked"),
            });
        }
        Ok(Self {
            here,
            roots,
            has_exclusions: !trees.exclude.is_empty(),
        })
    }

    /// Whether the name is a path of this machine.
    pub(super) fn is_local(&self, path: &Path) -> bool {
        self.here.is_some() && in_bucket(path).is_none()
    }

    /// Equal for the names of one file.
    pub(super) fn key(&self, path: &Path) -> OsString {
        let Some(here) = self.here.as_ref().filter(|_| self.is_local(path)) else {
            return OsStr::from_bytes(name_in_source(path)).into();
        };
        if let Some(key) = self.roots[0].key_of_plain(path) {
            return key;
        }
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
    fn hold(&self, path: &Path) -> bool {
        self.root_of(&self.key(path)).is_some()
    }

    /// Whether a walk would find a file at this path of this machine.
    pub fn would_walk(&self, path: &Path) -> bool {
        self.is_local(path) && self.hold(path) && !self.exclude(path)
    }

    /// The first that holds a key, and the rest of that.
    fn root_of<'a>(&self, key: &'a OsStr) -> Option<(&Root, &'a [u8])> {
        self.roots
            .iter()
            .find_map(|root| Some((root, root.below(key)?)))
    }

    /// Whether a listing can leave out the other shards' names by itself, as those of sources do.
    pub(super) fn are_sharded_by_listings(&self) -> bool {
        self.roots.iter().all(|root| !root.is_local)
    }

    /// What a key's shard goes by: as with `sum`, a name in its folder, its bucket or its source.
    pub(super) fn name_for_shard<'a>(&self, key: &'a OsStr) -> &'a [u8] {
        match (self.root_of(key), &self.here) {
            (Some((root, rest)), _) if root.is_local => rest,
            (_, Some(_)) => in_bucket(Path::new(key)).map_or(key.as_bytes(), |(_, name)| name),
            (_, None) => key.as_bytes(),
        }
    }

    /// Whether each folder that holds the path leaves it out.
    pub(super) fn exclude(&self, path: &Path) -> bool {
        let key = self.key(path);
        let each = self
            .roots
            .iter()
            .filter_map(|root| Some(root.exclusions.cover(root.below(&key)?)));
        each.reduce(|first, second| first && second)
            .unwrap_or(false)
    }

    /// The path as a walk of its folder spells it.
    pub(super) fn shown(&self, path: &Path) -> PathBuf {
        self.walked_path(&self.key(path))
            .unwrap_or_else(|| path.into())
    }

    /// The same for a key, if it lies in one of them.
    pub(super) fn walked_path(&self, key: &OsStr) -> Option<PathBuf> {
        Some(match self.root_of(key)? {
            (root, []) => root.shown.clone(),
            (root, rest) if root.is_local => root.shown.join(OsStr::from_bytes(rest)),
            _ => shown_in_source(key.as_bytes().into()),
        })
    }

    /// The name of a file that a walk leaves out, since it lies behind a symbolic link.
    pub(super) fn behind_link(&self, line: &Line) -> Option<Name> {
        let is_in_linked_folder = |path: &Path| {
            let key = PathBuf::from(self.key(path));
            key.parent()
                .is_some_and(|folder| folder.canonicalize().is_ok_and(|real| real != folder))
        };
        // A walk may have found the file under any name but the likely one.
        let is_it = |&(place, Name { path, .. }): &(usize, &Name)| {
            self.is_local(path)
                && path.is_file()
                && self.hold(path)
                && (place == line.missing_name || is_in_linked_folder(path))
        };
        let (_, name) = line.names.iter().enumerate().find(is_it)?;
        Some(Name {
            path: self.shown(&name.path),
            respelling: name.respelling,
        })
    }

    /// Says what these lines' names are relative to, if some lie outside the only folder: the folder
    /// of their list, or the only folder itself if they fit better so.
    pub(super) fn base_of(&self, lines: &[Line], list_folder: Option<&Path>) -> Option<Base> {
        let [root] = &self.roots[..] else {
            return None;
        };
        let is_held = |line: &Line| line.names.iter().any(|name| self.hold(&name.path));
        // Otherwise a folder that was copied into itself, `photos/photos/`, would pass.
        if lines.iter().all(|line| line.is_doubtful || is_held(line)) {
            return None;
        }
        // As a bag's manifest names the files of its `data`.
        let is_above = |folder: &&Path| {
            let real = folder.canonicalize();
            root.is_local
                && real
                    .is_ok_and(|real| Path::new(&root.key).starts_with(&real) && real != root.key)
        };
        let holds_all = |folder: &&Path| {
            let is_held = |line: &Line| {
                line.names
                    .iter()
                    .any(|name| self.hold(&folder.join(&name.path)))
            };
            lines.iter().all(is_held)
        };
        if let Some(folder) = list_folder.filter(is_above).filter(holds_all) {
            return Some(Base::ListFolder(folder.into()));
        }
        let sample = || {
            let lines = lines.iter().step_by(lines.len().div_ceil(SAMPLE_NAMES));
            lines.flat_map(|line| &line.names).map(|name| &name.path)
        };
        let as_they_are = || {
            sample()
                .filter(|path| self.hold(path) && path.exists())
                .count()
        };
        let joined = || sample().filter(|path| root.inside(path).exists()).count();
        let stay = lines.iter().any(is_held) && (!root.is_local || joined() <= as_they_are());
        (!stay).then(|| Base::Root(root.shown.clone()))
    }

    /// Makes a line's names relative to the base. Returns whether that has changed one.
    pub(super) fn place(&self, line: &mut Line, base: &Base) -> bool {
        let mut has_changed = false;
        for name in line
            .names
            .iter_mut()
            .filter(|name| name.respelling != Some(Respelling::BesideList))
        {
            let placed = match base {
                Base::ListFolder(folder) => folder.join(&name.path),
                Base::Root(_) => self.roots[0].inside(&name.path),
            };
            has_changed |= placed != name.path;
            name.path = placed;
        }
        has_changed
    }
}

/// The folder that the listed names are taken as relative to.
pub(super) enum Base {
    ListFolder(PathBuf),
    Root(PathBuf),
}
