//! Gives each line of some lists a verdict.

use std::mem;

use anyhow::Result;
use hashlane_files::{Order, name_in_source};

use crate::{
    account::{Account, Policy},
    finding::{Finding, Mark, OnProgress, Progress},
    job::Ledger,
    list::{Item, Note},
    look_up::{Files, LookOptions, LookUp},
};

/// Returns whether every list has passed, each by an account of its own.
pub fn check(
    stretches: impl Iterator<Item = Vec<Item>>,
    files: &impl Files,
    options: LookOptions,
    policy: Policy,
    on_progress: &mut OnProgress<'_>,
) -> Result<bool> {
    let mut look_up = LookUp::new(files, options, Order::InTurn);
    let mut account = Account::new(policy);
    let mut begun_count = 0;
    let mut passed_count = 0;
    for stretch in stretches {
        let is_begin = |item: &&Item| matches!(item, Item::Note(Note::Begin(_)));
        begun_count += stretch.iter().filter(is_begin).count();
        look_up.judge(stretch, &mut |progress| {
            match &progress {
                Progress::Finding(finding) => account.enter(finding),
                Progress::Note(note) => account.enter_note(note),
                Progress::Output(_) | Progress::Pause => {}
            }
            if let Progress::Note(Note::End(_)) = progress {
                let ended = mem::replace(&mut account, Account::new(policy));
                passed_count += usize::from(ended.passes());
            }
            on_progress(progress)
        })?;
        on_progress(Progress::Pause)?;
    }
    Ok(passed_count > 0 && passed_count == begun_count)
}

/// Judges the lines of the ledger's shard that its journal lacks. All the lists are one job.
pub fn check_as_job(
    stretches: impl Iterator<Item = Vec<Item>>,
    files: &impl Files,
    options: LookOptions,
    mut ledger: Ledger,
    on_progress: &mut OnProgress<'_>,
) -> Result<bool> {
    let key_of = |finding: &Finding| match finding.mark {
        Some(Mark::Line(id)) => id.to_be_bytes().into(),
        _ => Vec::new(),
    };
    let mut done = ledger.resume(key_of, on_progress)?;
    let mut look_up = LookUp::of_job(files, options, &ledger);
    let mut ids = 0_u64..;
    for stretch in stretches {
        let mut due = Vec::new();
        for mut item in stretch {
            if let Item::Line(line) = &mut item {
                line.id = ids.next().expect("they do not end");
                if !ledger.takes_line(name_in_source(&line.likely_name().path))
                    || done.has(&line.id.to_be_bytes())?
                {
                    continue;
                }
            }
            due.push(item);
        }
        let mut enter = |progress| ledger.enter(progress, on_progress);
        look_up.judge(due, &mut enter)?;
        enter(Progress::Pause)?;
    }
    ledger.close(on_progress)
}
