//! Empty replies that show a client that its call's server is alive. Pings cannot, since a proxy
//! answers those itself.

use std::{future::ready, time::Duration};

use bytes::Bytes;
use futures_util::{FutureExt, StreamExt, future::BoxFuture, stream};
use hashlane_proto::HEARTBEAT_HEADER;
use http::{HeaderMap, Response};
use tokio::{runtime::Handle, time::timeout};
use tonic::{Status, body::Body};

use super::{
    grpc::{self, PREFIX_BYTES},
    pages::{self, Page, Pages},
};

const LEAST_PERIOD: Duration = Duration::from_millis(50);
const LONGEST_PERIOD: Duration = Duration::from_secs(3600);
const EMPTY_REPLY: Bytes = Bytes::from_static(&[0; PREFIX_BYTES]);

/// The period that a client has asked for. Others expect one reply to a unary call, and get none.
#[derive(Clone, Copy)]
pub(crate) struct Heartbeat(Duration);

impl Heartbeat {
    pub fn asked_in(headers: &HeaderMap) -> Option<Self> {
        let milliseconds = headers.get(HEARTBEAT_HEADER)?.to_str().ok()?.parse().ok()?;
        Some(Self(
            Duration::from_millis(milliseconds).clamp(LEAST_PERIOD, LONGEST_PERIOD),
        ))
    }

    pub fn between(self, pages: Pages) -> Pages {
        let with_beats = stream::unfold(pages, move |mut pages| async move {
            let page = timeout(self.0, pages.next()).await;
            Some((page.unwrap_or(Some(Page::More(EMPTY_REPLY)))?, pages))
        });
        with_beats.boxed()
    }

    /// Most calls end before the first beat, and then cost no task of their own.
    pub async fn before(
        self,
        mut reply: BoxFuture<'static, Result<Bytes, Status>>,
    ) -> Response<Body> {
        if let Ok(outcome) = timeout(self.0, &mut reply).await {
            return outcome.map_or_else(Status::into_http, grpc::single_reply);
        }
        let rest = pages::spawn(&Handle::current(), None, |replies| async move {
            replies.send_only(reply.await?).await
        });
        let first = ready(Page::More(EMPTY_REPLY)).into_stream();
        grpc::streaming_reply(first.chain(self.between(rest)).boxed())
    }
}
