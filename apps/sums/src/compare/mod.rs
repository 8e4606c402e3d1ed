//! Compares a copy with its original, with no list.
//!
//! Both sides are listed, sorted and merged. `pair` proves the files that both have, and `strays`
//! looks into those that only one has. Every shard sees all the names, and reads only its own.

mod pair;
mod side;
mod strays;

use std::{cell::RefCell, io, mem};

use anyhow::Result;
use futures_util::{StreamExt, TryStreamExt, future::try_join_all, stream, try_join};
use hashlane_files::{Event, FileTask, Order, Paths, SourceServer};
use hashlane_hashes::Algorithm;

pub use self::side::Side;
use self::{
    pair::Pair,
    side::{COPY, ORIGINAL, path_of},
    strays::Stray,
};
use crate::{
    contents::Contents,
    finding::{Finding, Mark, OnProgress, Progress, Verdict},
    job::{Done, Ledger},
    sorter::least_key,
    walk::{Sighting, Walked},
};

/// The lanes run dry at the end of each stretch, so it is as long as the memory allows.
const STRETCH_PAIRS: usize = 32_768;
/// A server and this process do not keep in step, and what one is ahead is lost in a crash.
const STRETCH_PAIRS_WITH_SERVER: usize = 2048;
/// So many objects' checksums are asked for at once.
const INQUIRIES: usize = 32;

/// What to compare, and how.
pub struct Comparison<H> {
    /// The original, and its copy.
    pub sides: [Side<H>; 2],
    /// What both copies of a file are hashed with, if both have to be read.
    pub algorithm: Algorithm,
    /// Whether a checksum that a service has stored may spare reading its object.
    pub trusts_stored: bool,
}

/// What the reads of some tasks give, each with its task's id and side.
enum Reading {
    File(usize, usize, io::Result<Contents>),
    Pause,
}

impl<H: SourceServer> Comparison<H>
where
    anyhow::Error: From<H::Error>,
{
    /// Enters a finding for each name of the ledger's shard. A name is relative to its side.
    pub async fn run(&self, ledger: &mut Ledger, on_progress: &mut OnProgress<'_>) -> Result<()> {
        let key_of = |finding: &Finding| match &finding.mark {
            Some(Mark::Name(name)) => name.as_os_str().as_encoded_bytes().into(),
            _ => finding.name().into(),
        };
        let done = ledger.resume(key_of, on_progress)?;
        ledger.expect(ledger.resumed_lines);
        let walked = self.walk(ledger, on_progress).await?;
        let mut strays = self.merge(walked, done, ledger, on_progress).await?;
        let respelled = strays::pair_forms(&mut strays);
        ledger.expect(respelled.len() as u64);
        self.prove(respelled, ledger, on_progress).await?;
        self.report_strays(strays, ledger, on_progress).await
    }

    async fn walk(
        &self,
        ledger: &mut Ledger,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<[Walked; 2]> {
        let on_progress = RefCell::new(on_progress);
        let tell = |progress| on_progress.borrow_mut()(progress);
        let (original, copy) = try_join!(
            self.sides[ORIGINAL].walk(&tell),
            self.sides[COPY].walk(&tell)
        )?;
        // A report adds up what the shards have passed over.
        if ledger.shard.index == 0 {
            ledger.passed_over.add(original.passed_over);
            ledger.passed_over.add(copy.passed_over);
        }
        Ok([original.finish()?, copy.finish()?])
    }

    /// Proves the files that both sides have, and returns the others of all the shards.
    async fn merge(
        &self,
        mut walked: [Walked; 2],
        mut done: Done,
        ledger: &mut Ledger,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<Vec<Stray>> {
        let stretch_pairs = match self.sides.iter().any(Side::is_remote) {
            true => STRETCH_PAIRS_WITH_SERVER,
            false => STRETCH_PAIRS,
        };
        let mut pairs = Vec::new();
        let mut strays = Vec::new();
        while let Some(name) = least_key(walked[ORIGINAL].key(), walked[COPY].key()) {
            let sightings = [walked[ORIGINAL].take(&name)?, walked[COPY].take(&name)?];
            let is_due = !done.has(&name)? && ledger.shard.has_name(&name);
            let mut unreadable = |side: usize, cause: &str, line_count| {
                let verdict = Verdict::Unreadable(self.sides[side].about(&name, cause));
                ledger.expect(line_count);
                ledger.enter(
                    Progress::Finding(Finding::new(path_of(&name), verdict, line_count)),
                    on_progress,
                )
            };
            match sightings {
                // Any shard may have had files in it.
                [Sighting::Unlistable(cause), _] => unreadable(ORIGINAL, &cause, 0)?,
                [_, Sighting::Unlistable(cause)] => unreadable(COPY, &cause, 0)?,
                [Sighting::File(listing), Sighting::Nothing] => {
                    strays.push(Stray::new(ORIGINAL, name, listing, is_due))
                }
                [Sighting::Nothing, Sighting::File(listing)] => {
                    strays.push(Stray::new(COPY, name, listing, is_due))
                }
                _ if !is_due => {}
                [Sighting::Hidden(cause), _] => unreadable(ORIGINAL, &cause, 1)?,
                [_, Sighting::Hidden(cause)] => unreadable(COPY, &cause, 1)?,
                [Sighting::File(_), Sighting::File(_)]
                    if self.sides[COPY].links_into(&self.sides[ORIGINAL], &name) =>
                {
                    unreadable(
                        COPY,
                        "it is only a link into the original, and would be lost with it",
                        1,
                    )?
                }
                [Sighting::File(original), Sighting::File(copy)] => {
                    ledger.expect(1);
                    pairs.push(Pair::new(name, None, [original, copy]));
                }
                [Sighting::Nothing, Sighting::Nothing] => unreachable!("one side has the name"),
            }
            if pairs.len() >= stretch_pairs {
                self.prove(mem::take(&mut pairs), ledger, on_progress)
                    .await?;
            }
        }
        self.prove(pairs, ledger, on_progress).await?;
        Ok(strays)
    }

    /// Takes the pairs through rounds of asking and reading, until each has its verdict.
    async fn prove(
        &self,
        mut pairs: Vec<Pair>,
        ledger: &mut Ledger,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<()> {
        let order = ledger.order();
        let mut enter = |progress| ledger.enter(progress, on_progress);
        // In turn, no pair before this one is left.
        let mut turn = 0;
        let mut tell = |pairs: &mut [Pair], settled: usize, enter: &mut OnProgress<'_>| {
            if order == Order::AsReady {
                return pairs[settled]
                    .take_finding()
                    .map(Progress::Finding)
                    .map_or(Ok(()), enter);
            }
            while let Some(finding) = pairs.get_mut(turn).and_then(Pair::take_finding) {
                turn += 1;
                enter(Progress::Finding(finding))?;
            }
            Ok(())
        };
        while pairs.iter().any(Pair::is_open) {
            let open = pairs
                .iter_mut()
                .enumerate()
                .filter(|(_, pair)| pair.is_open());
            let plans = stream::iter(open).map(|(id, pair)| pair.plan(self, id));
            let tasks = plans.buffered(INQUIRIES).try_concat().await?;
            for place in 0..pairs.len() {
                tell(&mut pairs, place, &mut enter)?;
            }
            self.hash(tasks, order, |reading| match reading {
                Reading::File(id, side, contents) => {
                    pairs[id].take_reading(self, side, contents);
                    tell(&mut pairs, id, &mut enter)
                }
                Reading::Pause => enter(Progress::Pause),
            })
            .await?;
        }
        enter(Progress::Pause)
    }

    /// The files that this process reads share one pipeline, so that a pair's copies are read together.
    async fn hash(
        &self,
        tasks: Vec<(usize, FileTask)>,
        order: Order,
        on_reading: impl FnMut(Reading) -> Result<()>,
    ) -> Result<()> {
        let has_server = self.sides.iter().any(Side::is_remote);
        let mut groups = [Vec::new(), Vec::new()];
        for (side, mut task) in tasks {
            task.id = 2 * task.id + side;
            groups[if has_server { side } else { ORIGINAL }].push(task);
        }
        let on_reading = RefCell::new(on_reading);
        let hash_group = async |(side, tasks): (&Side<H>, Vec<FileTask>)| {
            let mut on_event = |event: Event<FileTask, _, _>| {
                on_reading.borrow_mut()(match event {
                    Event::File(task, read) => {
                        let contents = read.map(|read| Contents::of(&task.algorithms, &read));
                        Reading::File(task.id / 2, task.id % 2, contents)
                    }
                    Event::Pause => Reading::Pause,
                })
            };
            let paths = Paths {
                order,
                ..side.paths.clone()
            };
            paths.hash_named(tasks, &mut on_event).await
        };
        let groups = self
            .sides
            .iter()
            .zip(groups)
            .filter(|(_, tasks)| !tasks.is_empty());
        try_join_all(groups.map(hash_group)).await?;
        Ok(())
    }
}
