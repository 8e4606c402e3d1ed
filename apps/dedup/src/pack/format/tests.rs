use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::Naming;

fn entry(number: u8) -> Entry {
    Entry {
        id: ChunkId([number; 32]),
        size_bytes: 100 + usize::from(number),
    }
}

fn sample() -> (Index, Table) {
    let index = Index {
        naming: Naming::default(),
        sizes: [64, 128, 256],
        entries: [0, 1, 2, 1, 3].map(entry).into(),
    };
    let delta = |span, members: &[_], bases: &[_]| Delta {
        span,
        members: members.into(),
        bases: bases.into(),
    };
    let version = |deltas| Version {
        checksum: [7; 32],
        deltas,
    };
    let table = Table {
        chunks: (0..6).map(entry).collect(),
        frames: vec![30..40, 40..45, 45..99, 99..100],
        versions: vec![
            version(vec![delta(0..9, &[0, 2], &[5, 1]), delta(9..20, &[3], &[])]),
            version(vec![delta(20..30, &[1], &[4])]),
        ],
    };
    (index, table)
}

fn read(bytes: &[u8], index: &Index) -> Result<Table, FormatError> {
    let header = Header::read(bytes, index)?;
    let stored = bytes.get(HEADER_BYTES..header.table_span().end as usize);
    Table::read(stored.ok_or(FormatError::Truncated)?, &header, index)
}

#[test]
fn a_table_reads_as_it_was_written_and_no_part_of_it_does() {
    let (index, table) = sample();
    let bytes = table.with_header(&index).unwrap();
    assert_eq!(read(&bytes, &index), Ok(table));
    for length in 0..bytes.len() {
        assert!(read(&bytes[..length], &index).is_err(), "{length}");
    }
}

#[test]
fn no_flipped_bit_gives_another_table() {
    let (index, table) = sample();
    let bytes = table.with_header(&index).unwrap();
    for bit in 0..8 * bytes.len() {
        let mut damaged = bytes.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(read(&damaged, &index).ok().is_none_or(|read| read == table));
    }
}

/// What the rest of the code relies on.
fn assert_sound(table: &Table, index: &Index) {
    assert_eq!(table.frames.len(), index.distinct().len());
    let mut end = 0;
    for version in &table.versions {
        let members = version.deltas.iter().flat_map(|delta| &delta.members);
        assert!(members.is_sorted_by(|one, next| one < next));
        for delta in &version.deltas {
            assert!(*delta.members.last().unwrap() < table.frames.len() as u32);
            assert!(table.size_of(&delta.bases) <= 4 * (table.size_of(&delta.members) + 256));
            assert!(delta.span.start == end && !delta.span.is_empty());
            end = delta.span.end;
        }
    }
    assert!(table.frames[0].start == end && table.body_bytes() < 1 << 20);
}

proptest! {
    // For a long run, set PROPTEST_CASES.
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Each edit replaces up to two words with up to two others.
    #[test]
    fn a_lying_table_is_refused_or_sound(edits in prop::collection::vec(
        (
            any::<prop::sample::Index>(),
            0..3usize,
            prop::collection::vec(prop_oneof![0..8u32, u32::MAX - 8.., any::<u32>()], 0..3),
        ),
        1..4,
    )) {
        let (index, table) = sample();
        let mut bytes = table.encode();
        for (place, removed, words) in edits {
            let start = 4 * place.index(bytes.len() / 4);
            let end = bytes.len().min(start + 4 * removed);
            bytes.splice(start..end, words.into_iter().flat_map(u32::to_le_bytes));
        }
        if let Ok(table) = Table::decode(&bytes, &index) {
            assert_sound(&table, &index);
            prop_assert_eq!(table.encode(), bytes);
        }
    }
}
