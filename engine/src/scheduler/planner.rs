//! The scheduling policy, all of it: where a task waits, which turn a free worker takes next, and
//! how far that turn goes. It has no clock, lock or thread.

use std::{sync::OnceLock, time::Duration};

use hashlane_hashes::{BackendInfo, FamilySupport};

use crate::{
    config::OnCallers,
    piece::Piece,
    task::{Demand, Span},
};

/// The most that one lane advances in a turn. It bounds how long a small request or a
/// cancellation waits: a fraction of a millisecond on a CPU, a few in a simulator.
const SLICE_BYTES: usize = 32 * 1024;
const SIMULATED_SLICE_BYTES: usize = 16 * 1024;
/// Full lanes on a CPU run this many slices in a turn, unless small calls are expected. A turn pushes
/// the queue out of the cache, so short ones cost several percent.
const UNHURRIED_SLICES: usize = 4;
/// Hashing this much on the spot costs less than waking a worker and being woken by it.
const INLINE_BYTES: usize = 8 * 1024;
/// The longest that ready data waits for the next stream to join it.
const SHORT_WAIT: Duration = Duration::from_micros(750);
/// The longest that it waits in all: while streams keep joining, or while its own are held up by
/// their other algorithms anyway. A fast algorithm would otherwise run in lanes that are mostly empty.
const LONG_WAIT: Duration = Duration::from_millis(60);
/// A small message is at most a gathered start, a run of blocks and an end.
const EXPRESS_STEPS: usize = 3;
/// A tenant is behind once it has had this many slices fewer than another. Full turns alone put
/// tenants a few slices apart.
const BEHIND_SLICES: usize = 16;
/// The most slices that a tenant is owed. It makes up for the gaps in a tenant's uploads, and bounds
/// how long the others wait for one that was idle.
const MAX_LAG_SLICES: usize = 128;

/// What is fixed about one backend.
pub(crate) struct Planner {
    pub workers: usize,
    /// What the backend has promised of each group, and what it has measured since.
    groups: Vec<(GroupLanes, OnceLock<GroupLanes>)>,
    slice_bytes: usize,
    runs_on_caller: bool,
    on_callers: OnCallers,
}

/// The lanes of one group of families.
#[derive(Clone, Copy)]
pub(crate) struct GroupLanes {
    pub count: usize,
    /// The fewest jobs that are worth running together.
    break_even: usize,
}

impl From<&FamilySupport> for GroupLanes {
    fn from(support: &FamilySupport) -> Self {
        Self {
            count: support.lanes,
            break_even: support.break_even_lanes,
        }
    }
}

/// How many tasks a request has, counting those still to come.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TaskCount {
    One,
    Several,
}

/// The two queues of a group.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum QueueClass {
    /// Small requests and the ends of large ones, which one turn finishes.
    Express,
    /// The rest, which advance by a slice in each turn.
    Bulk,
}

/// What a free worker sees.
pub(super) struct Snapshot<'a> {
    /// Only the groups in which something waits, in order.
    pub groups: &'a [GroupView],
    /// What each worker is doing.
    pub loads: &'a [Option<BulkLoad>],
    pub history: History,
}

#[derive(Clone, Copy, Default)]
pub(super) struct GroupView {
    pub group: usize,
    pub has_express: bool,
    /// The lanes that its bulk tasks could fill.
    pub ready: usize,
    /// How long the oldest of them has had data.
    pub waited: Duration,
    /// How long ago the latest of them got data.
    pub joined_ago: Option<Duration>,
    /// Its streams in mid-upload, whether or not they have data now.
    pub uploading: usize,
    /// Whether the oldest tasks all belong to streams that have other algorithms too.
    pub shares_data: bool,
    /// `has_express` and `ready`, for only the tenants that are behind.
    pub has_express_behind: bool,
    pub ready_behind: usize,
}

/// The lanes that a worker has filled with bulk tasks.
#[derive(Clone, Copy)]
pub(super) struct BulkLoad {
    pub group: usize,
    pub lanes: usize,
}

/// The latest turns. Classes alternate and groups rotate, so that none starves.
#[derive(Clone, Copy, Default)]
pub(super) struct History {
    last_class: Option<QueueClass>,
    express_group: Option<usize>,
    bulk_group: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Turn {
    /// Take tasks until they have this many bytes.
    Express { group: usize, bytes: usize },
    /// Take tasks until they fill this many lanes.
    Bulk { group: usize, lanes: usize },
    /// Wait this long for more tasks to fill the lanes.
    Linger(Duration),
    /// There is nothing to do that another worker will not do better.
    Sleep,
}

impl History {
    pub fn record(&mut self, class: QueueClass, group: usize) {
        self.last_class = Some(class);
        match class {
            QueueClass::Express => self.express_group = Some(group),
            QueueClass::Bulk => self.bulk_group = Some(group),
        }
    }
}

impl Planner {
    pub fn new(info: &BackendInfo, cpu_workers: usize, on_callers: OnCallers) -> Self {
        let lanes_of = |group| {
            let support = info
                .families
                .iter()
                .find(|support| support.group == group)?;
            Some((support.into(), OnceLock::new()))
        };
        Self {
            workers: if info.runs_on_caller { cpu_workers } else { 1 },
            groups: (0..).map_while(lanes_of).collect(),
            slice_bytes: if info.simulated {
                SIMULATED_SLICE_BYTES
            } else {
                SLICE_BYTES
            },
            runs_on_caller: info.runs_on_caller,
            on_callers,
        }
    }

    pub(super) fn group_count(&self) -> usize {
        self.groups.len()
    }

    pub fn lanes(&self, group: usize) -> GroupLanes {
        let (promised, measured) = &self.groups[group];
        *measured.get().unwrap_or(promised)
    }

    /// Comes before a group's first task is queued.
    pub(super) fn learn(&self, group: usize, measure: impl FnOnce() -> GroupLanes) {
        self.groups[group].1.get_or_init(measure);
    }

    /// How a batch's items become tasks.
    pub fn bundling(&self, group: usize) -> Bundling {
        Bundling {
            item_bytes: self.slice_bytes,
            total_bytes: self.turn_bytes(group),
        }
    }

    /// Whether the caller should hash it on the spot.
    pub(super) fn runs_inline(&self, group: usize, demand: Demand, shares_data: bool) -> bool {
        let is_callers = match self.on_callers {
            OnCallers::SmallPieces => false,
            OnCallers::WithoutLanes => self.lanes(group).count == 1,
            OnCallers::Everything => true,
        };
        self.runs_on_caller && (demand.pending <= INLINE_BYTES || is_callers && !shares_data)
    }

    /// Whether somebody is likely to care how soon its reply comes.
    pub(super) fn is_small_call(&self, demand: Demand, task_count: TaskCount) -> bool {
        demand.span == Span::Whole && self.class(demand, task_count) == QueueClass::Express
    }

    /// The queue for a task that has just got data. After a turn, every task is bulk.
    pub(super) fn class(&self, demand: Demand, task_count: TaskCount) -> QueueClass {
        let is_small = demand.pending <= self.slice_bytes && demand.span != Span::Middle;
        match is_small && task_count == TaskCount::One {
            true => QueueClass::Express,
            false => QueueClass::Bulk,
        }
    }

    /// How many slices a bulk task's next turn is worth. A bundle runs whole.
    pub(super) fn slices(&self, demand: Demand) -> usize {
        match demand.next_piece {
            Some(_) => 1,
            None => demand.pending.div_ceil(self.slice_bytes),
        }
    }

    pub(super) fn is_behind(&self, lag: usize) -> bool {
        lag >= BEHIND_SLICES * self.slice_bytes
    }

    pub(super) fn max_lag(&self) -> usize {
        MAX_LAG_SLICES * self.slice_bytes
    }

    /// While tenants that are behind have work, the turn is theirs.
    pub(super) fn next_turn(&self, now: &Snapshot<'_>) -> Turn {
        let is_owed = |view: &GroupView| view.has_express_behind || view.ready_behind > 0;
        match now.groups.iter().any(is_owed) {
            true => self.choose(
                now,
                |view| view.has_express_behind,
                |view| self.owed_turn(view),
            ),
            false => self.choose(
                now,
                |view| view.has_express,
                |view| self.bulk_turn(view, now),
            ),
        }
    }

    /// Picks among the turns that the groups call for.
    fn choose(
        &self,
        now: &Snapshot<'_>,
        has_express: impl Fn(&GroupView) -> bool,
        bulk_turn: impl Fn(&GroupView) -> Turn,
    ) -> Turn {
        let after = |last: Option<usize>| {
            let start = now.groups.partition_point(|view| Some(view.group) <= last);
            now.groups[start..].iter().chain(&now.groups[..start])
        };
        let express = after(now.history.express_group)
            .find(|view| has_express(view))
            .map(|view| Turn::Express {
                group: view.group,
                bytes: self.turn_bytes(view.group),
            });
        let urgency = |turn: &Turn| match *turn {
            Turn::Bulk { .. } | Turn::Express { .. } => Duration::ZERO,
            Turn::Linger(time) => time,
            Turn::Sleep => Duration::MAX,
        };
        let bulk = after(now.history.bulk_group).map(bulk_turn);
        match (bulk.min_by_key(urgency).unwrap_or(Turn::Sleep), express) {
            (bulk @ Turn::Bulk { .. }, _)
                if now.history.last_class == Some(QueueClass::Express) =>
            {
                bulk
            }
            (bulk, express) => express.unwrap_or(bulk),
        }
    }

    /// What the bulk tasks of tenants that are behind call for. On a CPU a stream runs about twice as
    /// fast alone as in a lane, and a tenant with few streams could not catch up otherwise.
    fn owed_turn(&self, view: &GroupView) -> Turn {
        let group = view.group;
        let ready = view.ready_behind;
        let GroupLanes { count, break_even } = self.lanes(group);
        let are_few = ready <= self.workers || ready < break_even || break_even > count;
        match ready {
            0 => Turn::Sleep,
            _ if are_few && self.runs_on_caller => Turn::Bulk { group, lanes: 1 },
            _ => Turn::Bulk {
                group,
                lanes: count,
            },
        }
    }

    /// What one group's bulk tasks call for.
    fn bulk_turn(&self, view: &GroupView, now: &Snapshot<'_>) -> Turn {
        let GroupView {
            group,
            ready,
            waited,
            uploading,
            ..
        } = *view;
        let GroupLanes { count, break_even } = self.lanes(group);
        let running = || {
            now.loads
                .iter()
                .flatten()
                .filter(|load| load.group == group)
        };
        let present = ready + running().map(|load| load.lanes).sum::<usize>();
        let joins_well = |load: &BulkLoad| (break_even..=count).contains(&(load.lanes + ready));
        let fill = |lanes| Turn::Bulk { group, lanes };
        let max_wait = self.max_wait(view, now);
        if ready == 0 {
            Turn::Sleep
        } else if present.max(uploading) <= self.workers || break_even > count {
            fill(1)
        } else if ready >= count {
            fill(count)
        } else if running().any(joins_well) {
            Turn::Sleep
        } else if uploading > present && uploading >= break_even && waited < max_wait {
            Turn::Linger(max_wait - waited)
        } else if ready >= break_even {
            fill(ready)
        } else {
            fill(1)
        }
    }

    fn max_wait(&self, view: &GroupView, now: &Snapshot<'_>) -> Duration {
        let is_running = |load: &BulkLoad| load.group != view.group;
        let is_full = |other: &GroupView| other.ready >= self.lanes(other.group).count;
        let others_are_busy =
            || now.loads.iter().flatten().any(is_running) || now.groups.iter().any(is_full);
        let could_fill = view.uploading >= self.lanes(view.group).count;
        if !could_fill {
            SHORT_WAIT
        } else if view.shares_data && others_are_busy() {
            LONG_WAIT
        } else {
            let until_latest = view
                .waited
                .saturating_sub(view.joined_ago.unwrap_or(view.waited));
            // The more that have come, the likelier it is that the next is only held up.
            LONG_WAIT.min(until_latest + SHORT_WAIT * view.ready.min(8) as u32)
        }
    }

    /// The most that a lane advances in a bulk turn which fills this many lanes.
    pub(super) fn turn_length(&self, group: usize, filled: usize, is_hurried: bool) -> usize {
        match self.runs_on_caller && filled >= self.lanes(group).count && !is_hurried {
            true => UNHURRIED_SLICES * self.slice_bytes,
            false => self.slice_bytes,
        }
    }

    /// A stitched turn has nobody to share lanes with, and so nobody who waits to join it.
    pub(super) fn stitched_turn_length(&self, is_hurried: bool) -> usize {
        match is_hurried {
            true => self.slice_bytes,
            false => UNHURRIED_SLICES * self.slice_bytes,
        }
    }

    /// How far each task goes in a turn's next step, or `None` at the turn's end.
    ///
    /// Bulk lanes advance by the shortest piece, until the turn's length is used or one falls empty.
    /// Express tasks run whole, and the backend refills its lanes from among them.
    pub(super) fn next_stride(
        &self,
        class: QueueClass,
        so_far: Steps,
        demands: impl ExactSizeIterator<Item = Demand>,
    ) -> Option<usize> {
        let left = so_far.bytes_left;
        match class {
            _ if demands.len() == 0 => None,
            QueueClass::Express => (so_far.count < EXPRESS_STEPS).then_some(self.slice_bytes),
            QueueClass::Bulk if left == 0 || demands.len() < so_far.tasks => None,
            QueueClass::Bulk => {
                let shortest = demands.filter_map(|demand| demand.next_piece).min();
                Some(shortest.unwrap_or(left).clamp(1, left))
            }
        }
    }

    /// The share of its lanes that a turn fills, unless it is a thread that has none.
    pub(super) fn occupancy(&self, group: usize, filled: usize) -> Option<f64> {
        let lanes = self.lanes(group).count;
        (lanes > 1 || !self.runs_on_caller).then(|| (filled as f64 / lanes as f64).min(1.0))
    }

    fn turn_bytes(&self, group: usize) -> usize {
        self.lanes(group).count * self.slice_bytes
    }
}

/// What a turn has done so far.
#[derive(Clone, Copy)]
pub(super) struct Steps {
    /// How many tasks it began with.
    pub tasks: usize,
    pub count: usize,
    /// What is left of the turn's length.
    pub bytes_left: usize,
}

/// A bundle runs in one step, so it holds about as much as a step of full lanes.
#[derive(Clone, Copy)]
pub(crate) struct Bundling {
    item_bytes: usize,
    total_bytes: usize,
}

impl Bundling {
    /// How many of the first items, of these sizes, go in one task. A large one goes alone.
    pub fn count(self, sizes: impl Iterator<Item = usize>) -> usize {
        let mut room = self.total_bytes;
        let fitting = sizes.take_while(|&size| {
            let fits = room > 0 && size <= self.item_bytes;
            room = room.saturating_sub(Piece::cost_of_last(size));
            fits
        });
        fitting.count().max(1)
    }
}

#[cfg(test)]
mod tests;
