//! The files of an audit that are read together.

use std::{
    mem,
    path::{Path, PathBuf},
};

use anyhow::Result;
use hashlane_files::{Event, FileTask, Order, Parts};
use hashlane_hashes::Algorithm;
use hashlane_storage::cause;

use crate::{
    contents::Contents,
    finding::{Finding, Lead, Mark, OnProgress, Progress, Verdict},
    list::{Item, Line, Name},
    look_up::{Files, LookUp},
};

/// The lanes run dry at the end of each stretch, so it is as long as the memory allows.
const STRETCH_FILES: usize = 32_768;

#[derive(Default)]
pub(super) struct Stretch {
    /// Each has its place here as its id.
    lines: Vec<Item>,
    /// For each line, the place of its file.
    owners: Vec<usize>,
    listed: Vec<Option<ListedFile>>,
    /// The files that no line names.
    pub new: Vec<PathBuf>,
}

struct ListedFile {
    /// It lacks the verdict and the size.
    finding: Finding,
    /// Those of its lines so far, with their ids.
    verdicts: Vec<(u64, Verdict)>,
}

/// What the reads of a new file have given.
struct NewFile {
    awaited_count: usize,
    contents: Result<Contents, String>,
}

impl Stretch {
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty() && self.new.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.lines.len() + self.new.len() >= STRETCH_FILES
    }

    /// For a file that these lines name.
    pub fn add(&mut self, lines: Vec<Line>, found: Name, mark: Option<Mark>) {
        let finding = Finding {
            mark,
            ..Finding::of_lines(&lines[0], lines.len() as u64, found, Verdict::New)
        };
        for line in lines {
            self.owners.push(self.listed.len());
            self.lines.push(Item::Line(Line {
                id: self.lines.len() as u64,
                names: vec![Name::new(finding.path.clone())],
                missing_name: 0,
                may_change_form: false,
                is_doubtful: false,
                ..line
            }));
        }
        self.listed.push(Some(ListedFile {
            finding,
            verdicts: Vec::new(),
        }));
    }

    /// Gives each listed file one finding for all its lines.
    pub fn judge_listed(
        &mut self,
        look_up: &mut LookUp<'_, impl Files>,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<()> {
        look_up.judge(mem::take(&mut self.lines), &mut |progress| {
            let Progress::Finding(Finding {
                verdict,
                size_bytes,
                mark: Some(Mark::Line(id)),
                ..
            }) = progress
            else {
                return on_progress(progress);
            };
            let slot = &mut self.listed[self.owners[id as usize]];
            slot.as_mut()
                .expect("it awaits this line")
                .verdicts
                .push((id, verdict));
            let is_judged =
                |file: &mut ListedFile| file.verdicts.len() as u64 == file.finding.line_count;
            let Some(ListedFile {
                finding,
                mut verdicts,
            }) = slot.take_if(is_judged)
            else {
                return Ok(());
            };
            verdicts.sort_by_key(|&(id, _)| id);
            on_progress(Progress::Finding(Finding {
                verdict: Verdict::overall(verdicts.into_iter().map(|(_, verdict)| verdict)),
                size_bytes,
                ..finding
            }))
        })
    }

    /// Reads each new file once for each of its `parts_of`.
    pub fn read_new(
        self,
        files: &impl Files,
        algorithms: &[Algorithm],
        parts_of: impl Fn(&Path) -> Vec<Parts>,
        order: Order,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<()> {
        let mut tasks = Vec::new();
        let mut new_files = Vec::new();
        for (id, path) in self.new.into_iter().enumerate() {
            let parts = parts_of(&path);
            new_files.push(NewFile {
                awaited_count: parts.len(),
                contents: Ok(Contents::default()),
            });
            tasks.extend(parts.into_iter().map(|parts| FileTask {
                id,
                ..FileTask::new(path.clone(), algorithms.into(), parts)
            }));
        }
        if tasks.is_empty() {
            return Ok(());
        }
        files.hash(tasks, order, &mut |event| {
            let Event::File(task, outcome) = event else {
                return on_progress(Progress::Pause);
            };
            let file = &mut new_files[task.id];
            match (&mut file.contents, outcome) {
                (Ok(contents), Ok(read)) => contents.add(Contents::of(algorithms, &read)),
                (contents, Err(error)) => *contents = Err(cause(&error)),
                (Err(_), Ok(_)) => {}
            }
            file.awaited_count -= 1;
            if file.awaited_count > 0 {
                return Ok(());
            }
            on_progress(Progress::Finding(
                match mem::replace(&mut file.contents, Err(String::new())) {
                    Ok(contents) => Finding {
                        size_bytes: Some(contents.size_bytes),
                        lead: Some(Lead::Contents(contents)),
                        ..Finding::new(task.path, Verdict::New, 0)
                    },
                    Err(cause) => Finding::new(task.path, Verdict::Unreadable(cause), 0),
                },
            ))
        })
    }
}
