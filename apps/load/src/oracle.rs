//! The right answers, from code that no backend runs.

use bytes::Bytes;
use fastcdc::v2020::{Normalization, StreamCDC};
use hashlane_hashes::{Algorithm, Job, reference};
use hashlane_proto::v1::ChunkInfo;

use crate::message::Payload;

type Hash = fn(Algorithm, &mut dyn Iterator<Item = Bytes>) -> Vec<u8>;

/// The code that gives the right digests, and its name. The `cpu` backend has its SHA-256 and SHA-224
/// from `sha2`, so that crate cannot judge them, and no library has the other SHA-512/t.
pub(crate) fn implementation(algorithm: Algorithm) -> (&'static str, Hash) {
    match algorithm {
        Algorithm::SHA512_256 => ("the sha2 crate", by_sha2::<sha2::Sha512_256>),
        Algorithm::SHA512_224 => ("the sha2 crate", by_sha2::<sha2::Sha512_224>),
        Algorithm::SHA512 => ("the sha2 crate", by_sha2::<sha2::Sha512>),
        Algorithm::SHA384 => ("the sha2 crate", by_sha2::<sha2::Sha384>),
        Algorithm::SHA256 => ("the ring crate", sha256_by_ring),
        _ => ("hashlane's plain reference", by_reference),
    }
}

pub(crate) fn digest(algorithm: Algorithm, mut pieces: impl Iterator<Item = Bytes>) -> Bytes {
    implementation(algorithm).1(algorithm, &mut pieces).into()
}

pub(crate) fn joined_digests(algorithms: &[Algorithm], message: Payload) -> Bytes {
    algorithms
        .iter()
        .flat_map(|&algorithm| digest(algorithm, message))
        .collect()
}

fn by_sha2<D: sha2::Digest>(_: Algorithm, pieces: &mut dyn Iterator<Item = Bytes>) -> Vec<u8> {
    pieces.fold(D::new(), D::chain_update).finalize().to_vec()
}

fn sha256_by_ring(_: Algorithm, pieces: &mut dyn Iterator<Item = Bytes>) -> Vec<u8> {
    let mut context = ring::digest::Context::new(&ring::digest::SHA256);
    pieces.for_each(|piece| context.update(&piece));
    context.finish().as_ref().to_vec()
}

fn by_reference(algorithm: Algorithm, pieces: &mut dyn Iterator<Item = Bytes>) -> Vec<u8> {
    let family = algorithm.family();
    let mut state = algorithm.first_state();
    let mut before = 0;
    let mut held = Vec::new();
    for piece in pieces {
        held.extend_from_slice(&piece);
        let ready = held.len() - family.held_bytes(held.len() as u64);
        state = reference::run(&Job::new(family, state, before, &held[..ready], false));
        before += held.drain(..ready).len() as u64;
    }
    let state = reference::run(&Job::new(family, state, before, &held, true));
    algorithm.digest_of(&state).to_vec()
}

/// The chunks that the default chunker must give.
pub(crate) fn chunks(algorithm: Algorithm, message: Payload) -> Vec<ChunkInfo> {
    let cuts = StreamCDC::with_level(
        message,
        16 << 10,
        64 << 10,
        256 << 10,
        Normalization::Level2,
    );
    cuts.map(|chunk| chunk.expect("a message is always readable"))
        .map(|chunk| ChunkInfo {
            offset: chunk.offset,
            size_bytes: chunk.length as u64,
            digest: digest(algorithm, [chunk.data.into()].into_iter()),
        })
        .collect()
}

/// What `rsa-pkcs1` signs, by RFC 8017, section 9.2. The algorithm is one that the scheme takes.
pub(crate) fn digest_info(algorithm: Algorithm, digest: &[u8]) -> Bytes {
    let oid = algorithm.oid().unwrap_or_default();
    let oid_len = oid.len() as u8;
    let len = digest.len() as u8;
    let head = [0x30, oid_len + len + 8, 0x30, oid_len + 4, 0x06, oid_len];
    [&head[..], oid, &[0x05, 0x00, 0x04, len], digest]
        .concat()
        .into()
}
