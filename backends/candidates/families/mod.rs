//! The fourteen candidates of round two of the SHA-3 competition, and Edon-R, for comparison only.
//!
//! The registry is a constant, so `hashlane-hashes` compiles this folder as a module of its own,
//! with its feature `candidates`. Two sizes share a family if only their first states and the words
//! that make their digests differ.

/// Takes the name, the bytes of a block, the words of a state, their encoding, and the function.
macro_rules! family {
    ($name:literal, $block:literal, $words:literal, $encoding:ident, $run:expr $(, $field:ident: $value:expr)?) => {{
        static DEFINITION: crate::family::Definition = crate::family::Definition {
            $($field: $value,)?
            ..super::rows::definition($name, $block, $words, super::rows::$encoding, $run)
        };
        crate::family::Family(&DEFINITION)
    }};
}

/// A loop that is written out, so that each index and rotation in it is a constant.
macro_rules! unrolled {
    ($index:ident in [$($value:literal)*] $body:block) => {$({
        let $index: usize = $value;
        $body
    })*};
    ($index:ident in 0..8 $body:block) => {
        unrolled!($index in [0 1 2 3 4 5 6 7] $body)
    };
    ($index:ident in 0..16 $body:block) => {
        unrolled!($index in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] $body)
    };
}

mod aes;
mod blocks;
mod rows;
mod words;

mod blake;
mod bmw;
mod cubehash;
mod echo;
mod edonr;
mod fugue;
mod groestl;
mod hamsi;
mod hamsi_code;
mod jh;
mod keccak;
mod luffa;
mod shabal;
mod shavite;
mod simd;
mod skein;

pub(crate) use rows::joined;

use crate::row::Row;

const PARTS: [&[Row]; 15] = [
    blake::ROWS,
    bmw::ROWS,
    cubehash::ROWS,
    echo::ROWS,
    edonr::ROWS,
    fugue::ROWS,
    groestl::ROWS,
    hamsi::ROWS,
    jh::ROWS,
    keccak::ROWS,
    luffa::ROWS,
    shabal::ROWS,
    shavite::ROWS,
    simd::ROWS,
    skein::ROWS,
];

pub(crate) const ROWS: [Row; rows::count(&PARTS)] = joined(&PARTS);
