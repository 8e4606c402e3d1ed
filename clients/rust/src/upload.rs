use bytes::Bytes;
#[cfg(feature = "engine")]
use hashlane_engine::Stream;
use hashlane_types::{Checkpoint, Hashed, Message, Receipt, Segments, Sink};

use crate::{Error, remote::RemoteUpload};

/// One message on its way. Dropping it cancels the work.
pub struct Upload(pub(crate) Message<ClientSink>);

impl Upload {
    /// Appends data of any size, and waits while too much is still unhashed.
    /// Dropping the future after its first poll ends the wait, but all the data still counts.
    pub async fn write(&mut self, data: impl Into<Bytes>) -> Result<(), Error> {
        self.0.write([data.into()]).await
    }

    /// Stops, so that [`Client::resume`](crate::Client::resume) can go on later or elsewhere.
    pub async fn suspend(self) -> Result<Checkpoint, Error> {
        Ok(self.0.suspend().await?.0)
    }

    /// Ends the message, and compares it with any expected digests.
    pub async fn finish(self) -> Result<Hashed, Error> {
        self.0.finish([]).await
    }
}

/// Where a client sends one message's bytes.
pub enum ClientSink {
    #[cfg(feature = "engine")]
    Local(Stream),
    Remote(Box<RemoteUpload>),
}

impl Sink for ClientSink {
    type Error = Error;

    async fn append(&mut self, data: impl Segments) -> Result<(), Error> {
        match self {
            #[cfg(feature = "engine")]
            Self::Local(stream) => Ok(stream.write(data).await?),
            Self::Remote(upload) => upload.write(data).await,
        }
    }

    async fn end(self, data: impl Segments) -> Result<Hashed, Error> {
        match self {
            #[cfg(feature = "engine")]
            Self::Local(stream) => Ok(stream.finish_with(data).await?),
            Self::Remote(mut upload) => {
                upload.write(data).await?;
                upload.finish().await
            }
        }
    }

    async fn pause(self) -> Result<(Checkpoint, Receipt), Error> {
        match self {
            #[cfg(feature = "engine")]
            Self::Local(stream) => Ok(stream.suspend().await?),
            Self::Remote(upload) => upload.suspend().await,
        }
    }
}
