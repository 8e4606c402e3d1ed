//! However data is split and mixed, the digests are the reference's.

mod support;

use std::sync::Arc;

use hashlane_cpu::CpuBackend;
use hashlane_engine::{Checkpoint, Engine};
use hashlane_hashes::{Algorithm, reference};
use proptest::{prelude::*, test_runner::RngSeed};
use support::pattern;

/// A low threshold, so that the lanes run on processors where they would not pay.
fn engine(workers: usize) -> Engine {
    let backend = CpuBackend::with_break_even("auto", 2).unwrap();
    support::engine(vec![Arc::new(backend)], workers)
}

fn algorithm() -> impl Strategy<Value = Algorithm> {
    prop_oneof![
        proptest::sample::select(Algorithm::examples().collect::<Vec<_>>()),
        Just(Algorithm::default()),
        (1..512u16).prop_filter_map("a legal t", Algorithm::sha512_t),
    ]
}

/// Around a block, the gathering size, the inline size and a slice, and far above them.
fn length() -> impl Strategy<Value = usize> {
    prop_oneof![
        0..300usize,
        3900..4300usize,
        7900..8400usize,
        32500..33000usize,
        0..400_000usize
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn concurrent_streams(
        workers in 1..4usize,
        uploads in prop::collection::vec((algorithm(), prop::collection::vec(length(), 0..8)), 1..12),
    ) {
        let engine = engine(workers);
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let running: Vec<_> = uploads.into_iter().map(|(algorithm, lengths)| {
            let mut stream = engine.open(algorithm, "cpu").unwrap();
            let mut data = pattern(lengths.iter().sum());
            let expected = reference::hash(algorithm, &data);
            (expected, runtime.spawn(async move {
                for length in lengths {
                    stream.write([data.split_to(length)]).await.unwrap();
                }
                stream.finish().await.unwrap().digest
            }))
        }).collect();
        for (expected, digest) in running {
            prop_assert_eq!(runtime.block_on(digest).unwrap(), expected);
        }
    }

    #[test]
    fn several_algorithms_cross_checkpoints_together(
        algorithms in prop::collection::vec(algorithm(), 1..=Checkpoint::MAX_ALGORITHMS),
        // Each with whether a checkpoint follows.
        writes in prop::collection::vec((prop_oneof![length(), (0..40usize).prop_map(|n| 64 * n)], any::<bool>()), 0..6),
    ) {
        let engine = engine(2);
        let data = pattern(writes.iter().map(|write| write.0).sum());
        let start = Checkpoint::start_with(algorithms[0], &algorithms[1..]).unwrap();
        let hashed = tokio::runtime::Runtime::new().unwrap().block_on(async {
            let mut stream = engine.resume(&start, "").unwrap();
            let mut rest = data.clone();
            for (length, suspends) in writes {
                stream.write([rest.split_to(length)]).await.unwrap();
                if suspends {
                    let token = stream.suspend().await.unwrap().0.to_bytes();
                    stream = engine.resume(&Checkpoint::from_bytes(&token).unwrap(), "").unwrap();
                }
            }
            stream.finish().await.unwrap()
        });
        let extras = hashed.receipt.extra_digests.iter().map(|extra| extra.digests[0]);
        let expected: Vec<_> = algorithms
            .iter()
            .map(|&algorithm| reference::hash(algorithm, &data))
            .collect();
        prop_assert_eq!([hashed.digest].into_iter().chain(extras).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn batches(algorithm in algorithm(), lengths in prop::collection::vec(length(), 0..40)) {
        let data = pattern(400_100);
        let items: Vec<_> = lengths
            .iter()
            .enumerate()
            .map(|(at, len)| data.slice(at..at + len))
            .collect();
        let expected: Vec<_> = items.iter().map(|item| reference::hash(algorithm, item)).collect();
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let batch = runtime.block_on(engine(2).hash_batch(algorithm, "", items)).unwrap();
        prop_assert_eq!(batch.digests, expected);
        prop_assert_eq!(batch.receipt.size_bytes, lengths.iter().sum::<usize>() as u64);
    }
}
