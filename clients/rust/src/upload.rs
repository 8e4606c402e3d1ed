use bytes::Bytes;
use hashlane_engine::{Hashed, Stream};

use crate::{Error, remote::RemoteUpload};

/// One message on its way. Dropping it cancels the work.
pub struct Upload(Sink);

enum Sink {
    Local(Stream),
    Remote(RemoteUpload),
}

impl Upload {
    pub(crate) fn local(stream: Stream) -> Self {
        Self(Sink::Local(stream))
    }

    pub(crate) fn remote(upload: RemoteUpload) -> Self {
        Self(Sink::Remote(upload))
    }

    /// Appends data of any size, and waits while too much is still unhashed.
    pub async fn write(&mut self, data: impl Into<Bytes>) -> Result<(), Error> {
        match &mut self.0 {
            Sink::Local(stream) => Ok(stream.write([data.into()]).await?),
            Sink::Remote(upload) => upload.write(data.into()).await,
        }
    }

    /// Ends the message.
    pub async fn finish(self) -> Result<Hashed, Error> {
        match self.0 {
            Sink::Local(stream) => Ok(stream.finish().await?),
            Sink::Remote(upload) => upload.finish().await,
        }
    }
}
