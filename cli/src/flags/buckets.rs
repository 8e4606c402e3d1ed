//! The flags of every command that reaches a bucket.

use std::{path::Path, time::Duration};

use anyhow::Result;
use hashlane_files::Place;
use hashlane_storage::{BucketSettings, Credentials, Source};

use super::values;
use crate::output::{self, about_file};

#[derive(clap::Args)]
pub struct BucketArgs {
    /// Without AWS keys or a profile, ask this machine's metadata service for credentials
    #[arg(long, help_heading = "Buckets", env = "HASHLANE_INSTANCE_CREDENTIALS", value_parser = values::switch)]
    instance_credentials: bool,

    /// How long to retry a bucket's failing request [default: 60s, or 2s until its first answer]
    #[arg(long, help_heading = "Buckets", env = "HASHLANE_BUCKET_RETRY_TIME", value_name = "TIME", value_parser = values::duration_or_zero)]
    bucket_retry_time: Option<Duration>,

    /// How long a bucket may be silent before a request is retried
    #[arg(long, help_heading = "Buckets", env = "HASHLANE_BUCKET_TIMEOUT", value_name = "TIME", default_value = "30s", value_parser = values::duration)]
    bucket_timeout: Duration,
}

impl BucketArgs {
    /// `warn` hears of a failure that lasts.
    pub fn settings(&self, warn: fn(&str)) -> BucketSettings {
        let mut settings = BucketSettings::default();
        if self.instance_credentials {
            settings.credentials = Credentials::Instance;
        }
        settings.timeout = self.bucket_timeout;
        settings.retry_time = self.bucket_retry_time;
        settings.warn = warn;
        settings
    }

    /// Where a command's paths are looked up, with this `--source`.
    pub fn place(&self, source: Option<&str>, has_server: bool) -> Result<Place> {
        let settings = self.settings(output::warn);
        Ok(match source {
            None => Place::Machine(settings),
            Some(name) if has_server => Place::Server(name.into()),
            Some(location) => {
                let opened = Source::open(location, &settings);
                Place::Source(opened.map_err(|error| about_file(Path::new(location), &error))?)
            }
        })
    }
}
