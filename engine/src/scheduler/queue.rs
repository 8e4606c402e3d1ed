//! The tasks that have data and no lane, as the planner sees them. It decides nothing itself.
//!
//! A task is here at most once, so the open requests bound it.

use std::{cmp::Reverse, collections::VecDeque, sync::Arc, time::Instant};

use super::{
    fair_queue::{FairQueue, Shares},
    planner::{BulkLoad, GroupView, History, Planner, QueueClass, Snapshot, Turn},
    uploads::ActiveUploads,
};
use crate::task::{Demand, Task};

pub(super) struct QueuedTask {
    pub task: Arc<Task>,
    pub group: usize,
    pub demand: Demand,
    /// When the task got its data, or last ran in full lanes. The wait for full lanes counts from
    /// here.
    pub ready_since: Instant,
    /// When it last joined the queue.
    pub queued_at: Instant,
    pub had_turn: bool,
    pub shares_data: bool,
}

/// The jobs that can share lanes.
struct LaneGroup {
    /// The first `waiting_tenants` have tasks. The rest are empty, and kept to save allocations.
    tenants: Vec<TenantQueue>,
    waiting_tenants: usize,
    last_joined: Option<Instant>,
    uploads: ActiveUploads,
}

/// One tenant's tasks in one group.
struct TenantQueue {
    tenant: usize,
    express: VecDeque<QueuedTask>,
    bulk: FairQueue<QueuedTask>,
    /// The lanes that the bulk tasks could fill.
    ready: usize,
}

/// A message whose stitched tasks a worker is running.
struct Stitching {
    stitch: u64,
    /// Those that got data meanwhile. Another worker would run them apart, and they would stay apart.
    late: Vec<QueuedTask>,
}

pub(super) struct Queue {
    groups: Vec<LaneGroup>,
    shares: Shares,
    loads: Vec<Option<BulkLoad>>,
    /// For each worker.
    stitching: Vec<Option<Stitching>>,
    history: History,
    /// Kept between snapshots, to save an allocation.
    views: Vec<GroupView>,
    /// Until when a worker is already waiting for lanes to fill.
    pub lingering_until: Option<Instant>,
    /// The workers that wait for work, and how many of those have been woken and are yet to run.
    pub sleeping: usize,
    pub woken: usize,
    pub is_closed: bool,
}

impl LaneGroup {
    fn waiting(&self) -> &[TenantQueue] {
        &self.tenants[..self.waiting_tenants]
    }

    fn queue_of(&mut self, entry: &QueuedTask) -> &mut TenantQueue {
        let tenant = entry.task.owner.caller.tenant_number();
        let known = self
            .waiting()
            .iter()
            .position(|queue| queue.tenant == tenant);
        let index = known.unwrap_or(self.waiting_tenants);
        self.waiting_tenants = self.waiting_tenants.max(index + 1);
        if index == self.tenants.len() {
            self.tenants.push(TenantQueue {
                tenant,
                express: VecDeque::new(),
                bulk: FairQueue::new(),
                ready: 0,
            });
        }
        self.tenants[index].tenant = tenant;
        &mut self.tenants[index]
    }

    /// Takes from the tenant that is furthest behind first.
    fn take(
        &mut self,
        shares: &Shares,
        pop: impl Fn(&mut TenantQueue) -> Option<QueuedTask>,
        goal: usize,
        size: impl Fn(Demand) -> usize,
    ) -> (Vec<QueuedTask>, usize) {
        let waiting = &mut self.tenants[..self.waiting_tenants];
        waiting.sort_by_key(|queue| Reverse(shares.lag(queue.tenant)));
        let taken = take(|| waiting.iter_mut().find_map(&pop), goal, size);
        self.set_empty_aside();
        taken
    }

    fn take_stitched(&mut self, stitch: u64) -> Option<QueuedTask> {
        let waiting = &mut self.tenants[..self.waiting_tenants];
        let taken = waiting.iter_mut().find_map(|queue| {
            let is_wanted = |entry: &QueuedTask| entry.task.owner.stitch == Some(stitch);
            let entry = queue.bulk.take_only(is_wanted)?;
            queue.ready -= entry.demand.width;
            Some(entry)
        })?;
        self.set_empty_aside();
        Some(taken)
    }

    fn set_empty_aside(&mut self) {
        let waiting = &mut self.tenants[..self.waiting_tenants];
        let is_empty = |queue: &TenantQueue| queue.ready == 0 && queue.express.is_empty();
        waiting.sort_by_key(is_empty);
        self.waiting_tenants = waiting.partition_point(|queue| !is_empty(queue));
    }
}

impl Queue {
    pub fn new(planner: &Planner, now: Instant) -> Self {
        let group = |_| LaneGroup {
            tenants: Vec::new(),
            waiting_tenants: 0,
            last_joined: None,
            uploads: ActiveUploads::new(now),
        };
        Self {
            groups: (0..planner.group_count()).map(group).collect(),
            shares: Shares::new(planner.max_lag()),
            loads: vec![None; planner.workers],
            stitching: (0..planner.workers).map(|_| None).collect(),
            history: History::default(),
            views: Vec::new(),
            lingering_until: None,
            sleeping: 0,
            woken: 0,
            is_closed: false,
        }
    }

    pub fn uploads(&mut self, group: usize) -> &mut ActiveUploads {
        &mut self.groups[group].uploads
    }

    pub fn push(&mut self, planner: &Planner, class: QueueClass, entry: QueuedTask) {
        if let Some(stitch) = entry.task.owner.stitch
            && let Some(running) = self
                .stitching
                .iter_mut()
                .flatten()
                .find(|of| of.stitch == stitch)
        {
            return running.late.push(entry);
        }
        let group = &mut self.groups[entry.group];
        match class {
            QueueClass::Express => group.queue_of(&entry).express.push_back(entry),
            QueueClass::Bulk => {
                group.last_joined = Some(entry.ready_since);
                let queue = group.queue_of(&entry);
                queue.ready += entry.demand.width;
                queue
                    .bulk
                    .push(entry.task.owner.id, planner.slices(entry.demand), entry);
            }
        }
    }

    /// What a free worker should do now. One that lingers is enough, if it wakes in time.
    pub fn next_turn(&mut self, planner: &Planner, now: Instant) -> Turn {
        self.views.clear();
        for (index, group) in self.groups.iter_mut().enumerate() {
            if group.waiting_tenants == 0 {
                continue;
            }
            let mut view = GroupView {
                group: index,
                joined_ago: group.last_joined.map(|time| now - time),
                shares_data: true,
                uploading: group.uploads.count(now),
                ..GroupView::default()
            };
            for queue in group.waiting() {
                view.has_express |= !queue.express.is_empty();
                view.ready += queue.ready;
                if planner.is_behind(self.shares.lag(queue.tenant)) {
                    view.has_express_behind |= !queue.express.is_empty();
                    view.ready_behind += queue.ready;
                }
            }
            let firsts = group.waiting().iter().flat_map(|queue| queue.bulk.firsts());
            for entry in firsts.take(planner.lanes(index).count) {
                view.waited = view.waited.max(now - entry.ready_since);
                view.shares_data &= entry.shares_data;
            }
            self.views.push(view);
        }
        let snapshot = Snapshot {
            groups: &self.views,
            loads: &self.loads,
            history: self.history,
        };
        match planner.next_turn(&snapshot) {
            Turn::Linger(time) if self.lingering_until.is_some_and(|end| end <= now + time) => {
                Turn::Sleep
            }
            turn => turn,
        }
    }

    pub fn take_express(&mut self, group: usize, bytes: usize) -> Vec<QueuedTask> {
        self.history.record(QueueClass::Express, group);
        let pop = |queue: &mut TenantQueue| queue.express.pop_front();
        self.groups[group]
            .take(&self.shares, pop, bytes, |demand| demand.pending)
            .0
    }

    pub fn take_bulk(&mut self, worker: usize, group: usize, lanes: usize) -> Vec<QueuedTask> {
        self.history.record(QueueClass::Bulk, group);
        let pop = |queue: &mut TenantQueue| {
            queue
                .bulk
                .pop()
                .inspect(|entry| queue.ready -= entry.demand.width)
        };
        let (entries, lanes) =
            self.groups[group].take(&self.shares, pop, lanes, |demand| demand.width);
        self.loads[worker] = Some(BulkLoad { group, lanes });
        entries
    }

    /// Adds to a lone task those that are stitched with it, and says whether it has any such.
    pub fn take_stitched(&mut self, worker: usize, entries: &mut Vec<QueuedTask>) -> bool {
        let [lone] = &entries[..] else {
            return false;
        };
        let Some(stitch) = lone.task.owner.stitch else {
            return false;
        };
        let groups = self.groups.iter_mut();
        entries.extend(groups.filter_map(|group| group.take_stitched(stitch)));
        let late = Vec::new();
        self.stitching[worker] = Some(Stitching { stitch, late });
        true
    }

    /// Counts work that has been done for a tenant.
    pub fn charge(&mut self, tenant: usize, bytes: usize) {
        self.shares.charge(tenant, bytes);
    }

    /// Ends a worker's turn.
    pub fn put_back(&mut self, planner: &Planner, worker: usize, mut rest: Vec<QueuedTask>) {
        self.loads[worker] = None;
        if let Some(stitching) = self.stitching[worker].take() {
            rest.extend(stitching.late);
        }
        for entry in rest {
            let queue = self.groups[entry.group].queue_of(&entry);
            queue.ready += entry.demand.width;
            queue
                .bulk
                .put_back(entry.task.owner.id, planner.slices(entry.demand), entry);
        }
    }
}

/// Takes entries until their sizes reach `goal`, and drops the cancelled ones on the way.
fn take(
    mut next: impl FnMut() -> Option<QueuedTask>,
    goal: usize,
    size: impl Fn(Demand) -> usize,
) -> (Vec<QueuedTask>, usize) {
    let mut taken = Vec::new();
    let mut total = 0;
    while total < goal
        && let Some(entry) = next()
    {
        if !entry.task.owner.cancellation.is_cancelled() {
            total += size(entry.demand);
            taken.push(entry);
        }
    }
    (taken, total)
}
