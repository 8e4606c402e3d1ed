//! However a stream arrives, its cuts are those of each chunker's crate and its digests the reference's.

mod support;

use std::sync::Arc;

use bytes::Bytes;
use fastcdc::v2020::{FastCDC, Normalization};
use hashlane_cpu::CpuBackend;
use hashlane_engine::{Chunk, ChunkStream, Chunker, Engine};
use hashlane_hashes::{Algorithm, reference};
use mincdc::{MinCdcHash4, SliceChunker};
use proptest::{prelude::*, test_runner::RngSeed};
use support::Stepper;

fn engine() -> Engine {
    support::engine(
        vec![Arc::new(CpuBackend::with_break_even("auto", 2).unwrap())],
        2,
    )
}

/// Noise with runs of zeros, in which only the greatest size cuts.
fn data(seed: u64, len: usize) -> Bytes {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut data = vec![0; len];
    for run in data.chunks_mut(20_000).filter(|_| !seed.is_multiple_of(4)) {
        if random.u8(..8) > 0 {
            random.fill(run);
        }
    }
    data.into()
}

fn crate_sizes(data: &[u8], [min, average, max]: [usize; 3]) -> Vec<u64> {
    let chunks = FastCDC::with_level(data, min, average, max, Normalization::Level2);
    chunks.map(|chunk| chunk.length as u64).collect()
}

/// The segments' lengths repeat until the data is used up.
#[tokio::main(flavor = "current_thread")]
async fn chunks(mut stream: ChunkStream, mut data: Bytes, lengths: &[usize]) -> Vec<Chunk> {
    let mut chunks = Vec::new();
    let mut lengths = lengths.iter().cycle();
    while !data.is_empty() {
        let segments = [(); 2].map(|()| data.split_to(data.len().min(*lengths.next().unwrap())));
        stream.write(segments).await.unwrap();
        while stream.is_full() {
            chunks.extend(stream.next_page().await.unwrap());
        }
    }
    stream.end();
    while !stream.is_idle() {
        chunks.extend(stream.next_page().await.unwrap());
    }
    assert_eq!(
        stream.summary().await.unwrap().chunk_count,
        chunks.len() as u64
    );
    chunks
}

fn sizes(chunks: &[Chunk]) -> Vec<u64> {
    chunks.iter().map(|chunk| chunk.size_bytes).collect()
}

fn open(engine: &Engine, algorithm: Algorithm, [min, average, max]: [usize; 3]) -> ChunkStream {
    let chunker = Chunker::new("fastcdc", min, average, max).unwrap();
    engine.open_chunks(algorithm, "", chunker, false).unwrap()
}

fn chunk_sizes() -> impl Strategy<Value = [usize; 3]> {
    (8..17u32, 0..1000usize, 0..=8usize, 1..6usize).prop_map(|(bits, more, eighths, times)| {
        let average = (1 << bits) + 2 * more;
        [
            (average * eighths / 16 * 2).max(64),
            average,
            (average * times).max(1024),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn cuts_and_digests_never_depend_on_the_segments(
        algorithm in proptest::sample::select(vec!["sha512/256", "sha3-256", "blake2b", "blake3"]),
        limits in chunk_sizes(),
        seed in any::<u64>(),
        len in 0..600_000usize,
        lengths in prop::collection::vec(prop_oneof![1..5usize, 1..9000usize, 1..300_000usize], 1..5),
    ) {
        let algorithm = Algorithm::named(algorithm);
        let data = data(seed, len);
        let chunks = chunks(open(&engine(), algorithm, limits), data.clone(), &lengths);
        prop_assert_eq!(sizes(&chunks), crate_sizes(&data, limits));
        for chunk in chunks {
            let part = &data[chunk.offset as usize..][..chunk.size_bytes as usize];
            prop_assert_eq!(chunk.digest, reference::hash(algorithm, part));
        }
    }

    #[test]
    fn mincdcs_cuts_are_the_crates(
        [min, average, max] in chunk_sizes(),
        seed in any::<u64>(),
        len in prop_oneof![0..3000usize, 0..600_000usize],
        lengths in prop::collection::vec(prop_oneof![1..5usize, 1..9000usize, 1..300_000usize], 1..5),
    ) {
        let data = data(seed, len);
        let chunker = Chunker::new("mincdc", min, average, max).unwrap();
        let engine = engine();
        let stream = engine.open_chunks(Algorithm::default(), "", chunker, false).unwrap();
        let expected = SliceChunker::new(&data, min, max, MinCdcHash4::new());
        let expected: Vec<_> = expected.map(|chunk| chunk.len() as u64).collect();
        prop_assert_eq!(sizes(&chunks(stream, data.clone(), &lengths)), expected);
    }
}

/// The pytest suite holds the cuts of a whole stream to casync's own.
#[test]
fn casyncs_cuts_never_depend_on_the_segments() {
    let engine = engine();
    let data = data(1, 100_000);
    let cut = |lengths: &[usize]| {
        let chunker = Chunker::new("casync", 65, 300, 1025).unwrap();
        let stream = engine.open_chunks(Algorithm::default(), "", chunker, false);
        chunks(stream.unwrap(), data.clone(), lengths)
    };
    for lengths in [&[1][..], &[47], &[48], &[49], &[7, 64, 1000], &[4099]] {
        assert_eq!(cut(lengths), cut(&[data.len()]), "{lengths:?}");
    }
}

/// FastCDC does not look at an odd last byte, so a stream that ends at a cut may lose that cut.
#[test]
fn a_stream_may_end_at_any_byte() {
    let engine = engine();
    let limits = [64, 256, 1024];
    let data = data(1, 2000);
    for len in 0..data.len() {
        for lengths in [1, len.max(1)] {
            let stream = open(&engine, Algorithm::default(), limits);
            let chunks = chunks(stream, data.slice(..len), &[lengths]);
            assert_eq!(sizes(&chunks), crate_sizes(&data[..len], limits), "{len}");
        }
    }
}

#[tokio::test]
async fn a_chunk_is_hashed_where_it_lies_before_its_end_has_come() {
    let (device, stepper) = Stepper::backend("device", 1);
    let engine = support::engine(vec![device], 1);
    let mut stream = open(&engine, Algorithm::default(), [1 << 16, 1 << 17, 1 << 18]);
    let segment = data(1, 1 << 14);
    stream.write([segment.clone()]).await.unwrap();
    assert_eq!(
        stepper.entered(),
        [(segment.as_ptr().addr(), segment.len())]
    );
    assert_eq!(stream.held_bytes(), 0);
    drop(stepper);
}
