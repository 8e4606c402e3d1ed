//! Engines and backends for the tests.
#![allow(dead_code, reason = "each test file uses a part")]

use std::{
    num::NonZeroUsize,
    sync::{Arc, Mutex, mpsc},
    time::Duration,
};

use bytes::Bytes;
use hashlane_engine::{Config, Engine};
use hashlane_hashes::{
    Backend, BackendInfo, FamilySupport, Fault, Job, RunCost, families::sha2::SHA512, reference,
};

pub fn pattern(len: usize) -> Bytes {
    (0..len).map(|index| (index % 251) as u8).collect()
}

pub fn engine(backends: Vec<Arc<dyn Backend>>, workers: usize) -> Engine {
    let mut config = Config::new(backends);
    config.workers = NonZeroUsize::new(workers).unwrap();
    Engine::start(config).unwrap()
}

pub fn device_info(name: &str, lanes: usize) -> BackendInfo {
    BackendInfo {
        name: name.into(),
        kernel: "reference".into(),
        families: vec![FamilySupport::new(SHA512, "reference", lanes)],
        runs_on_caller: false,
        simulated: false,
        projected_bytes_per_second: None,
        whole_messages: None,
    }
}

/// Where a job's data lies, and how long it is.
pub type Seen = (usize, usize);

pub fn holds(step: &[Seen], data: &Bytes) -> bool {
    let range = data.as_ptr().addr()..data.as_ptr().addr() + data.len();
    step.iter().any(|(address, _)| range.contains(address))
}

/// A device that shows each step to the test, and waits for its verdict.
struct Stepped {
    info: BackendInfo,
    steps: mpsc::Sender<Vec<Seen>>,
    verdicts: Mutex<mpsc::Receiver<Option<Fault>>>,
}

impl Backend for Stepped {
    fn info(&self) -> &BackendInfo {
        &self.info
    }

    fn run(&self, jobs: &mut [Job<'_>]) -> RunCost {
        let seen = jobs
            .iter()
            .map(|job| (job.data.as_ptr().addr(), job.data.len()));
        let _ = self.steps.send(seen.collect());
        // Once the test has dropped its end, the device runs freely.
        let fault = self.verdicts.lock().unwrap().recv().unwrap_or(None);
        for job in jobs {
            job.state = reference::run(job);
            job.fault = fault;
        }
        RunCost::default()
    }
}

pub struct Stepper {
    steps: mpsc::Receiver<Vec<Seen>>,
    verdicts: mpsc::Sender<Option<Fault>>,
}

impl Stepper {
    pub fn backend(name: &str, lanes: usize) -> (Arc<dyn Backend>, Self) {
        Self::with_info(device_info(name, lanes))
    }

    pub fn with_info(info: BackendInfo) -> (Arc<dyn Backend>, Self) {
        let (step_sender, steps) = mpsc::channel();
        let (verdicts, verdict_receiver) = mpsc::channel();
        let backend = Stepped {
            info,
            steps: step_sender,
            verdicts: Mutex::new(verdict_receiver),
        };
        (Arc::new(backend), Self { steps, verdicts })
    }

    /// Waits until the device is inside a step.
    pub fn entered(&self) -> Vec<Seen> {
        self.steps.recv_timeout(Duration::from_secs(60)).unwrap()
    }

    pub fn end_step(&self, fault: Option<Fault>) {
        self.verdicts.send(fault).unwrap();
    }

    pub fn next(&self) -> Vec<Seen> {
        self.end_step(None);
        self.entered()
    }
}

/// Runs a future up to its first wait, so that its work is queued.
pub fn begin<F: Future>(future: F) -> std::pin::Pin<Box<F>> {
    let mut future = Box::pin(future);
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    assert!(future.as_mut().poll(&mut context).is_pending());
    future
}
