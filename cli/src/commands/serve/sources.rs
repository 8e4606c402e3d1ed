//! The folders and buckets that callers may have hashed.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::{Result, ensure};
use hashlane_storage::Source;

use crate::{
    flags::{BucketArgs, values},
    output::{Usage, about_file},
};

#[derive(clap::Args)]
#[command(next_help_heading = "Sources")]
pub struct SourceArgs {
    /// Let callers hash what is in NAME=FOLDER or NAME=s3://BUCKET/PREFIX, which is as good as
    /// reading it; without credentials, only the server's own user may; repeat it, or put ; between
    /// several
    #[arg(long, env = "HASHLANE_SOURCE", value_name = "NAME=PLACE", value_delimiter = ';', value_parser = values::named_place)]
    source: Vec<(String, PathBuf)>,

    #[command(flatten)]
    buckets: BucketArgs,
}

impl SourceArgs {
    pub fn open(&self) -> Result<BTreeMap<String, Source>> {
        let settings = self.buckets.settings(|message| tracing::warn!("{message}"));
        let mut sources = BTreeMap::new();
        for (name, place) in &self.source {
            let source = Source::open(place, &settings)
                .map_err(|error| about_file(place, &error).context(format!("source {name}")))?;
            ensure!(
                sources.insert(name.clone(), source).is_none(),
                Usage(format!("two sources are named {name}"))
            );
        }
        Ok(sources)
    }
}
