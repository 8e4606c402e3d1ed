//! Finds the cheapest proof that a copy equals its original.
//!
//! A checksum that a service has stored is tried first, against the other side. One that matches
//! counts. One that differs proves nothing, since the ETag of an encrypted object is no MD5 and part
//! sizes may be guessed. So a pair is called changed only once both copies have been read.

use std::{
    io::{self, ErrorKind},
    mem,
};

use anyhow::Result;
use hashlane_files::{FileTask, Parts, SourceServer};
use hashlane_storage::{Bucket, cause};
use hashlane_types::Objects;

use super::{
    Comparison,
    side::{COPY, ORIGINAL, e_tag_of, path_of},
};
use crate::{
    contents::{Contents, Difference, Sum},
    finding::{Finding, Mark, Match, Proof, Respelled, Verdict},
    list::Respelling,
    walk::Listing,
};

/// From this size on, asking for an object's checksums costs less than a read for the wrong one.
const WORTH_ASKING_BYTES: u64 = 8 << 20;

/// A file that both sides have.
pub(super) struct Pair {
    name: Vec<u8>,
    /// If it is in another Unicode form.
    copy_name: Option<Vec<u8>>,
    state: State,
}

enum State {
    /// What the listings' ETags say.
    Listed([Option<Contents>; 2]),
    Trying(Box<Trials>),
    /// No stored checksum can prove it.
    Unproved,
    /// Both copies are being read. It holds the first result.
    Reading(Option<io::Result<Contents>>),
    /// With the copy's size.
    Settled(Box<(Verdict, Option<u64>)>),
    Told,
}

/// The stored checksums of one copy, which the other is read for.
struct Trials {
    /// The side that has stored them.
    holder: usize,
    size_bytes: u64,
    /// The last is in hand.
    tried: Vec<(Sum, Parts)>,
    /// From the last to the first. `None` until the service has been asked.
    untried: Option<Vec<(Sum, Layout)>>,
}

/// How hard to look for the part sizes of a composite checksum.
#[derive(Clone, Copy)]
enum Layout {
    /// Nearly every uploader makes all but the last part equal.
    LikeTheFirst,
    EachPart,
}

impl Pair {
    pub fn new(name: Vec<u8>, copy_name: Option<Vec<u8>>, listings: [Listing; 2]) -> Self {
        let state = State::Listed(listings.each_ref().map(e_tag_of));
        Self {
            name,
            copy_name,
            state,
        }
    }

    pub fn is_open(&self) -> bool {
        !matches!(self.state, State::Settled(_) | State::Told)
    }

    fn name_on(&self, side: usize) -> &[u8] {
        self.copy_name
            .as_ref()
            .filter(|_| side == COPY)
            .unwrap_or(&self.name)
    }

    /// Once, after it has been settled.
    pub fn take_finding(&mut self) -> Option<Finding> {
        if self.is_open() {
            return None;
        }
        let State::Settled(settled) = mem::replace(&mut self.state, State::Told) else {
            return None;
        };
        let (verdict, size_bytes) = *settled;
        let original = self.copy_name.as_ref().map(|_| path_of(&self.name));
        Some(Finding {
            size_bytes,
            respelled: original.clone().map(|listed| Respelled {
                how: Respelling::UnicodeForm,
                listed,
            }),
            mark: original.map(Mark::Name),
            ..Finding::new(path_of(self.name_on(COPY)), verdict, 1)
        })
    }

    /// Returns what to read next, and on which side. That is nothing once it is settled.
    pub async fn plan<H: SourceServer>(
        &mut self,
        comparison: &Comparison<H>,
        id: usize,
    ) -> Result<Vec<(usize, FileTask)>>
    where
        anyhow::Error: From<H::Error>,
    {
        let sides = &comparison.sides;
        let object = |side: usize| {
            let bucket = sides[side].bucket().filter(|_| comparison.trusts_stored)?;
            Some((bucket, sides[side].whole_name(self.name_on(side))))
        };
        let objects = [ORIGINAL, COPY].map(object);
        // Boxed, since most pairs need no request, and a future is moved several times.
        self.state = match (mem::replace(&mut self.state, State::Unproved), &objects) {
            (State::Listed(_), [None, None]) => State::Unproved,
            (State::Listed(e_tags), [Some(original), Some(copy)]) => {
                Box::pin(between_buckets(e_tags, [original, copy])).await?
            }
            (State::Listed(mut e_tags), [original, _]) => {
                let holder = if original.is_some() { ORIGINAL } else { COPY };
                let mut trials = Trials::new(holder);
                if let Some(Contents {
                    size_bytes,
                    mut sums,
                }) = e_tags[holder].take()
                    && size_bytes < WORTH_ASKING_BYTES
                    && sums[0].part_count == 0
                {
                    trials.size_bytes = size_bytes;
                    trials.tried.push((sums.remove(0), Parts::Whole));
                    return Ok(self.try_last(trials, comparison, id));
                }
                State::Trying(trials)
            }
            (state, _) => state,
        };
        match mem::replace(&mut self.state, State::Reading(None)) {
            State::Trying(mut trials) => {
                let holder = trials.holder;
                let object = objects[holder].as_ref().expect("it has checksums");
                if Box::pin(trials.choose_next(object, sides[1 - holder].is_remote())).await? {
                    return Ok(self.try_last(trials, comparison, id));
                }
            }
            settled @ State::Settled(_) => {
                self.state = settled;
                return Ok(Vec::new());
            }
            _ => {}
        }
        let task = |side: usize| {
            (
                side,
                sides[side].task(id, self.name_on(side), comparison.algorithm, Parts::Whole),
            )
        };
        Ok([ORIGINAL, COPY].map(task).into())
    }

    fn try_last<H: SourceServer>(
        &mut self,
        trials: Box<Trials>,
        comparison: &Comparison<H>,
        id: usize,
    ) -> Vec<(usize, FileTask)>
    where
        anyhow::Error: From<H::Error>,
    {
        let side = 1 - trials.holder;
        let (sum, parts) = trials.tried.last().expect("one was chosen");
        let task =
            comparison.sides[side].task(id, self.name_on(side), sum.algorithm, parts.clone());
        self.state = State::Trying(trials);
        vec![(side, task)]
    }

    /// Takes the result of a read that `plan` has asked for.
    pub fn take_reading<H: SourceServer>(
        &mut self,
        comparison: &Comparison<H>,
        side: usize,
        read: io::Result<Contents>,
    ) where
        anyhow::Error: From<H::Error>,
    {
        let unreadable = |side: usize, error: io::Error| {
            settled(
                Verdict::Unreadable(comparison.sides[side].about(&self.name, &cause(&error))),
                None,
            )
        };
        self.state = match (mem::replace(&mut self.state, State::Told), read) {
            (State::Trying(trials), Ok(read)) => trials.after(&read),
            // A file that is far larger than its object has too many parts.
            (State::Trying(_), Err(error)) if error.kind() == ErrorKind::Other => State::Unproved,
            (State::Trying(_), Err(error)) => unreadable(side, error),
            (State::Reading(None), read) => State::Reading(Some(read)),
            (State::Reading(Some(other)), read) => match if side == COPY {
                (other, read)
            } else {
                (read, other)
            } {
                (Ok(original), Ok(copy)) => after_reading(original, copy),
                (Err(error), _) => unreadable(ORIGINAL, error),
                (_, Err(error)) => unreadable(COPY, error),
            },
            _ => unreachable!("no read was asked for"),
        };
    }
}

/// A bucket, and a name in it.
type Object<'a> = (&'a Bucket, Vec<u8>);

fn settled(verdict: Verdict, size_bytes: Option<u64>) -> State {
    State::Settled((verdict, size_bytes).into())
}

fn matched(original: &Contents, copy: &Contents, proof: Proof) -> Option<State> {
    let by = Match::new(original.common_sum(copy)?.algorithm, proof);
    Some(settled(Verdict::Matched(by), Some(copy.size_bytes)))
}

fn after_reading(original: Contents, copy: Contents) -> State {
    matched(&original, &copy, Proof::Read).unwrap_or_else(|| {
        let difference = Difference {
            expected: original.sums[0].to_string(),
            actual: copy.sums,
            expected_size_bytes: Some(original.size_bytes),
            part_count: 0,
        };
        settled(Verdict::Changed(difference), Some(copy.size_bytes))
    })
}

async fn stored((bucket, name): &Object<'_>) -> Result<Contents> {
    let attested = bucket.attested(name).await?;
    Ok(
        attested.map_or_else(Contents::default, |attested| Contents {
            size_bytes: attested.size_bytes,
            sums: attested.checksums.into_iter().map(Sum::from).collect(),
        }),
    )
}

async fn between_buckets(
    e_tags: [Option<Contents>; 2],
    objects: [&Object<'_>; 2],
) -> Result<State> {
    if let [Some(original), Some(copy)] = &e_tags
        && let Some(state) = matched(original, copy, Proof::BothStored)
    {
        return Ok(state);
    }
    let mut both = [
        stored(objects[ORIGINAL]).await?,
        stored(objects[COPY]).await?,
    ];
    if let Some(state) = matched(&both[ORIGINAL], &both[COPY], Proof::BothStored) {
        return Ok(state);
    }
    // Each trial is a download, so there is only one. An ETag is the least sure to be a digest.
    let has_more_than_e_tag = |side: usize| {
        both[side].sums.iter().any(|sum| {
            e_tags[side]
                .as_ref()
                .is_none_or(|e_tag| e_tag.sums[0] != *sum)
        })
    };
    let holder = [COPY, ORIGINAL]
        .into_iter()
        .find(|&side| has_more_than_e_tag(side));
    let holder = holder.unwrap_or(if both[COPY].sums.is_empty() {
        ORIGINAL
    } else {
        COPY
    });
    let Contents { size_bytes, sums } = mem::take(&mut both[holder]);
    let first = sums.into_iter().next().map(|sum| (sum, Layout::EachPart));
    Ok(State::Trying(Box::new(Trials {
        size_bytes,
        untried: Some(Vec::from_iter(first)),
        ..*Trials::new(holder)
    })))
}

impl Trials {
    fn new(holder: usize) -> Box<Self> {
        Box::new(Self {
            holder,
            size_bytes: 0,
            tried: Vec::new(),
            untried: None,
        })
    }

    /// Returns whether there is another trial, which is then in hand.
    async fn choose_next(&mut self, object: &Object<'_>, is_read_by_server: bool) -> Result<bool> {
        if self.untried.is_none() {
            let Contents { size_bytes, sums } = stored(object).await?;
            let trials = sums
                .into_iter()
                .flat_map(|sum| [(sum.clone(), Layout::LikeTheFirst), (sum, Layout::EachPart)]);
            self.untried = Some(trials.rev().collect());
            self.size_bytes = size_bytes;
        }
        while let Some((sum, layout)) = self.untried.as_mut().and_then(Vec::pop) {
            let Some(parts) = self.parts_for(object, sum.part_count, layout).await? else {
                continue;
            };
            let is_possible = !(is_read_by_server && matches!(parts, Parts::Uneven(_)));
            let trial = (sum, parts);
            if is_possible && !self.tried.contains(&trial) {
                self.tried.push(trial);
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn parts_for(
        &self,
        (bucket, name): &Object<'_>,
        count: u32,
        layout: Layout,
    ) -> Result<Option<Parts>> {
        let size_bytes = self.size_bytes;
        Ok(match (count, layout) {
            (0, _) => Some(Parts::Whole),
            (1, _) => Some(Parts::Of(size_bytes.max(Objects::MIN_PART_BYTES))),
            (_, Layout::LikeTheFirst) => {
                let fits = |&first: &u64| {
                    first >= Objects::MIN_PART_BYTES
                        && size_bytes.div_ceil(first) == u64::from(count)
                };
                bucket
                    .part_bytes(name, 1)
                    .await?
                    .filter(fits)
                    .map(Parts::Of)
            }
            (_, Layout::EachPart) => {
                let sizes = bucket.part_sizes(name, size_bytes, count).await?;
                Some(sizes.map_or(Parts::Counting(count), Parts::sized))
            }
        })
    }

    /// What follows from the read for the trial in hand.
    fn after(self: Box<Self>, read: &Contents) -> State {
        let (sum, _) = self.tried.last().expect("one is in hand");
        if read.size_bytes != self.size_bytes {
            State::Unproved
        } else if read.sums.contains(sum) {
            settled(
                Verdict::Matched(Match::new(sum.algorithm, Proof::Stored)),
                Some(read.size_bytes),
            )
        } else {
            State::Trying(self)
        }
    }
}
