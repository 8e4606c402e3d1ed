//! The tasks that have data and no lane. A task is here at most once, so the open requests bound it.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    plan::{Plan, Shape, Situation},
    uploaders::Uploaders,
};
use crate::task::{Demand, Task};

pub(super) struct Entry {
    pub task: Arc<Task>,
    pub demand: Demand,
    /// When the task got its data, or last ran in full lanes. Patience counts from here.
    pub ready_since: Instant,
    pub had_turn: bool,
    /// Whether the backend has no lanes for it.
    pub serial: bool,
}

pub(super) enum Assignment {
    /// Tasks that one turn will finish.
    Express(Vec<Entry>),
    /// Tasks to advance by a slice.
    Bulk(Vec<Entry>),
    Linger(Duration),
    Sleep,
}

pub(super) struct Queue {
    shape: Shape,
    /// Small requests, and the ends of large ones. They go first.
    express: VecDeque<Entry>,
    /// Larger ones that share lanes, round robin.
    bulk: VecDeque<Entry>,
    /// Larger ones that cannot. Each takes a worker to itself, and the plan never sees them.
    serial: VecDeque<Entry>,
    /// Turns alternate while several kinds wait, so that none starves.
    large_is_due: bool,
    serial_is_due: bool,
    /// The lanes that each worker has filled with bulk tasks.
    loads: Vec<usize>,
    pub uploaders: Uploaders,
    /// Whether a worker is already waiting for the lanes to fill.
    pub lingering: bool,
    pub closed: bool,
}

impl Queue {
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            express: VecDeque::new(),
            bulk: VecDeque::new(),
            serial: VecDeque::new(),
            large_is_due: false,
            serial_is_due: false,
            loads: vec![0; shape.workers],
            uploaders: Uploaders::new(Instant::now()),
            lingering: false,
            closed: false,
        }
    }

    pub fn push_new(&mut self, task: Arc<Task>, demand: Demand, serial: bool, now: Instant) {
        self.push(Entry {
            task,
            demand,
            ready_since: now,
            had_turn: false,
            serial,
        });
    }

    /// Ends a worker's turn.
    pub fn put_back(&mut self, worker: usize, unfinished: Vec<Entry>) {
        self.loads[worker] = 0;
        unfinished.into_iter().for_each(|entry| self.push(entry));
    }

    fn push(&mut self, entry: Entry) {
        let Demand {
            pending, midway, ..
        } = entry.demand;
        if pending <= self.shape.slice_bytes && !midway && !entry.had_turn {
            self.express.push_back(entry);
        } else if entry.serial {
            self.serial.push_back(entry);
        } else {
            self.bulk.push_back(entry);
        }
    }

    pub fn needs_worker(&self) -> bool {
        let enough = if self.lingering { self.shape.lanes } else { 1 };
        !self.express.is_empty() || !self.serial.is_empty() || self.ready() >= enough
    }

    pub fn assign(&mut self, worker: usize, now: Instant) -> Assignment {
        let oldest = self
            .bulk
            .iter()
            .take(self.shape.lanes)
            .map(|entry| entry.ready_since)
            .min();
        let plan = self.shape.plan(&Situation {
            ready: self.ready(),
            waited: oldest.map_or(Duration::ZERO, |since| now - since),
            uploading: self.uploaders.count(now),
            loads: &self.loads,
        });
        let large_may_go = self.large_is_due || self.express.is_empty();
        let serial_is_next = self.serial_is_due || !matches!(plan, Plan::Fill(_));
        match plan {
            _ if large_may_go && serial_is_next && !self.serial.is_empty() => {
                (self.large_is_due, self.serial_is_due) = (false, false);
                Assignment::Bulk(take(&mut self.serial, 1, |_| 1))
            }
            Plan::Fill(lanes) if large_may_go => {
                (self.large_is_due, self.serial_is_due) = (false, true);
                let entries = take(&mut self.bulk, lanes, |demand| demand.width);
                self.loads[worker] = entries.iter().map(|entry| entry.demand.width).sum();
                Assignment::Bulk(entries)
            }
            _ if !self.express.is_empty() => {
                self.large_is_due = !self.bulk.is_empty() || !self.serial.is_empty();
                let turn_bytes = self.shape.lanes * self.shape.slice_bytes;
                Assignment::Express(take(&mut self.express, turn_bytes, |demand| demand.pending))
            }
            Plan::Linger(time) if !self.lingering => Assignment::Linger(time),
            _ => Assignment::Sleep,
        }
    }

    /// The lanes that bulk tasks could fill, counted only as far as any plan cares.
    fn ready(&self) -> usize {
        let enough = self.shape.lanes.max(self.shape.workers + 1);
        self.bulk
            .iter()
            .take(enough)
            .map(|entry| entry.demand.width)
            .sum()
    }
}

/// Takes from the front until the entries' sizes reach `goal`.
fn take(queue: &mut VecDeque<Entry>, goal: usize, size: impl Fn(&Demand) -> usize) -> Vec<Entry> {
    let (mut taken, mut total) = (Vec::new(), 0);
    while total < goal
        && let Some(entry) = queue.pop_front()
    {
        total += size(&entry.demand);
        taken.push(entry);
    }
    taken
}
