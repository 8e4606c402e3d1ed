//! One message as a `HashStream` call.

use std::mem;

use bytes::Bytes;
use hashlane_engine::Hashed;
use hashlane_proto::v1::{HashStreamRequest, HashStreamResponse};

use super::{MESSAGE_BYTES, Remote, call::Call, convert};
use crate::{Error, Options};

pub(crate) struct RemoteUpload {
    call: Call<HashStreamRequest, HashStreamResponse>,
    /// The next request: at first it has the options.
    request: HashStreamRequest,
}

impl RemoteUpload {
    pub fn new(remote: Remote, options: Options) -> Self {
        let mut stub = remote.stub;
        Self {
            call: Call::start(&remote.runtime, |requests| async move {
                stub.hash_stream(requests).await
            }),
            request: HashStreamRequest {
                algorithm: options.algorithm.to_string(),
                backend: options.backend,
                ..HashStreamRequest::default()
            },
        }
    }

    pub async fn write(&mut self, mut data: Bytes) -> Result<(), Error> {
        while !data.is_empty() {
            self.request.data = data.split_to(data.len().min(MESSAGE_BYTES));
            self.call.send(mem::take(&mut self.request)).await?;
        }
        Ok(())
    }

    pub async fn finish(mut self) -> Result<Hashed, Error> {
        self.request.finish = true;
        self.call.send(self.request).await?;
        convert::hashed!(self.call.close().await?)
    }
}
