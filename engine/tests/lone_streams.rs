//! What makes a stream fast that has nobody to share lanes with.

mod support;

use std::sync::{Arc, Mutex, mpsc};

use hashlane_cpu::OnDemandCpu;
use hashlane_engine::{Checkpoint, Config, Engine, OnCallers};
use hashlane_hashes::{
    Algorithm, Backend, BackendInfo, Family, FamilySupport, Job, RunCost, reference,
};
use support::{begin, pattern};

const PIECE: usize = 256 * 1024;

fn named(name: &str) -> Algorithm {
    name.parse().unwrap()
}

fn of_command(on_callers: OnCallers) -> Engine {
    let mut config = Config::new(vec![Arc::new(OnDemandCpu::new("auto").unwrap())]);
    config.serves_one_command = true;
    config.on_callers = on_callers;
    Engine::start(config).unwrap()
}

/// It stitches MD5 with SHA-256, tells the families of each step, and waits while the gate is held.
struct Stitching {
    info: BackendInfo,
    steps: mpsc::Sender<Vec<Family>>,
    gate: Arc<Mutex<()>>,
}

impl Backend for Stitching {
    fn info(&self) -> &BackendInfo {
        &self.info
    }

    fn run(&self, jobs: &mut [Job<'_>]) -> RunCost {
        let _ = self.steps.send(jobs.iter().map(|job| job.family).collect());
        drop(self.gate.lock());
        for job in jobs {
            job.state = reference::run(job);
        }
        RunCost::default()
    }

    fn stitches(&self, _among: &[Family]) -> Vec<Vec<Family>> {
        vec![vec![named("md5").family(), named("sha256").family()]]
    }
}

#[test]
fn stitched_digests_meet_in_one_step_although_other_workers_are_free() {
    let algorithms = ["sha256", "sha1", "md5"].map(named);
    let mut info = support::device_info("cpu", 1);
    info.runs_on_caller = true;
    let support_of = |(group, algorithm): (usize, &Algorithm)| FamilySupport {
        group,
        ..FamilySupport::new(algorithm.family(), "reference", 1)
    };
    info.families = algorithms.iter().enumerate().map(support_of).collect();
    let (sender, steps) = mpsc::channel();
    let gate = Arc::new(Mutex::new(()));
    let backend = Stitching {
        info,
        steps: sender,
        gate: gate.clone(),
    };
    let engine = support::engine(vec![Arc::new(backend)], 3);

    let data = pattern(8 * PIECE);
    let from = Checkpoint::start_with(algorithms[0], &algorithms[1..]).unwrap();
    let held = gate.lock().unwrap();
    let work = begin(
        engine
            .resume(&from, "")
            .unwrap()
            .finish_with([data.clone()]),
    );
    drop(held);
    let runtime = tokio::runtime::Builder::new_current_thread().build();
    let digests = runtime.unwrap().block_on(work).unwrap().digests();
    assert_eq!(digests, algorithms.map(|of| reference::hash(of, &data)));

    // The first of the two may be a turn ahead.
    let (stitched, apart): (Vec<_>, Vec<_>) = steps.try_iter().partition(|step| step.len() > 1);
    let sha1 = algorithms[1].family();
    assert!(stitched.len() >= 15 && stitched.iter().all(|step| !step.contains(&sha1)));
    assert!(apart.iter().filter(|step| step[0] != sha1).count() <= 4);
}

#[tokio::test]
async fn a_command_gets_the_same_digests_wherever_it_hashes_and_pauses() {
    let data = pattern(3 * PIECE + 5000);
    let cuts = [
        PIECE,
        2 * PIECE,
        2 * PIECE,
        2 * PIECE + 1024,
        3 * PIECE,
        data.len(),
    ];
    for on_callers in [
        OnCallers::SmallPieces,
        OnCallers::WithoutLanes,
        OnCallers::Everything,
    ] {
        let engine = of_command(on_callers);
        for names in [
            &["blake3"][..],
            &["blake2b"],
            &["crc32"],
            &["md5", "sha256", "blake3", "sha512", "sha1", "sha384"],
        ] {
            let algorithms: Vec<_> = names.iter().copied().map(named).collect();
            let expected: Vec<_> = algorithms
                .iter()
                .map(|&of| reference::hash(of, &data))
                .collect();
            for pause in 0..cuts.len() {
                let from = Checkpoint::start_with(algorithms[0], &algorithms[1..]).unwrap();
                let mut stream = engine.resume(&from, "").unwrap();
                for (index, &end) in cuts.iter().enumerate() {
                    let start = stream.size_bytes() as usize;
                    stream.write([data.slice(start..end)]).await.unwrap();
                    if index == pause {
                        let token = stream.suspend().await.unwrap().0.to_bytes();
                        let from = Checkpoint::from_bytes(&token).unwrap();
                        stream = engine.resume(&from, "").unwrap();
                    }
                }
                assert_eq!(stream.finish().await.unwrap().digests(), expected);
            }
        }
    }
}
