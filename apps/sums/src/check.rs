//! Gives each line of some lists a verdict.

use std::mem;

use crate::{
    account::{Account, Policy},
    finding::Progress,
    list::{Item, Note},
    look_up::{Files, LookOptions, LookUp},
};

/// Returns whether every list has passed, each by an account of its own.
pub fn check<F: Files>(
    stretches: impl Iterator<Item = Vec<Item>>,
    files: &F,
    options: LookOptions,
    policy: Policy,
    mut on_progress: impl FnMut(Progress) -> Result<(), F::Error>,
) -> Result<bool, F::Error> {
    let mut look_up = LookUp::new(files, options);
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
                Progress::Pause => {}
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
