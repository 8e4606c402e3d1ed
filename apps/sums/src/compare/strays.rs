//! The files that only one side has: respelled, moved, missing or new.

use std::{
    collections::{BTreeSet, HashMap},
    mem,
};

use anyhow::Result;
use hashlane_files::{FileTask, Order, Parts, SourceServer};
use hashlane_hashes::Algorithm;

use super::{
    Comparison, Reading, STRETCH_PAIRS,
    pair::Pair,
    side::{COPY, ORIGINAL, e_tag_of, path_of},
};
use crate::{
    contents::Contents,
    finding::{Finding, Lead, OnProgress, Progress, Verdict},
    job::Ledger,
    unicode::composed,
    walk::Listing,
};

/// Moves are found by what an ETag is, so that no object has to be read for that. A move fails a
/// comparison as a missing file does, so a weak digest does no harm.
const MD5: Algorithm = Algorithm::named("md5");
/// A file is read for at most so many kinds of digest.
const MAX_READS: usize = 4;

pub(super) struct Stray {
    side: usize,
    name: Vec<u8>,
    listing: Listing,
    /// Whether this run owes its finding.
    is_due: bool,
}

impl Stray {
    pub fn new(side: usize, name: Vec<u8>, listing: Listing, is_due: bool) -> Self {
        Self {
            side,
            name,
            listing,
            is_due,
        }
    }

    /// `contents` may have no digest.
    fn finding(&self, mut contents: Contents) -> Finding {
        let verdict = match self.side {
            ORIGINAL => Verdict::Missing("the copy lacks it".into()),
            _ => Verdict::New,
        };
        contents
            .sums
            .sort_by(|one, other| (one.part_count, &one.hex).cmp(&(other.part_count, &other.hex)));
        Finding {
            size_bytes: self.listing.size_bytes,
            lead: Some(Lead::Contents(contents)),
            ..Finding::new(path_of(&self.name), verdict, 1)
        }
    }
}

/// Takes out those whose names differ only in Unicode form, if each side has one such name. Returns
/// the pairs that this run owes, which go by the original's name.
pub(super) fn pair_forms(strays: &mut Vec<Stray>) -> Vec<Pair> {
    let mut by_form = HashMap::<_, [Vec<usize>; 2]>::new();
    for (place, stray) in strays
        .iter()
        .enumerate()
        .filter(|(_, stray)| !stray.name.is_ascii())
    {
        by_form.entry(composed(&stray.name)).or_default()[stray.side].push(place);
    }
    let unique = by_form.into_values().filter_map(|[originals, copies]| {
        match (&originals[..], &copies[..]) {
            (&[original], &[copy]) => Some([original, copy]),
            _ => None,
        }
    });
    let mut slots: Vec<_> = mem::take(strays).into_iter().map(Some).collect();
    let mut pairs = Vec::new();
    for places in BTreeSet::from_iter(unique) {
        let [original, copy] = places.map(|place| slots[place].take().expect("it has one form"));
        if original.is_due {
            pairs.push(Pair::new(
                original.name,
                Some(copy.name),
                [original.listing, copy.listing],
            ));
        }
    }
    strays.extend(slots.into_iter().flatten());
    pairs
}

impl<H: SourceServer> Comparison<H>
where
    anyhow::Error: From<H::Error>,
{
    /// Enters each as missing or new. One is read only if the other side has a stray of its size.
    pub(super) async fn report_strays(
        &self,
        mut strays: Vec<Stray>,
        ledger: &mut Ledger,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<()> {
        for stretch in strays.chunks_mut(STRETCH_PAIRS) {
            self.find_sizes(stretch).await?;
        }
        // For each side and size, the numbers of parts that its strays' digests will be of.
        let mut part_counts = HashMap::<_, BTreeSet<u32>>::new();
        for stray in &strays {
            if let Some(size_bytes @ 1..) = stray.listing.size_bytes {
                let count = self
                    .e_tag(stray)
                    .map_or(0, |e_tag| e_tag.sums[0].part_count);
                part_counts
                    .entry((stray.side, size_bytes))
                    .or_default()
                    .insert(count);
            }
        }
        strays.retain(|stray| stray.is_due);
        ledger.expect(strays.len() as u64);
        let order = ledger.order();
        let mut enter = |progress| ledger.enter(progress, on_progress);
        for stretch in strays.chunks(STRETCH_PAIRS) {
            self.report_stretch(stretch, &part_counts, order, &mut enter)
                .await?;
        }
        Ok(())
    }

    fn e_tag(&self, stray: &Stray) -> Option<Contents> {
        e_tag_of(&stray.listing).filter(|_| self.trusts_stored)
    }

    fn task(&self, id: usize, stray: &Stray, parts: Parts) -> (usize, FileTask) {
        (
            stray.side,
            self.sides[stray.side].task(id, &stray.name, MD5, parts),
        )
    }

    async fn find_sizes(&self, strays: &mut [Stray]) -> Result<()> {
        let unsized_strays = strays
            .iter()
            .enumerate()
            .filter(|(_, stray)| stray.listing.size_bytes.is_none());
        let tasks = unsized_strays
            .map(|(id, stray)| self.task(id, stray, Parts::Head(0)))
            .collect();
        self.hash(tasks, Order::InTurn, |reading| {
            if let Reading::File(id, _, Ok(head)) = reading {
                strays[id].listing.size_bytes = Some(head.size_bytes);
            }
            Ok(())
        })
        .await
    }

    async fn report_stretch(
        &self,
        strays: &[Stray],
        part_counts: &HashMap<(usize, u64), BTreeSet<u32>>,
        order: Order,
        enter: &mut OnProgress<'_>,
    ) -> Result<()> {
        let mut tasks = Vec::new();
        // How many reads each still awaits, and what the others have found.
        let mut awaited = HashMap::new();
        for (id, stray) in strays.iter().enumerate() {
            let other_side = if stray.side == COPY { ORIGINAL } else { COPY };
            let rivals = stray
                .listing
                .size_bytes
                .and_then(|size| part_counts.get(&(other_side, size)));
            match (self.e_tag(stray), rivals) {
                (None, Some(counts)) => {
                    let parts = |&count| {
                        if count == 0 {
                            Parts::Whole
                        } else {
                            Parts::Counting(count)
                        }
                    };
                    tasks.extend(
                        counts
                            .iter()
                            .take(MAX_READS)
                            .map(|count| self.task(id, stray, parts(count))),
                    );
                    awaited.insert(id, (counts.len().min(MAX_READS), Contents::default()));
                }
                (e_tag, _) => enter(Progress::Finding(stray.finding(e_tag.unwrap_or_default())))?,
            }
        }
        self.hash(tasks, order, |reading| {
            let Reading::File(id, _, read) = reading else {
                return enter(Progress::Pause);
            };
            let (count, contents) = awaited.get_mut(&id).expect("it was asked for");
            // One that cannot be read is missing or new all the same.
            if let Ok(read) = read {
                contents.add(read);
            }
            *count -= 1;
            match count {
                0 => enter(Progress::Finding(strays[id].finding(mem::take(contents)))),
                _ => Ok(()),
            }
        })
        .await
    }
}
