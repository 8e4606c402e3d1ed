#[cfg(feature = "sources")]
use hashlane_files::ChunkJob;
use hashlane_types::{Chunk, ChunkSummary};

use crate::{Error, remote::RemoteObjectChunks};

/// The chunks of an object in a source, as they come. Dropping it cancels the work.
pub struct ObjectChunks(pub(crate) Origin);

pub(crate) enum Origin {
    /// With the object's name.
    #[cfg(feature = "sources")]
    Local(Box<ChunkJob<Error>>, Vec<u8>),
    Remote(Box<RemoteObjectChunks>),
}

impl ObjectChunks {
    /// The next chunks, of which there may be none, or `None` after the last. A broken call is resumed
    /// on any replica, unless the object has changed. After an error, discard the chunks so far.
    pub async fn next_page(&mut self) -> Result<Option<Vec<Chunk>>, Error> {
        match &mut self.0 {
            #[cfg(feature = "sources")]
            Origin::Local(job, name) => job
                .next_page()
                .await
                .map_err(|error| Error::of_object(name, error)),
            Origin::Remote(remote) => remote.next_page().await,
        }
    }

    /// The totals, once there is no next page.
    pub fn summary(&self) -> Option<&ChunkSummary> {
        match &self.0 {
            #[cfg(feature = "sources")]
            Origin::Local(job, _) => job.summary(),
            Origin::Remote(remote) => remote.summary.as_ref(),
        }
    }
}
