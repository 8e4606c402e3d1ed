//! A call that replies as it goes. It runs as a task of its own, since a body is not polled while
//! its client does not read, and timeouts must still end the call.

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

/// From a framed reply to what the client gets.
pub(crate) type Convert = Box<dyn Fn(Bytes) -> Bytes + Send + Sync>;

/// The sending end of a stream of replies.
pub(crate) struct Replies {
    sender: mpsc::Sender<Bytes>,
    convert: Convert,
}

impl Replies {
    /// Waits while the client is behind.
    pub async fn send(&self, call: &Call, framed: Bytes) -> Result<(), Status> {
        let reply = call.track((self.convert)(framed));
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

pub(crate) fn spawn<F>(runtime: &Handle, convert: Convert, run: impl FnOnce(Replies) -> F) -> Pages
where
    F: Future<Output = Result<(), Status>> + Send + 'static,
{
    let (sender, mut receiver) = mpsc::channel(1);
    let watcher = sender.clone();
    let running = run(Replies { sender, convert });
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
