//! The part of `Describe` that an engine has with or without a server.

use hashlane_hashes::{REGISTRY, Row, Strength};
use hashlane_signing::Prehasher;
use hashlane_types::{BackendStatus, FamilyStatus, Objects};

use crate::v1::{Algorithm, Backend, BackendFamily, DescribeResponse, Limits, Scheme};

/// It has no sources and no tenant, and of the limits only those on parts.
pub fn of_engine(backends: Vec<BackendStatus>, route: Vec<String>) -> DescribeResponse {
    DescribeResponse {
        backends: backends.into_iter().map(backend).collect(),
        limits: Some(Limits {
            min_part_bytes: Objects::MIN_PART_BYTES,
            max_parts: Objects::MAX_PARTS,
            ..Limits::default()
        }),
        algorithms: REGISTRY.iter().map(algorithm).collect(),
        route,
        schemes: Prehasher::schemes().iter().map(scheme).collect(),
        version: env!("CARGO_PKG_VERSION").into(),
        ..DescribeResponse::default()
    }
}

fn backend(status: BackendStatus) -> Backend {
    Backend {
        name: status.name,
        available: status.unavailable_reason.is_none(),
        simulated: status.simulated,
        lanes: status.lanes as u32,
        kernel: status.kernel,
        algorithms: status.algorithms,
        families: status.families.into_iter().map(family).collect(),
        unavailable_reason: status.unavailable_reason.unwrap_or_default(),
        workers: status.workers as u32,
        whole_messages_only: status.whole_messages_only,
        projected_bytes_per_second: status.projected_bytes_per_second.unwrap_or_default(),
        projected_clock_hz: status.projected_clock_hz.unwrap_or_default(),
        projected_sha256_clock_hz: status.projected_sha256_clock_hz.unwrap_or_default(),
    }
}

fn family(status: FamilyStatus) -> BackendFamily {
    BackendFamily {
        name: status.name,
        kernel: status.kernel,
        lanes: status.lanes as u32,
        area_luts: status.area_luts.unwrap_or_default(),
        flip_flops: status.flip_flops.unwrap_or_default(),
        chip: status.chip.unwrap_or_default(),
        projected_clock_hz: status.projected_clock_hz.unwrap_or_default(),
    }
}

fn algorithm(row: &Row) -> Algorithm {
    Algorithm {
        name: row.name.into(),
        family: row.family.name().into(),
        digest_bits: row.digest_bits().unwrap_or_default().into(),
        broken: row.strength == Strength::Broken,
        checksum: row.strength == Strength::Checksum,
        candidate: row.strength == Strength::Candidate,
        block_bytes: row.family.block_bytes() as u32,
    }
}

fn scheme(scheme: &hashlane_signing::Scheme) -> Scheme {
    Scheme {
        name: scheme.name.into(),
        algorithms: scheme.algorithms.iter().map(ToString::to_string).collect(),
        options: scheme.options.iter().map(ToString::to_string).collect(),
    }
}
