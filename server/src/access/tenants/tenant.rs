use std::sync::Arc;

use hashlane_engine::Tenant as EngineTenant;
use hashlane_files::SharedReaders;
use tonic::Status;

use super::usage::{Permit, Usage};

/// A tenant as one version of the file has it.
pub(crate) struct Tenant {
    pub max_streams: Option<u64>,
    pub sources: Vec<String>,
    pub readers: SharedReaders,
    pub usage: Arc<Usage>,
}

impl Tenant {
    /// Takes a permit for one more open call. The server has `free` permits left, of `all`.
    pub fn admit(&self, free: usize, all: usize) -> Result<Permit<'_>, Status> {
        let (limit, name) = match self.max_streams {
            Some(limit) if limit < all as u64 => (limit as usize, "its max_streams"),
            _ => (share_of(free), "its share of the server's max_streams"),
        };
        let refusal = |open| format!("has {open} calls open, which is {name}");
        self.usage
            .streams
            .take(limit)
            .map_err(|open| self.usage.refusal(refusal(open)))
    }

    /// The same for a job that reads a source.
    pub fn admit_source_job(&self, free: usize) -> Result<Permit<'_>, Status> {
        let refusal = |open| format!("has {open} calls on sources open, which is its share");
        self.usage
            .source_jobs
            .take(share_of(free))
            .map_err(|open| self.usage.refusal(refusal(open)))
    }
}

/// With none free, a tenant that holds none is left to the server's own refusal.
fn share_of(free: usize) -> usize {
    EngineTenant::most_while_free(free).max(1)
}
