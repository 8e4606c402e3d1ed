//! Finds the file of each line, has it hashed, and judges it.
//!
//! Most lines take one look. A second one is for a name that is missing and may be spelled otherwise,
//! and for a mismatch while the digest may be of another algorithm.

mod look;
mod reads;

use std::{convert::Infallible, mem, path::Path, rc::Rc};

use anyhow::Result;
use hashlane_files::{Aside, Event, FileTask, ListedFile, OnEvent, Order, Parts, Shard, Trees};
use hashlane_hashes::Algorithm;
use hashlane_types::ObjectDigests;

use self::{
    look::{Look, Step},
    reads::Reads,
};
use crate::{
    contents::{Contents, Difference},
    dialect::Dialect,
    finding::{Match, OnProgress, Progress},
    job::Ledger,
    list::{Item, Line},
    unicode::Forms,
};

/// So many results may wait behind a line that needs a second look.
const MAX_HELD_STEPS: usize = 4096;
/// How many lines are read ahead of the others, in turn, until one shows the list's algorithm.
const PROBE_LINES: [usize; 3] = [1, 2, 4];

/// Hears the results of [`Files::hash`].
pub type OnDigests<'a> = OnEvent<'a, FileTask, ObjectDigests, Infallible, anyhow::Error>;

/// Where the listed files are, and what hashes them.
pub trait Files {
    /// Gives each task's result. Unless it is remote, the listener may call it again.
    fn hash(&self, tasks: Vec<FileTask>, order: Order, on_event: &mut OnDigests<'_>) -> Result<()>;

    /// Gives the names of this shard that are in some folders.
    fn list(
        &self,
        trees: &Trees,
        shard: Shard,
        on_step: impl FnMut(hashlane_files::Step<ListedFile, Aside>) -> Result<()>,
    ) -> Result<()>;

    /// Whether a server does the hashing. It gets each file once, and one call at a time.
    fn is_remote(&self) -> bool;

    /// The folder of this machine that the name starts from, if it is looked up here.
    fn local_base(&self, name: &Path) -> Option<&Path>;
}

/// How to look for a line's file.
#[derive(Clone, Copy)]
pub struct LookOptions {
    /// It says which errors mean that a file is missing.
    pub dialect: Dialect,
    /// That of multipart ETags, if the user knows it.
    pub part_bytes: Option<u64>,
}

impl LookOptions {
    /// How to read a file for a digest of so many parts.
    pub(crate) fn parts_for(self, part_count: u32) -> Parts {
        match (part_count, self.part_bytes) {
            (0, _) => Parts::Whole,
            (_, Some(part_bytes)) => Parts::Of(part_bytes),
            (_, None) => Parts::Counting(part_count),
        }
    }
}

/// The algorithms that untagged digests have turned out to be of, the latest first.
#[derive(Default)]
struct Learnt(Vec<Algorithm>);

impl Learnt {
    fn compare(&mut self, line: &mut Line, contents: &Contents) -> Result<Match, Difference> {
        self.suggest_to(line);
        let found = line.compare(contents)?;
        if found.is_guess && self.0.first() != Some(&found.algorithm) {
            self.0.retain(|&earlier| earlier != found.algorithm);
            self.0.insert(0, found.algorithm);
        }
        Ok(found)
    }

    fn suggest_to(&self, line: &mut Line) {
        line.suggest(self.0.iter().copied());
    }
}

pub(crate) struct LookUp<'a, F> {
    files: &'a F,
    options: LookOptions,
    /// That of the findings. The notes always keep theirs.
    order: Order,
    /// Whether a walk has found each name to be a regular file's.
    pub are_walked: bool,
    learnt: Learnt,
    forms: Forms,
}

/// Some steps, and the reads that they wait for.
struct Round {
    /// Each is taken out once its files have been read.
    steps: Vec<Option<Step>>,
    /// None before this one is left.
    turn: usize,
    /// A line that needs a second look, and all that has to wait for it.
    held: Vec<Step>,
    reads: Reads,
}

impl<'a, F: Files> LookUp<'a, F> {
    pub fn new(files: &'a F, options: LookOptions, order: Order) -> Self {
        Self {
            files,
            options,
            order,
            are_walked: false,
            learnt: Learnt::default(),
            forms: Forms::default(),
        }
    }

    /// For a job that has been resumed.
    pub fn of_job(files: &'a F, options: LookOptions, ledger: &Ledger) -> Self {
        Self {
            learnt: Learnt(Vec::from_iter(ledger.resumed_guess)),
            ..Self::new(files, options, ledger.order())
        }
    }

    /// Gives a finding for each line, and passes each note on.
    pub fn judge(&mut self, items: Vec<Item>, on_progress: &mut OnProgress<'_>) -> Result<()> {
        let steps = items.into_iter().map(|item| match item {
            Item::Line(line) => Step::Open(Look::first(line).into()),
            Item::Note(note) => Step::Settled(Progress::Note(note).into()),
        });
        self.run(steps.collect(), on_progress)
    }

    fn run(&mut self, steps: Vec<Step>, on_progress: &mut OnProgress<'_>) -> Result<()> {
        if steps.is_empty() {
            return Ok(());
        }
        let mut round = self.plan(steps)?;
        self.advance(&mut round, on_progress)?;
        let tasks = round.reads.tasks(0..round.reads.all.len(), self.are_walked);
        let files = self.files;
        files.hash(tasks, self.order, &mut |event| {
            let is_due = match event {
                Event::File(task, outcome) => {
                    let read = &mut round.reads.all[task.id];
                    read.outcome = Some(outcome.map_err(Rc::new));
                    for place in mem::take(&mut read.impatient_steps) {
                        self.try_step(&mut round, place, on_progress)?;
                    }
                    self.advance(&mut round, on_progress)?;
                    round.held.len() >= MAX_HELD_STEPS
                }
                Event::Pause => on_progress(Progress::Pause).map(|()| true)?,
            };
            if is_due && !round.held.is_empty() && !files.is_remote() {
                self.run(mem::take(&mut round.held), on_progress)?;
                on_progress(Progress::Pause)?;
            }
            Ok(())
        })?;
        self.run(round.held, on_progress)
    }

    fn plan(&mut self, mut steps: Vec<Step>) -> Result<Round> {
        let mut reads = Reads::default();
        for (place, step) in steps.iter_mut().enumerate() {
            let Step::Open(look) = step else { continue };
            let parts = self.options.parts_for(look.line.part_count());
            let names = look.names.iter();
            look.reads = names
                .map(|name| reads.plan(&name.path, &parts, &look.algorithms))
                .collect();
            for &index in look.reads.iter().filter(|_| self.order == Order::AsReady) {
                reads.all[index].impatient_steps.push(place);
            }
        }
        let is_remote = self.files.is_remote();
        if !is_remote {
            self.probe(&mut steps, &mut reads)?;
        }
        for look in looks(&mut steps) {
            self.learnt.suggest_to(&mut look.line);
            let likely = look.likely().filter(|_| !is_remote);
            for &index in &look.reads {
                let needed = look
                    .algorithms
                    .iter()
                    .filter(|&&own| likely.is_none_or(|likely| likely == own));
                for &algorithm in needed {
                    reads.all[index].need(algorithm);
                }
            }
        }
        Ok(Round {
            steps: steps.into_iter().map(Some).collect(),
            turn: 0,
            held: Vec::new(),
            reads,
        })
    }

    /// Reads the first untagged lines' files ahead, so that the others need only one algorithm.
    fn probe(&mut self, steps: &mut [Step], reads: &mut Reads) -> Result<()> {
        let mut probed_count = 0;
        for count in PROBE_LINES {
            let unsure = looks(steps).filter_map(|look| {
                self.learnt.suggest_to(&mut look.line);
                (look.line.is_ambiguous() && look.line.likely.is_none()).then_some(look)
            });
            let mut probes: Vec<_> = unsure.skip(probed_count).take(count + 1).collect();
            // Nothing is gained unless another line follows.
            if probes.len() <= count {
                break;
            }
            probes.pop();
            probed_count += count;
            let wanted = || probes.iter().flat_map(|look| look.reads.iter().copied());
            wanted().for_each(|index| reads.all[index].need_all());
            let tasks = reads.tasks(wanted(), self.are_walked);
            self.files.hash(tasks, self.order, &mut |event| {
                if let Event::File(task, outcome) = event {
                    reads.all[task.id].outcome = Some(outcome.map_err(Rc::new));
                }
                Ok(())
            })?;
            for look in probes {
                for read in look.reads.iter().map(|&index| &reads.all[index]) {
                    if let Some(Ok(sums)) = &read.outcome {
                        // The verdict comes in its turn.
                        let _ = self
                            .learnt
                            .compare(&mut look.line, &Contents::of(&read.algorithms, sums));
                    }
                }
            }
        }
        Ok(())
    }

    /// Takes the steps whose turn it is, while their files have been read.
    fn advance(&mut self, round: &mut Round, on_progress: &mut OnProgress<'_>) -> Result<()> {
        while round.turn < round.steps.len() && self.try_step(round, round.turn, on_progress)? {
            round.turn += 1;
        }
        Ok(())
    }

    /// Returns false if the step still waits for a read.
    fn try_step(
        &mut self,
        round: &mut Round,
        place: usize,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<bool> {
        let is_read = |&index: &usize| round.reads.all[index].outcome.is_some();
        if let Some(Step::Open(look)) = &round.steps[place]
            && !look.reads.iter().all(is_read)
        {
            return Ok(false);
        }
        let step = match round.steps[place].take() {
            Some(Step::Open(mut look)) => {
                let indexes = mem::take(&mut look.reads);
                let step = self.conclude(*look, &indexes, &mut round.reads.all);
                for index in indexes {
                    round.reads.release(index);
                }
                step
            }
            Some(settled) => settled,
            None => return Ok(true),
        };
        match step {
            Step::Settled(progress) if round.held.is_empty() || self.order == Order::AsReady => {
                on_progress(*progress)?
            }
            step => round.held.push(step),
        }
        Ok(true)
    }
}

fn looks(steps: &mut [Step]) -> impl Iterator<Item = &mut Look> {
    steps.iter_mut().filter_map(|step| match step {
        Step::Open(look) => Some(&mut **look),
        Step::Settled(_) => None,
    })
}
