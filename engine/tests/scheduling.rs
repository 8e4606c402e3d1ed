//! What the scheduler hands to a backend, watched one step at a time.

mod support;

use hashlane_engine::{Engine, Error};
use hashlane_hashes::{Algorithm, FamilySupport, Fault, reference};
use support::{Stepper, begin, holds, pattern};

const ALGORITHM: Algorithm = Algorithm::SHA512_256;
const MIB: usize = 1 << 20;

fn stepped(lanes: usize) -> (Engine, Stepper) {
    let (backend, stepper) = Stepper::backend("device", lanes);
    (support::engine(vec![backend], 1), stepper)
}

#[test]
fn waiting_messages_fill_the_lanes_and_are_hashed_in_place() {
    let (engine, stepper) = stepped(4);
    let messages = [(); 4].map(|()| pattern(MIB));
    let _first = begin(engine.hash(ALGORITHM, "", messages[0].clone()));
    assert_eq!(stepper.entered().len(), 1);
    let _others = [1, 2, 3].map(|i| begin(engine.hash(ALGORITHM, "", messages[i].clone())));
    let step = stepper.next();
    assert!(messages.iter().all(|message| holds(&step, message)));
    assert!(
        step.iter()
            .all(|&(_, len)| len == step[0].1 && len < MIB / 8)
    );
}

fn stepped_cpu(workers: usize) -> (Engine, Stepper) {
    let mut info = support::device_info("cpu", 4);
    info.families.push(FamilySupport {
        group: 1,
        ..FamilySupport::new(Algorithm::SHA256.family(), "reference", 1)
    });
    info.runs_on_caller = true;
    let (backend, stepper) = Stepper::with_info(info);
    (support::engine(vec![backend], workers), stepper)
}

#[test]
fn sha256_streams_spread_over_the_workers() {
    let (engine, stepper) = stepped_cpu(3);
    let _all = [(); 4].map(|()| begin(engine.hash(Algorithm::SHA256, "", pattern(MIB))));
    assert_eq!([(); 3].map(|()| stepper.entered().len()), [1; 3]);
}

#[test]
fn sha256_streams_take_no_lanes_and_alternate_with_those_that_do() {
    let (engine, stepper) = stepped_cpu(1);
    let start = |algorithm| begin(engine.hash(algorithm, "", pattern(MIB)));
    let _first = start(Algorithm::SHA256);
    stepper.entered();
    let _others = [Algorithm::SHA256, ALGORITHM]
        .repeat(3)
        .into_iter()
        .map(start)
        .collect::<Vec<_>>();
    assert_eq!([(); 4].map(|()| stepper.next().len()), [3, 1, 3, 1]);
}

#[test]
fn a_small_request_overtakes_a_queue_of_large_ones() {
    let (engine, stepper) = stepped(2);
    let _large = [(); 20].map(|()| begin(engine.hash(ALGORITHM, "", pattern(MIB))));
    stepper.entered();
    let _small = begin(engine.hash(ALGORITHM, "", pattern(77)));
    assert!(matches!(stepper.next()[..], [(_, 77)]));
}

#[test]
fn small_requests_do_not_starve_a_large_one() {
    let (engine, stepper) = stepped(1);
    let large = pattern(MIB);
    let _large = begin(engine.hash(ALGORITHM, "", large.clone()));
    stepper.entered();
    let _small: Vec<_> = (0..500)
        .map(|_| begin(engine.hash(ALGORITHM, "", pattern(1000))))
        .collect();
    assert!((0..2).any(|_| holds(&stepper.next(), &large)));
}

#[tokio::test]
async fn a_cancelled_request_leaves_its_lane_and_its_neighbour_unharmed() {
    let (engine, stepper) = stepped(2);
    let kept = pattern(MIB);
    let cancelled = pattern(MIB + 1);
    let survivor = begin(engine.hash(ALGORITHM, "", kept.clone()));
    stepper.entered();
    let victim = begin(engine.hash(ALGORITHM, "", cancelled.clone()));
    assert!(holds(&stepper.next(), &cancelled));
    drop(victim);
    assert!(!holds(&stepper.next(), &cancelled));
    assert!(cancelled.is_unique());
    drop(stepper);
    assert_eq!(
        survivor.await.unwrap().digest,
        reference::hash(ALGORITHM, &kept)
    );
}

#[tokio::test]
async fn a_write_waits_until_the_backend_catches_up() {
    let (engine, stepper) = stepped(1);
    let mut stream = engine.open(ALGORITHM, "").unwrap();
    let write = begin(stream.write([pattern(2 * MIB)]));
    drop(stepper);
    write.await.unwrap();
    assert_eq!(
        stream.finish().await.unwrap().receipt.size_bytes,
        2 * MIB as u64
    );
}

#[tokio::test]
async fn a_fault_gives_an_error_and_no_digest() {
    let (engine, stepper) = stepped(1);
    let request = begin(engine.hash(ALGORITHM, "device", pattern(MIB)));
    stepper.entered();
    stepper.end_step(Some(Fault::Device(5)));
    assert!(matches!(request.await, Err(Error::BackendFailed { .. })));
}

#[test]
fn a_batch_of_many_items_gets_no_more_than_a_stream() {
    for item_bytes in [100, 20_000, 100_000] {
        let (engine, stepper) = stepped(2);
        let items = vec![pattern(item_bytes); 8 * MIB / item_bytes];
        let message = pattern(8 * MIB);
        let _batch = begin(engine.hash_batch(ALGORITHM, "", items));
        stepper.entered();
        let _others = [(); 4].map(|()| begin(engine.hash(ALGORITHM, "", message.clone())));
        let mut streams = 0;
        let mut batch = 0;
        for job in (0..100).flat_map(|_| stepper.next()) {
            *(if holds(&[job], &message) {
                &mut streams
            } else {
                &mut batch
            }) += job.1;
        }
        assert!(
            batch > 0 && batch < streams / 2,
            "{item_bytes}: {batch}, {streams}"
        );
    }
}
