#[cfg(feature = "sources")]
use hashlane_files::Job;
use hashlane_types::{ObjectPage, ObjectSummary};

use crate::{Error, remote::RemoteObjects};

/// The results of hashing some objects, as they come. Dropping it cancels the work.
pub struct ObjectPages(pub(crate) Work);

pub(crate) enum Work {
    #[cfg(feature = "sources")]
    Local(Box<Job>),
    Remote(Box<RemoteObjects>),
}

impl ObjectPages {
    /// The next results in order, or `None` after the last. A broken call is resumed, on any replica.
    /// Dropping the future loses nothing.
    pub async fn next_page(&mut self) -> Result<Option<ObjectPage>, Error> {
        match &mut self.0 {
            #[cfg(feature = "sources")]
            Work::Local(job) => Ok(job.next_page().await?),
            Work::Remote(remote) => remote.next_page().await,
        }
    }

    /// The totals of the pages so far.
    pub fn summary(&self) -> ObjectSummary {
        match &self.0 {
            #[cfg(feature = "sources")]
            Work::Local(job) => job.summary(),
            Work::Remote(remote) => remote.summary,
        }
    }
}
