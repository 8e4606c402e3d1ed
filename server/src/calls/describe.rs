use hashlane_proto::{
    description,
    v1::{DescribeRequest, DescribeResponse, Limits, Source, Tenant},
};
use tonic::Status;

use crate::{admission::call::Call, reading::Reader};

pub(super) async fn describe(call: &Call, reader: Reader) -> Result<DescribeResponse, Status> {
    reader.only::<DescribeRequest>().await?;
    let of_engine = description::of_engine(call.engine.backends(), call.engine.route());
    Ok(DescribeResponse {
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
            ..of_engine.limits.unwrap_or_default()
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
        tenant: call.caller.tenant().map(|own| tenant(own)),
        ..of_engine
    })
}

fn tenant(tenant: &crate::access::tenants::Tenant) -> Tenant {
    Tenant {
        name: tenant.usage.name.clone(),
        max_streams: tenant.max_streams.unwrap_or_default(),
        max_bytes_per_second: tenant.usage.throttle.rate().unwrap_or_default(),
    }
}
