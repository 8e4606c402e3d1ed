//! Pairs missing files with new ones: first by another spelling of the name, then by their contents.
//!
//! It reads nothing, and does not depend on the order of its findings. So a report over many shards
//! finds what one run would have.

use std::{collections::HashMap, os::unix::ffi::OsStrExt};

use crate::{
    contents::{Contents, Sum},
    finding::{Finding, Lead, Verdict},
    list::{Line, Name, Respelling},
    unicode::composed,
};

/// Whether a finding has to wait for all the others.
pub(crate) fn may_pair(finding: &Finding) -> bool {
    finding.lead.is_some()
}

/// Gives the respelled files, then the moved and the new ones, and then the missing.
pub(crate) fn pair(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by(|one, other| one.name().cmp(other.name()));
    let slots = findings.into_iter().map(Some);
    let (mut new, mut gone): (Vec<_>, Vec<_>) = slots.partition(|slot| {
        matches!(
            slot,
            Some(Finding {
                verdict: Verdict::New,
                ..
            })
        )
    });
    let mut settled = pair_by_name(&mut gone, &mut new);
    pair_by_contents(&mut gone, &mut new);
    settled.extend(new.into_iter().chain(gone).flatten());
    settled
}

fn lines_of(finding: &Finding) -> Option<&[Line]> {
    match &finding.lead {
        Some(Lead::Lines(lines)) => Some(lines),
        _ => None,
    }
}

fn contents_of(finding: &Finding) -> Option<&Contents> {
    match &finding.lead {
        Some(Lead::Contents(contents)) => Some(contents),
        _ => None,
    }
}

fn pair_by_name(gone: &mut [Option<Finding>], new: &mut [Option<Finding>]) -> Vec<Finding> {
    let mut by_name = HashMap::new();
    let mut by_form = HashMap::<_, Vec<_>>::new();
    for (index, found) in new.iter().flatten().enumerate() {
        if !found.name().is_ascii() {
            by_form
                .entry(composed(found.name()))
                .or_default()
                .push(index);
        }
        by_name.insert(found.name().to_vec(), index);
    }
    let mut paired = Vec::new();
    for slot in gone {
        let Some(lines @ [first, ..]) = slot.as_ref().and_then(lines_of) else {
            continue;
        };
        let names = || {
            first
                .names
                .iter()
                .map(|name| (name.path.as_os_str().as_bytes(), name.respelling))
        };
        let exact = names().find_map(|(name, respelling)| Some((*by_name.get(name)?, respelling)));
        let in_other_form = || {
            let mut names = names().filter(|_| first.may_change_form);
            match names.find_map(|(name, _)| by_form.get(&composed(name)))?[..] {
                [only] => Some((only, Some(Respelling::UnicodeForm))),
                _ => None,
            }
        };
        let Some((index, respelling)) = exact.or_else(in_other_form) else {
            continue;
        };
        let Some(Finding {
            path,
            lead: Some(Lead::Contents(contents)),
            ..
        }) = new[index].take()
        else {
            continue;
        };
        let verdict = Verdict::overall(lines.iter().map(|line| line.judge(&contents)));
        paired.push(Finding {
            size_bytes: Some(contents.size_bytes),
            ..Finding::of_lines(
                first,
                lines.len() as u64,
                Name { path, respelling },
                verdict,
            )
        });
        *slot = None;
    }
    paired
}

fn pair_by_contents(gone: &mut [Option<Finding>], new: &mut [Option<Finding>]) {
    // Backwards, so that files of the same contents pair off in their order.
    let mut by_digest = HashMap::<_, Vec<_>>::new();
    for (index, slot) in gone.iter().enumerate().rev() {
        for hex in slot.iter().flat_map(digests_sought) {
            by_digest.entry(hex.clone()).or_default().push(index);
        }
    }
    for found in new.iter_mut().flatten() {
        // All empty files are alike, so nothing says that one has become another.
        let Some(contents) = contents_of(found).filter(|contents| contents.size_bytes > 0) else {
            continue;
        };
        let origin_by = |sum: &Sum| {
            let alike = by_digest.get_mut(&sum.hex)?;
            while alike.pop_if(|&mut index| gone[index].is_none()).is_some() {}
            let fits = |&index: &usize| {
                gone[index]
                    .as_ref()
                    .is_some_and(|origin| had(origin, contents))
            };
            let place = alike.iter().rposition(fits)?;
            Some((gone[alike.remove(place)].take()?, sum.clone()))
        };
        if let Some((origin, sum)) = contents.sums.iter().find_map(origin_by) {
            found.lead = Some(Lead::Contents(Contents {
                size_bytes: contents.size_bytes,
                sums: vec![sum],
            }));
            found.line_count += origin.line_count;
            found.verdict = Verdict::Moved(origin.path);
        }
    }
}

/// A file that has moved has one of these.
fn digests_sought(gone: &Finding) -> Vec<&String> {
    match &gone.lead {
        Some(Lead::Lines(lines)) => Vec::from_iter(
            lines
                .iter()
                .flat_map(|line| &line.expectations)
                .map(|expected| &expected.hex)
                .next(),
        ),
        Some(Lead::Contents(contents)) => contents.sums.iter().map(|sum| &sum.hex).collect(),
        None => Vec::new(),
    }
}

fn had(gone: &Finding, contents: &Contents) -> bool {
    match &gone.lead {
        Some(Lead::Lines(lines)) => lines.iter().all(|line| line.compare(contents).is_ok()),
        Some(Lead::Contents(own)) => own.common_sum(contents).is_some(),
        None => false,
    }
}
