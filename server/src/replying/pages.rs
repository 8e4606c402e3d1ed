//! A call that replies as it goes. It runs as a task of its own, since a body is not polled while
//! its client does not read, and timeouts must still end the call.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use tokio::{runtime::Handle, sync::mpsc};
use tonic::Status;

use super::status::client_left;
use crate::admission::call::Call;

pub(crate) enum Page {
    More(Bytes),
    End(Result<(), Status>),
}

/// Dropping it ends the call.
pub(crate) type Pages = BoxStream<'static, Page>;

/// From a framed reply to a line of JSON.
#[derive(Clone)]
pub(crate) struct ToJson(pub Arc<dyn Fn(Bytes) -> Bytes + Send + Sync>);

impl ToJson {
    pub async fn convert(self, call: &Call, framed: Bytes) -> Result<Bytes, Status> {
        call.caller
            .convert(framed.len(), move || self.0(framed))
            .await
    }
}

/// The sending end of a stream of replies.
pub(crate) struct Replies {
    sender: mpsc::Sender<Bytes>,
    to_json: Option<ToJson>,
}

impl Replies {
    /// For the one reply of a call that has ended. There is always room for it.
    pub async fn send_only(self, framed: Bytes) -> Result<(), Status> {
        self.sender.send(framed).await.map_err(|_| client_left())
    }

    /// Waits while the client is behind.
    pub async fn send(&self, call: &Call, framed: Bytes) -> Result<(), Status> {
        let reply = call.track(match self.to_json.clone() {
            Some(to_json) => to_json.convert(call, framed).await?,
            None => framed,
        });
        let time_limit = call.state.limits.idle_timeout;
        match self.sender.send_timeout(reply, time_limit).await {
            Ok(()) => Ok(()),
            Err(mpsc::error::SendTimeoutError::Closed(_)) => Err(client_left()),
            Err(mpsc::error::SendTimeoutError::Timeout(_)) => {
                Err(Status::deadline_exceeded(format!(
                    "the client read nothing for {time_limit:?}, which is the server's idle_timeout"
                )))
            }
        }
    }
}

pub(crate) fn spawn<F>(
    runtime: &Handle,
    to_json: Option<ToJson>,
    run: impl FnOnce(Replies) -> F,
) -> Pages
where
    F: Future<Output = Result<(), Status>> + Send + 'static,
{
    let (sender, mut receiver) = mpsc::channel(1);
    let watcher = sender.clone();
    let running = run(Replies { sender, to_json });
    let task = runtime.spawn(async move {
        tokio::select! {
            ended = running => ended,
            () = watcher.closed() => Err(client_left()),
        }
    });
    let pages = stream::poll_fn(move |context| receiver.poll_recv(context)).map(Page::More);
    let end = async {
        Page::End(
            task.await
                .unwrap_or_else(|_| Err(Status::internal("the call crashed"))),
        )
    };
    pages.chain(stream::once(end)).boxed()
}
