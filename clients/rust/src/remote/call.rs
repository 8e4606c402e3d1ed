//! A client stream as something to send to, and then to wait for.

use tokio::{runtime::Handle, sync::mpsc, task::JoinHandle};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Response, Status};

use super::convert::bad_reply;
use crate::{Error, error::from_status};

pub(super) struct Call<Request, Reply> {
    requests: mpsc::Sender<Request>,
    reply: Running<Reply>,
    failure: Option<Error>,
}

/// Dropping it cancels the call.
struct Running<Reply>(JoinHandle<Result<Response<Reply>, Status>>);

impl<Request, Reply: Send + 'static> Call<Request, Reply> {
    pub fn start<F>(runtime: &Handle, call: impl FnOnce(ReceiverStream<Request>) -> F) -> Self
    where
        F: Future<Output = Result<Response<Reply>, Status>> + Send + 'static,
    {
        let (requests, receiver) = mpsc::channel(1);
        let reply = Running(runtime.spawn(call(ReceiverStream::new(receiver))));
        Self {
            requests,
            reply,
            failure: None,
        }
    }

    /// After one failure, everything fails with it.
    pub async fn send(&mut self, request: Request) -> Result<(), Error> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let early = tokio::select! {
            biased;
            Ok(()) = self.requests.send(request) => return Ok(()),
            early = self.reply.wait() => early,
        };
        let failure = early.err().unwrap_or_else(|| bad_reply("come too early"));
        Err(self.failure.insert(failure).clone())
    }

    pub async fn close(mut self) -> Result<Reply, Error> {
        self.failure.map_or(Ok(()), Err)?;
        drop(self.requests);
        self.reply.wait().await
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
