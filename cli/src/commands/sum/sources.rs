//! The flags that say where the files are, and which share of them to take.

use std::path::PathBuf;

use anyhow::Result;
use hashlane_files::{Place, Shard, in_bucket};
use hashlane_storage::is_standard_stream;

use crate::{
    flags::{BucketArgs, HashingArgs, values},
    output::Usage,
};

#[derive(clap::Args)]
#[command(next_help_heading = "Sources")]
pub struct SourceArgs {
    /// Hash the files of this source of the server's, with no upload; without a server, those of
    /// this FOLDER or s3://BUCKET/PREFIX
    #[arg(long, value_name = "NAME")]
    source: Option<String>,

    /// Take only the names of shard I of N, where I counts from 0
    #[arg(long, value_name = "I/N", value_parser = values::shard, conflicts_with = "expect")]
    pub shard: Option<Shard>,

    /// Print or check the ETags and checksums that S3 has after an upload in parts of this size [default with
    /// -c: the usual sizes that fit]
    #[arg(long, value_name = "SIZE", value_parser = part_size)]
    pub part_bytes: Option<u64>,

    #[command(flatten)]
    buckets: BucketArgs,
}

fn part_size(text: &str) -> Result<u64, String> {
    let least = hashlane_client::Objects::MIN_PART_BYTES as usize;
    Ok(values::size_within(text, least.., "of at least 1MiB")? as u64)
}

impl SourceArgs {
    pub fn name(&self) -> Option<&str> {
        self.source.as_deref()
    }

    /// Refuses the arguments that do not go with these flags.
    pub fn check(
        &self,
        paths: &[PathBuf],
        hashing: &HashingArgs,
        is_audit: bool,
    ) -> Result<(), Usage> {
        let is_plain = self.source.is_none()
            && (is_audit || self.shard.is_none() && self.part_bytes.is_none());
        let problem = if is_plain && paths.iter().all(|path| in_bucket(path).is_none()) {
            return Ok(());
        } else if self.source.is_none() && hashing.has_server() {
            "with a server, s3://, --shard and --part-bytes need one of its sources; give --source, or unset --server and HASHLANE_SERVER"
        } else if paths.iter().any(|path| is_standard_stream(path)) {
            "name the files, or give -r; standard input is in no source"
        } else if paths.iter().any(|path| path.as_os_str().is_empty()) {
            // An unset variable must not stand for the whole source.
            "a name is empty; the whole source is ."
        } else {
            return Ok(());
        };
        Err(Usage(problem.into()))
    }

    /// Without a server, it opens the source.
    pub fn place(&self, hashing: &HashingArgs) -> Result<Place> {
        self.buckets.place(self.name(), hashing.has_server())
    }
}
