//! The flags that have a source read the files, and the arguments as places in it.

use std::{
    collections::BTreeSet,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use hashlane_sums::{Argument, ObjectHasher, Root, Session, is_standard_stream};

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
    #[arg(long, value_name = "I/N", value_parser = shard, conflicts_with = "checking")]
    shard: Option<(u32, u32)>,

    /// Print S3's multipart ETags and composite checksums, for parts of this size
    #[arg(long, value_name = "SIZE", value_parser = part_size, conflicts_with = "checking")]
    part_bytes: Option<u64>,

    #[command(flatten)]
    buckets: BucketArgs,
}

fn shard(text: &str) -> Result<(u32, u32), &'static str> {
    let numbers = text
        .split_once('/')
        .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    numbers
        .filter(|(index, count)| index < count)
        .ok_or("expected I/N with I from 0 to N - 1, such as 0/4")
}

fn part_size(text: &str) -> Result<u64, String> {
    let least = hashlane_client::Objects::MIN_PART_BYTES as usize;
    Ok(values::size_within(text, least.., "of at least 1MiB")? as u64)
}

/// `s3://BUCKET` and the key, unless a file really has this name.
fn in_bucket(path: &Path) -> Option<(String, Vec<u8>)> {
    let rest = path
        .as_os_str()
        .as_bytes()
        .strip_prefix(b"s3://")
        .filter(|_| !path.exists())?;
    let mut parts = rest.splitn(2, |&byte| byte == b'/');
    let bucket = format!("s3://{}", String::from_utf8_lossy(parts.next()?));
    Some((bucket, parts.next().unwrap_or_default().into()))
}

impl SourceArgs {
    pub fn name(&self) -> Option<&str> {
        self.source.as_deref()
    }

    pub fn is_sharded(&self) -> bool {
        self.shard.is_some()
    }

    /// The paths as objects, or `None` if they are plain files.
    pub fn arguments(
        &self,
        paths: &[PathBuf],
        hashing: &HashingArgs,
    ) -> Result<Option<Vec<Argument>>> {
        let is_plain = self.source.is_none() && self.shard.is_none() && self.part_bytes.is_none();
        if is_plain && paths.iter().all(|path| in_bucket(path).is_none()) {
            return Ok(None);
        }
        ensure!(
            self.source.is_some() || !hashing.has_server(),
            Usage("with a server, s3://, --shard and --part-bytes need one of its sources; give --source, or unset --server and HASHLANE_SERVER".into())
        );
        ensure!(
            !paths.iter().any(|path| is_standard_stream(path)),
            Usage("name the files, or give -r; standard input is in no source".into())
        );
        // An unset variable must not stand for the whole source.
        ensure!(
            !paths.iter().any(|path| path.as_os_str().is_empty()),
            Usage("a name is empty; the whole source is .".into())
        );
        let argument = |path: &PathBuf| match (&self.source, in_bucket(path)) {
            (Some(source), _) => Argument::in_source(source, path),
            (None, Some((bucket, name))) => Argument {
                root: Root::Source(bucket),
                name,
                shown: path.clone(),
            },
            (None, None) => Argument::local(path.clone()),
        };
        Ok(Some(paths.iter().map(argument).collect()))
    }

    /// Without a server, it opens the sources of the flag and of the arguments.
    pub fn hasher(
        &self,
        mut session: Session,
        hashing: &HashingArgs,
        arguments: &[Argument],
        on_read: Box<dyn Fn(usize) + Send + Sync>,
    ) -> Result<ObjectHasher> {
        let named = arguments
            .iter()
            .filter_map(|argument| match &argument.root {
                Root::Source(name) => Some(name),
                Root::Folder(_) => None,
            });
        let places: BTreeSet<_> = named
            .chain(&self.source)
            .filter(|_| !hashing.has_server())
            .collect();
        for place in places {
            let source = self.buckets.open_source(place)?;
            session.client = session.client.with_source(place, source)?;
        }
        Ok(ObjectHasher {
            session,
            backend: hashing.backend.clone(),
            affixes: Default::default(),
            part_bytes: self.part_bytes.unwrap_or(0),
            shard: self.shard.unwrap_or((0, 0)),
            on_read,
        })
    }
}
