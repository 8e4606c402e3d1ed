//! A command's way to its files and their digests.

use std::{path::Path, sync::Arc};

use anyhow::Result;
use hashlane_client::{Algorithm, Client};
use hashlane_files::{Aside, FileTask, ListedFile, Order, Paths, Shard, Step, Trees, in_bucket};
use hashlane_storage::Source;
use hashlane_sums::{Files, OnDigests};
use hashlane_types::Request;
use tokio::task::block_in_place;

use super::args::Flags;
use crate::{findings::Printer, flags::Session, progress::DelayedBar};

pub struct Reader<'a> {
    flags: &'a Flags,
    session: &'a Session,
    pub paths: Paths<Client>,
}

impl<'a> Reader<'a> {
    /// `algorithms` are those of a tree's files, and the likely ones of named files. The printer
    /// shares the progress bar.
    pub fn begin(
        flags: &'a Flags,
        session: &'a Session,
        algorithms: &[Algorithm],
    ) -> Result<(Self, Printer)> {
        let is_wanted = !flags.status && !flags.reads_terminal();
        let files = (!flags.check && flags.sources.name().is_none()).then(|| flags.paths());
        let bar = Arc::new(DelayedBar::for_hashing(is_wanted, files.as_deref()));
        let request = Request::new(algorithms.iter().copied(), &flags.hashing.backend);
        let paths = session.paths(flags.sources.place(&flags.hashing)?, request, &bar)?;
        let reader = Self {
            flags,
            session,
            paths,
        };
        Ok((reader, Printer::new(bar, flags.json)))
    }
}

impl Files for Reader<'_> {
    fn hash(&self, tasks: Vec<FileTask>, order: Order, on_event: &mut OnDigests<'_>) -> Result<()> {
        let runtime = self.session.runtime.handle();
        let paths = Paths {
            order,
            ..self.paths.clone()
        };
        // A second look starts inside the first one's listener.
        block_in_place(|| runtime.block_on(paths.hash_named(tasks, on_event)))
    }

    fn list(
        &self,
        trees: &Trees,
        shard: Shard,
        on_step: impl FnMut(Step<ListedFile, Aside>) -> Result<()>,
    ) -> Result<()> {
        self.session
            .runtime
            .block_on(self.paths.list(trees, shard, on_step))
    }

    fn is_remote(&self) -> bool {
        self.flags.hashing.has_server()
    }

    fn local_base(&self, name: &Path) -> Option<&Path> {
        match self.flags.sources.name().map(Path::new) {
            None => in_bucket(name).is_none().then_some(Path::new(".")),
            Some(source) => (!self.is_remote() && !Source::is_address(source)).then_some(source),
        }
    }
}
