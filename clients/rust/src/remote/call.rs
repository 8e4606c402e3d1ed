//! A client stream as something to send to, and then to wait for.

use tokio::{sync::mpsc, task::JoinHandle};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Response, Status};

use super::convert::bad_reply;
use crate::{Error, error::from_status};

pub(super) struct Call<Request, Reply> {
    requests: mpsc::Sender<Request>,
    reply: Running<Reply>,
}

/// Dropping it cancels the call.
struct Running<Reply>(JoinHandle<Result<Response<Reply>, Status>>);

impl<Request, Reply: Send + 'static> Call<Request, Reply> {
    pub fn start<F>(call: impl FnOnce(ReceiverStream<Request>) -> F) -> Self
    where
        F: Future<Output = Result<Response<Reply>, Status>> + Send + 'static,
    {
        let (requests, receiver) = mpsc::channel(1);
        let reply = Running(tokio::spawn(call(ReceiverStream::new(receiver))));
        Self { requests, reply }
    }

    /// A failure ends the call, so it comes back only on success.
    pub async fn send(mut self, request: Request) -> Result<Self, Error> {
        let early = tokio::select! {
            biased;
            Ok(()) = self.requests.send(request) => return Ok(self),
            early = self.reply.wait() => early,
        };
        Err(early.err().unwrap_or_else(|| bad_reply("come too early")))
    }

    pub async fn close(self) -> Result<Reply, Error> {
        let Self {
            requests,
            mut reply,
        } = self;
        drop(requests);
        reply.wait().await
    }
}

impl<Reply> Running<Reply> {
    async fn wait(&mut self) -> Result<Reply, Error> {
        let ended = (&mut self.0).await;
        let reply = ended.unwrap_or_else(|error| Err(Status::cancelled(error.to_string())));
        reply.map(Response::into_inner).map_err(from_status)
    }
}

impl<Reply> Drop for Running<Reply> {
    fn drop(&mut self) {
        self.0.abort();
    }
}
