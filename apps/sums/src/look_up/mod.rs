//! Finds the file of each line, has it hashed, and judges it.
//!
//! Most lines take one look. A second one is for a name that is missing and may be spelled otherwise,
//! and for a mismatch while the digest may be of another algorithm.

mod look;
mod reads;

use std::{collections::VecDeque, convert::Infallible, mem, path::Path, rc::Rc};

use hashlane_files::{Event, FileTask, OnEvent, Parts};
use hashlane_hashes::Algorithm;
use hashlane_types::ObjectDigests;

use self::{
    look::{Look, Step},
    reads::Reads,
};
use crate::{
    dialect::Dialect,
    finding::Progress,
    list::{Difference, Item, Line, Match},
    unicode::Forms,
};

/// So many results may wait behind a line that needs a second look.
const MAX_HELD_STEPS: usize = 4096;
/// How many lines are read ahead of the others, in turn, until one shows the list's algorithm.
const PROBE_LINES: [usize; 3] = [1, 2, 4];

/// Hears the results of [`Files::hash`].
pub type OnDigests<'a, E> = OnEvent<'a, FileTask, ObjectDigests, Infallible, E>;

/// Where the listed files are, and what hashes them.
pub trait Files {
    /// A failure that ends the work.
    type Error;

    /// Gives each task's result, in order. Unless it is remote, the listener may call it again.
    fn hash(
        &self,
        tasks: Vec<FileTask>,
        on_event: &mut OnDigests<'_, Self::Error>,
    ) -> Result<(), Self::Error>;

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

type OnProgress<'a, E> = dyn FnMut(Progress) -> Result<(), E> + 'a;

/// The algorithms that untagged digests have turned out to be of, the latest first.
#[derive(Default)]
pub(crate) struct Learnt(Vec<Algorithm>);

impl Learnt {
    pub fn compare(
        &mut self,
        line: &mut Line,
        algorithms: &[Algorithm],
        sums: &ObjectDigests,
    ) -> Result<Match, Difference> {
        self.suggest_to(line);
        let found = line.compare(algorithms, sums)?;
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
    learnt: Learnt,
    forms: Forms,
}

/// Some steps, and the reads that they wait for.
struct Round {
    waiting: VecDeque<Step>,
    /// A line that needs a second look, and all that has come after it.
    held: Vec<Step>,
    reads: Reads,
}

impl<'a, F: Files> LookUp<'a, F> {
    pub fn new(files: &'a F, options: LookOptions) -> Self {
        Self {
            files,
            options,
            learnt: Learnt::default(),
            forms: Forms::default(),
        }
    }

    /// Gives a finding for each line, and passes each note on, in their order.
    pub fn judge(
        &mut self,
        items: Vec<Item>,
        on_progress: &mut OnProgress<'_, F::Error>,
    ) -> Result<(), F::Error> {
        let steps = items.into_iter().map(|item| match item {
            Item::Line(line) => Step::Open(Look::first(line).into()),
            Item::Note(note) => Step::Settled(Progress::Note(note)),
        });
        self.run(steps.collect(), on_progress)
    }

    fn run(
        &mut self,
        steps: Vec<Step>,
        on_progress: &mut OnProgress<'_, F::Error>,
    ) -> Result<(), F::Error> {
        if steps.is_empty() {
            return Ok(());
        }
        let mut round = self.plan(steps)?;
        self.advance(&mut round, on_progress)?;
        let (indexes, tasks) = round.reads.tasks(0..round.reads.all.len());
        let mut indexes = indexes.into_iter();
        let files = self.files;
        files.hash(tasks, &mut |event| {
            let is_due = match event {
                Event::File(_, outcome) => {
                    let index = indexes.next().expect("each result has a task");
                    round.reads.all[index].outcome = Some(outcome.map_err(Rc::new));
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

    fn plan(&mut self, mut steps: Vec<Step>) -> Result<Round, F::Error> {
        let mut reads = Reads::default();
        for look in looks(&mut steps) {
            let parts = match (look.line.part_count(), self.options.part_bytes) {
                (0, _) => Parts::Whole,
                (_, Some(part_bytes)) => Parts::Of(part_bytes),
                (count, None) => Parts::Counting(count),
            };
            let names = look.names.iter();
            look.reads = names
                .map(|name| reads.plan(&name.path, parts, &look.algorithms))
                .collect();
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
            waiting: steps.into(),
            held: Vec::new(),
            reads,
        })
    }

    /// Reads the first untagged lines' files ahead, so that the others need only one algorithm.
    fn probe(&mut self, steps: &mut [Step], reads: &mut Reads) -> Result<(), F::Error> {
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
            let (indexes, tasks) = reads.tasks(wanted());
            let mut indexes = indexes.into_iter();
            self.files.hash(tasks, &mut |event| {
                if let Event::File(_, outcome) = event {
                    let index = indexes.next().expect("each result has a task");
                    reads.all[index].outcome = Some(outcome.map_err(Rc::new));
                }
                Ok(())
            })?;
            for look in probes {
                for read in look.reads.iter().map(|&index| &reads.all[index]) {
                    if let Some(Ok(sums)) = &read.outcome {
                        // The verdict comes in its turn.
                        let _ = self.learnt.compare(&mut look.line, &read.algorithms, sums);
                    }
                }
            }
        }
        Ok(())
    }

    /// Takes the steps whose files have been read.
    fn advance(
        &mut self,
        round: &mut Round,
        on_progress: &mut OnProgress<'_, F::Error>,
    ) -> Result<(), F::Error> {
        loop {
            let is_read = |&index: &usize| round.reads.all[index].outcome.is_some();
            if let Some(Step::Open(look)) = round.waiting.front()
                && !look.reads.iter().all(is_read)
            {
                return Ok(());
            }
            let step = match round.waiting.pop_front() {
                Some(Step::Open(mut look)) => {
                    let indexes = mem::take(&mut look.reads);
                    let step = self.conclude(*look, &indexes, &mut round.reads.all);
                    for index in indexes {
                        round.reads.release(index);
                    }
                    step
                }
                Some(settled) => settled,
                None => return Ok(()),
            };
            match step {
                Step::Settled(progress) if round.held.is_empty() => on_progress(progress)?,
                step => round.held.push(step),
            }
        }
    }
}

fn looks(steps: &mut [Step]) -> impl Iterator<Item = &mut Look> {
    steps.iter_mut().filter_map(|step| match step {
        Step::Open(look) => Some(&mut **look),
        Step::Settled(_) => None,
    })
}
