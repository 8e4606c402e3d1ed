//! Sorts the lines of an audit's lists by the files that they name.

use std::{
    collections::HashMap,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use anyhow::Result;
use hashlane_hashes::Algorithm;

use super::folders::{Base, Folders};
use crate::{
    finding::{OnProgress, Progress},
    job::Ledger,
    list::{Item, Line, Lists, Note},
    sorter::Sorter,
    unicode::composed,
};

/// So many lines, or all if there are fewer, decide what the names are relative to.
const DECIDING_LINES: usize = 50_000;

/// The lines of one shard, and what those of all the shards need.
#[derive(Default)]
pub struct Listed {
    /// By the key of the likely name.
    pub(super) lines: Sorter<Line>,
    /// All that any line could need. A new file gets them all, since it may have moved.
    pub algorithms: Vec<Algorithm>,
    /// The folder that the names were taken as relative to, if that has changed them.
    pub base: Option<PathBuf>,
    /// The numbers of parts that a new file may have to be read for, by its composed name, since it
    /// may be a listed one in another spelling.
    pub(super) part_counts: HashMap<Vec<u8>, u32>,
}

impl Listed {
    /// `None` if a list has no line, or cannot be read. Unless `list_paths` is empty, names that are
    /// not of files in the folders are taken as relative to their lists' folder or to the only one.
    pub fn read(
        lists: Lists,
        list_paths: &[PathBuf],
        folders: &Folders,
        ledger: &mut Ledger,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<Option<Self>> {
        let mut listed = Self::default();
        let mut items = lists.flatten();
        let mut base = None;
        loop {
            let Some(lines) = next_lines(&mut items, ledger, on_progress)? else {
                return Ok(None);
            };
            if lines.is_empty() {
                return Ok(Some(listed));
            }
            let base = base.get_or_insert_with(|| {
                let may_move = !list_paths.is_empty();
                may_move.then(|| folders.base_of(&lines, common_folder(list_paths)))?
            });
            for mut line in lines {
                if let Some(base @ (Base::ListFolder(folder) | Base::Root(folder))) = &*base
                    && folders.place(&mut line, base)
                {
                    listed.base.get_or_insert_with(|| folder.clone());
                }
                listed.add(&line, folders, ledger)?;
            }
        }
    }

    fn add(&mut self, line: &Line, folders: &Folders, ledger: &mut Ledger) -> Result<()> {
        if folders.has_exclusions && line.names.iter().any(|name| folders.exclude(&name.path)) {
            ledger.exclude_line();
            return Ok(());
        }
        for algorithm in line.algorithms() {
            if !self.algorithms.contains(&algorithm) {
                self.algorithms.push(algorithm);
            }
        }
        if line.part_count() > 0 && (line.may_change_form || line.names.len() > 1) {
            for name in &line.names {
                let shown = folders.shown(&name.path);
                self.part_counts
                    .insert(composed(shown.as_os_str().as_bytes()), line.part_count());
            }
        }
        let key = folders.key(&line.likely_name().path);
        if ledger.takes_line(folders.name_for_shard(&key)) {
            self.lines.push(key.as_bytes(), line)?;
        }
        Ok(())
    }
}

/// Enters the notes on the way. `None` if a list is of no use.
fn next_lines(
    items: &mut impl Iterator<Item = Item>,
    ledger: &mut Ledger,
    on_progress: &mut OnProgress<'_>,
) -> Result<Option<Vec<Line>>> {
    let mut lines = Vec::new();
    while lines.len() < DECIDING_LINES {
        match items.next() {
            Some(Item::Line(line)) => lines.push(line),
            Some(Item::Note(note)) => {
                let is_useless = matches!(note, Note::End(Ok(0) | Err(_)));
                ledger.enter(Progress::Note(note), on_progress)?;
                if is_useless {
                    return Ok(None);
                }
            }
            None => break,
        }
    }
    Ok(Some(lines))
}

fn common_folder(lists: &[PathBuf]) -> Option<&Path> {
    let first = lists.first()?.parent();
    first.filter(|_| lists.iter().all(|list| list.parent() == first))
}
