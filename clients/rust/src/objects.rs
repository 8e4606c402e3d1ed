#[cfg(feature = "sources")]
use hashlane_engine::Engine;
#[cfg(feature = "sources")]
use hashlane_files::SourceJob;
use hashlane_types::{ObjectPage, ObjectSummary};

use crate::{Error, remote::RemoteObjects};

/// The results of hashing some objects, as they come. Dropping it cancels the work.
pub struct ObjectPages(pub(crate) PageSource);

pub(crate) enum PageSource {
    #[cfg(feature = "sources")]
    Local(Box<SourceJob<Engine>>),
    Remote(Box<RemoteObjects>),
}

impl ObjectPages {
    /// The next results in order, or `None` after the last. A broken call is resumed, on any replica.
    /// Dropping the future loses nothing.
    pub async fn next_page(&mut self) -> Result<Option<ObjectPage>, Error> {
        match &mut self.0 {
            #[cfg(feature = "sources")]
            PageSource::Local(job) => Ok(job.next_page().await?),
            PageSource::Remote(remote) => remote.next_page().await,
        }
    }

    /// The totals of the pages so far.
    pub fn summary(&self) -> ObjectSummary {
        match &self.0 {
            #[cfg(feature = "sources")]
            PageSource::Local(job) => job.summary(),
            PageSource::Remote(remote) => remote.summary,
        }
    }
}
