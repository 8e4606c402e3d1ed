//! One message as a `HashStream` call.

use bytes::Bytes;
use hashlane_engine::Hashed;
use hashlane_proto::v1::{HashStreamRequest, HashStreamResponse};

use super::{Remote, call::Call, convert};
use crate::{Error, ErrorKind, Options};

/// Large enough that framing costs nothing, small enough to stay in the server's cache.
const MESSAGE_BYTES: usize = 256 * 1024;

type HashCall = Call<HashStreamRequest, HashStreamResponse>;

pub(crate) struct RemoteUpload {
    remote: Remote,
    options: Options,
    call: Option<HashCall>,
    size_bytes: u64,
}

impl RemoteUpload {
    pub fn new(remote: Remote, options: Options) -> Self {
        Self {
            remote,
            options,
            call: None,
            size_bytes: 0,
        }
    }

    pub async fn write(&mut self, mut data: Bytes) -> Result<(), Error> {
        while !data.is_empty() {
            let part = data.split_to(data.len().min(MESSAGE_BYTES));
            self.call = Some(self.send(part, false).await?);
        }
        Ok(())
    }

    pub async fn finish(mut self) -> Result<Hashed, Error> {
        convert::hashed!(self.send(Bytes::new(), true).await?.close().await?)
    }

    async fn send(&mut self, data: Bytes, finish: bool) -> Result<HashCall, Error> {
        let mut request = HashStreamRequest {
            data,
            finish,
            ..HashStreamRequest::default()
        };
        let call = match self.call.take() {
            Some(call) => call,
            None if self.size_bytes > 0 => {
                let message = "the upload has failed already; start a new one";
                return Err(Error::new(ErrorKind::Invalid, message));
            }
            None => {
                request.algorithm = self.options.algorithm.to_string();
                request.backend = self.options.backend.clone();
                let mut stub = self.remote.stub.clone();
                Call::start(|requests| async move { stub.hash_stream(requests).await })
            }
        };
        self.size_bytes += request.data.len() as u64;
        call.send(request).await
    }
}
