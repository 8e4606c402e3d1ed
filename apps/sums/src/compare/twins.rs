//! Finds the copies that are only links into the original, and would be lost with it.

use std::{collections::HashMap, io, path::PathBuf};

use hashlane_files::FileTask;

use super::side::{COPY, ORIGINAL, Side, path_of};

/// The first file of each pair, until its other has been read: its device and inode, and its path.
#[derive(Default)]
pub(super) struct Twins(HashMap<usize, ((u64, u64), PathBuf)>);

impl Twins {
    /// Only a pair that is one file costs a look. A hard link is a copy, since it outlives the other name.
    pub fn check<H>(
        &mut self,
        sides: &[Side<H>; 2],
        task: &FileTask,
        identity: (u64, u64),
    ) -> io::Result<()> {
        let (pair, side) = (task.id / 2, task.id % 2);
        let Some((other_identity, other_path)) = self.0.remove(&pair) else {
            self.0.insert(pair, (identity, task.path.clone()));
            return Ok(());
        };
        if identity != other_identity {
            return Ok(());
        }
        let target = if side == COPY {
            &task.path
        } else {
            &other_path
        }
        .canonicalize()?;
        let [original, copy] = [ORIGINAL, COPY].map(|side| path_of(&sides[side].folder));
        // One folder may lie inside the other, and then the inner one counts.
        let is_in_copy = target.starts_with(&copy) && !original.starts_with(&copy);
        match target.starts_with(&original) && !is_in_copy {
            true => Err(io::Error::other(
                "the copy is only a link into the original",
            )),
            false => Ok(()),
        }
    }
}
