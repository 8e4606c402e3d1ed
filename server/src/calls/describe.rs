use hashlane_engine::{BackendStatus, FamilyStatus};
use hashlane_hashes::{REGISTRY, Row, Strength};
use hashlane_proto::v1::{
    Algorithm, Backend, BackendFamily, DescribeRequest, DescribeResponse, Limits, Scheme, Source,
    Tenant,
};
use hashlane_signing::Prehasher;
use hashlane_types::Objects;
use tonic::Status;

use crate::{admission::call::Call, reading::Reader};

pub(super) async fn describe(call: &Call, reader: Reader) -> Result<DescribeResponse, Status> {
    reader.only::<DescribeRequest>().await?;
    Ok(DescribeResponse {
        backends: call.engine.backends().into_iter().map(backend).collect(),
        limits: Some(Limits {
            max_message_bytes: call.state.limits.max_message_bytes as u64,
            max_batch_items: call.state.limits.max_batch_items,
            max_streams: call.state.limits.max_streams,
            max_connections: call.state.limits.max_connections,
            idle_timeout_seconds: call.state.limits.idle_timeout.as_secs_f64(),
            max_buffered_bytes: call.state.limits.max_buffered_bytes as u64,
            first_message_timeout_seconds: call.state.limits.first_message_timeout.as_secs_f64(),
            max_backlog_bytes: call.engine.max_backlog_bytes() as u64,
            max_batch_digest_bytes: call.state.limits.max_batch_digest_bytes() as u64,
            min_part_bytes: Objects::MIN_PART_BYTES,
            max_parts: Objects::MAX_PARTS,
        }),
        sources: call
            .state
            .sources
            .open_to(Some(&call.caller))
            .map(|served| Source {
                name: served.name.clone(),
                kind: served.source.kind().into(),
            })
            .collect(),
        algorithms: REGISTRY.iter().map(algorithm).collect(),
        route: call.engine.route(),
        schemes: Prehasher::schemes().iter().map(scheme).collect(),
        tenant: call.caller.tenant().map(|own| tenant(own)),
        version: env!("CARGO_PKG_VERSION").into(),
    })
}

fn tenant(tenant: &crate::access::tenants::Tenant) -> Tenant {
    Tenant {
        name: tenant.usage.name.clone(),
        max_streams: tenant.max_streams.unwrap_or_default(),
        max_bytes_per_second: tenant.usage.throttle.rate().unwrap_or_default(),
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
