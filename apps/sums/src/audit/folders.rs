//! The folders of an audit, and where a listed name lies in them.

use std::{
    env,
    ffi::{OsStr, OsString},
    io,
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::{Path, PathBuf},
};

use hashlane_files::{Trees, in_bucket, name_in_source};
use hashlane_storage::Exclusions;

use crate::list::{Line, Respelling};

/// Enough to tell what a list's names are relative to.
const SAMPLE_NAMES: usize = 100;

/// The folders of an audit, and what makes two names those of one file.
#[derive(Clone)]
pub struct Folders {
    /// The current folder. `None` in a source, whose names are no paths of this machine.
    here: Option<PathBuf>,
    roots: Vec<Root>,
    pub(super) has_exclusions: bool,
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
pub(super) fn below<'a>(folder: &[u8], name: &'a [u8]) -> Option<&'a [u8]> {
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
    pub(super) fn hold(&self, path: &Path) -> bool {
        let key = self.key(path);
        self.roots.iter().any(|root| root.below(&key).is_some())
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

    pub(super) fn may_overlap(&self) -> bool {
        self.roots.len() > 1
    }

    /// The path as a walk of its folder spells it.
    pub(super) fn shown(&self, path: &Path) -> PathBuf {
        let key = self.key(path);
        match self
            .roots
            .iter()
            .find_map(|root| Some((root, root.below(&key)?)))
        {
            Some((root, [])) => root.shown.clone(),
            Some((root, rest)) if root.is_local => root.shown.join(OsStr::from_bytes(rest)),
            Some(_) => key.into(),
            None => path.into(),
        }
    }

    /// Makes the lines' names relative to the only folder, if some lie outside it and they fit better
    /// so, or else to the folder of their list. Returns the folder that it has chosen.
    pub(super) fn place_inside<'a>(
        &'a self,
        lines: &mut [Line],
        list_folder: Option<&'a Path>,
    ) -> Option<&'a Path> {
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
        let list_folder = list_folder.filter(is_above).filter(holds_all);
        let inside = |path: &Path| -> PathBuf {
            if let Some(folder) = list_folder {
                return folder.join(path);
            }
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
        let sample = || {
            let lines = lines.iter().step_by(lines.len().div_ceil(SAMPLE_NAMES));
            lines.flat_map(|line| &line.names).map(|name| &name.path)
        };
        let as_they_are = || {
            sample()
                .filter(|path| self.hold(path) && path.exists())
                .count()
        };
        let joined = || sample().filter(|path| inside(path).exists()).count();
        if list_folder.is_none()
            && lines.iter().any(is_held)
            && (!root.is_local || joined() <= as_they_are())
        {
            return None;
        }
        let mut has_changed = false;
        for name in lines.iter_mut().flat_map(|line| &mut line.names) {
            if name.respelling != Some(Respelling::BesideList) {
                let placed = inside(&name.path);
                has_changed |= placed != name.path;
                name.path = placed;
            }
        }
        has_changed.then_some(list_folder.unwrap_or(&root.shown))
    }
}
