//! A client stream as something to send to, and then to wait for.

use hashlane_proto::v1::hash_service_client::HashServiceClient;
use prost::Message;
use tokio::{sync::mpsc, task::JoinHandle};
use tonic::{Response, Status};

use super::{
    convert::bad_reply,
    requests::{Framed, WithRequests},
    server::Remote,
};
use crate::{Error, error::from_status};

pub(super) struct Call<Reply> {
    /// `None` once the last request has been sent.
    requests: Option<mpsc::Sender<Framed>>,
    reply: Running<Reply>,
    failure: Option<Error>,
}

/// Dropping it cancels the call.
struct Running<Reply>(JoinHandle<Result<Response<Reply>, Status>>);

impl<Reply: Send + 'static> Call<Reply> {
    /// `call` gives its stub an empty stream, and the server gets what is sent here.
    pub fn start<F>(
        remote: &Remote,
        call: impl FnOnce(HashServiceClient<WithRequests>) -> F,
    ) -> Self
    where
        F: Future<Output = Result<Response<Reply>, Status>> + Send + 'static,
    {
        let (requests, receiver) = mpsc::channel(1);
        let stub = HashServiceClient::new(WithRequests::new(remote.transport.clone(), receiver));
        let reply = Running(
            remote
                .runtime
                .spawn(call(stub.max_decoding_message_size(usize::MAX))),
        );
        Self {
            requests: Some(requests),
            reply,
            failure: None,
        }
    }

    /// After one failure, everything fails with it.
    pub async fn send(&mut self, request: Framed) -> Result<(), Error> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let requests = self
            .requests
            .as_ref()
            .expect("nothing follows the last request");
        let early = tokio::select! {
            biased;
            Ok(()) = requests.send(request) => return Ok(()),
            early = self.reply.wait() => early,
        };
        let failure = early.err().unwrap_or_else(|| bad_reply("come too early"));
        Err(self.failure.insert(failure).clone())
    }

    /// Does nothing if a last request has been sent. `close` reports any failure.
    pub async fn send_last(&mut self, request: &impl Message) {
        if self.requests.is_some() {
            let _ = self.send(Framed::message(request)).await;
            self.requests = None;
        }
    }

    pub async fn close(mut self, last: &impl Message) -> Result<Reply, Error> {
        self.send_last(last).await;
        self.failure.map_or(Ok(()), Err)?;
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
