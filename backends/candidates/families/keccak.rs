//! The two sizes of Keccak that nobody uses, and round two's, whose padding names the digest's
//! length and the rate.

use super::{
    blocks::{Padding, for_each_block},
    rows::row,
};
use crate::{families::keccak::absorb_block, family::ReferenceInput, row::Row};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("keccak-224", 224, family!("keccak-224", 144, 25, LITTLE_64, run::<144>), |_, _| {}),
    row("keccak-384", 384, family!("keccak-384", 104, 25, LITTLE_64, run::<104>), |_, _| {}),
    row("keccak-224-round2", 224, family!("keccak-224-round2", 144, 25, LITTLE_64, run_old::<144>), |_, _| {}),
    row("keccak-256-round2", 256, family!("keccak-256-round2", 136, 25, LITTLE_64, run_old::<136>), |_, _| {}),
    row("keccak-384-round2", 384, family!("keccak-384-round2", 104, 25, LITTLE_64, run_old::<104>), |_, _| {}),
    row("keccak-512-round2", 512, family!("keccak-512-round2", 72, 25, LITTLE_64, run_old::<72>), |_, _| {}),
];

fn run<const RATE: u8>(state: &mut [u64], input: ReferenceInput<'_>) {
    absorb(state, input, RATE, &[1], &[0x80]);
}

fn run_old<const RATE: u8>(state: &mut [u64], input: ReferenceInput<'_>) {
    let digest_bytes = (200 - RATE) / 2;
    absorb(state, input, RATE, &[1, digest_bytes, RATE, 1], &[]);
}

fn absorb(state: &mut [u64], input: ReferenceInput<'_>, rate: u8, marker: &[u8], trailer: &[u8]) {
    let padding = Padding {
        marker,
        trailer,
        least_bytes: marker.len(),
    };
    for_each_block(input, rate.into(), padding, |block| {
        absorb_block(state, block.bytes)
    });
}
