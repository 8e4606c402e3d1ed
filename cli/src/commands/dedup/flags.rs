//! The flags that the subcommands share.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use hashlane_client::Chunker;
use hashlane_dedup::{
    BlockingClient, CacheUse, Error, Index, Location, Network, Origins, Pack, Seed, Store,
};
use hashlane_files::Place;
use hashlane_storage::{Source, is_standard_stream};
use tokio::runtime::Runtime;

use super::wording::explain;
use crate::{
    flags::{BucketArgs, HashingArgs, Session, values},
    output::{self, Usage},
    progress::DelayedBar,
};

pub fn network(buckets: &BucketArgs, runtime: &Runtime) -> Network {
    Network {
        settings: buckets.settings(output::warn),
        runtime: runtime.handle().clone(),
    }
}

fn chunker_name(text: &str) -> Result<String> {
    Ok(Chunker::new(text.trim(), 0, 0, 0)?.name().into())
}

/// One store, to change.
#[derive(clap::Args)]
pub struct StoreArgs {
    /// A folder, or s3://BUCKET/PREFIX with the usual AWS_* variables
    #[arg(long)]
    pub store: PathBuf,

    #[command(flatten)]
    buckets: BucketArgs,
}

impl StoreArgs {
    pub fn open(&self, runtime: &Runtime) -> Result<(Box<dyn Store>, Network)> {
        let network = network(&self.buckets, runtime);
        let store = Location::parse(&self.store).and_then(|place| place.open(&network));
        Ok((store.map_err(explain)?, network))
    }
}

/// Stores and a pack, to read.
#[derive(clap::Args)]
pub struct StoresArgs {
    /// A folder, an http:// or https:// address, or s3://BUCKET/PREFIX with the usual AWS_*
    /// variables; repeat it for more, which are tried in order
    #[arg(long, required_unless_present = "pack")]
    pub store: Vec<PathBuf>,

    /// The index's pack: a file, a web address or s3://BUCKET/KEY
    #[arg(long, value_name = "FILE|URL")]
    pub pack: Option<PathBuf>,

    #[command(flatten)]
    buckets: BucketArgs,
}

impl StoresArgs {
    pub fn open(&self, runtime: &Runtime) -> Result<(Origins, Network)> {
        let network = network(&self.buckets, runtime);
        let mut origins = Origins::new(network.settings.warn);
        for store in &self.store {
            let place = Location::parse(store).map_err(explain)?;
            origins.add_store(
                place.to_string(),
                place.open_to_read(&network).map_err(explain)?,
            );
        }
        Ok((origins, network))
    }

    /// `None` without the flag.
    pub fn open_pack(&self, network: &Network, index: &Index) -> Option<Result<Pack, Error>> {
        let place = Location::parse(self.pack.as_ref()?);
        Some(place.and_then(|place| Pack::open(&place, network, index)))
    }

    /// A pack that is of no use is an error, unless a store can take its place.
    pub fn add_pack(&self, origins: &mut Origins, network: &Network, index: &Index) -> Result<()> {
        match self.open_pack(network, index) {
            Some(Ok(pack)) => origins.add_pack(pack),
            Some(Err(error)) if self.store.is_empty() || matches!(error, Error::Settings(_)) => {
                return Err(explain(error));
            }
            Some(Err(error)) => {
                output::warn(&format!("{:#}; going on with the stores", explain(error)));
            }
            None => {}
        }
        Ok(())
    }
}

/// What this machine has already.
#[derive(clap::Args)]
pub struct SeedArgs {
    /// An old file or device to take chunks from; repeat it for more
    #[arg(long, value_name = "OLD_FILE")]
    pub seed: Vec<PathBuf>,

    /// A folder that keeps the chunks that were fetched, and is tried before the stores
    #[arg(long, value_name = "FOLDER")]
    pub cache: Option<PathBuf>,

    /// The chunker that made the index: fastcdc, mincdc, casync or fixed [default: whichever fits]
    #[arg(long, value_name = "NAME", value_parser = chunker_name)]
    pub chunker: Option<String>,
}

impl SeedArgs {
    pub fn add_to(
        &self,
        origins: &mut Origins,
        hasher: &BlockingClient,
        index: &Index,
        cache_use: CacheUse,
    ) -> Result<()> {
        ensure!(
            !self
                .seed
                .iter()
                .chain(&self.cache)
                .any(|path| Source::is_address(path)),
            Usage(
                "--seed and --cache take paths on this machine; an address goes with --store"
                    .into()
            )
        );
        for path in &self.seed {
            let bar = DelayedBar::new("searching a seed", None);
            let seed = Seed::open(
                hasher,
                path,
                index,
                origins.bases(),
                self.chunker.as_deref(),
                &|bytes| bar.advance(bytes),
            );
            origins.add_seed(path.display().to_string(), seed.map_err(explain)?);
        }
        if let Some(cache) = &self.cache {
            origins.add_cache(cache, cache_use).map_err(explain)?;
        }
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct ChunkerArgs {
    /// The chunker: fastcdc cuts by content, mincdc does so faster, casync as casync and desync do, and
    /// fixed at equal distances [default: fastcdc]
    #[arg(long, value_name = "NAME", value_parser = chunker_name)]
    chunker: Option<String>,

    /// The smallest chunk, but for the last [default: a quarter of the average, or for mincdc three quarters]
    #[arg(long, value_name = "SIZE", value_parser = values::size)]
    min_bytes: Option<usize>,

    /// The average chunk, or for fixed the size [default: 64KiB]
    #[arg(long, value_name = "SIZE", value_parser = values::size)]
    average_bytes: Option<usize>,

    /// The largest chunk [default: four times the average, or for mincdc a quarter more]
    #[arg(long, value_name = "SIZE", value_parser = values::size)]
    max_bytes: Option<usize>,
}

impl ChunkerArgs {
    pub fn is_given(&self) -> bool {
        let sizes = [self.min_bytes, self.average_bytes, self.max_bytes];
        self.chunker.is_some() || sizes.iter().any(Option::is_some)
    }

    pub fn chunker(&self) -> Result<Chunker, hashlane_client::Error> {
        let [min, average, max] =
            [self.min_bytes, self.average_bytes, self.max_bytes].map(Option::unwrap_or_default);
        Ok(Chunker::new(
            self.chunker.as_deref().unwrap_or_default(),
            min,
            average,
            max,
        )?)
    }
}

/// Where the files are.
#[derive(clap::Args)]
pub struct PlaceArgs {
    /// Read the files of this source of the server's, with no upload; without a server, those of
    /// this FOLDER or s3://BUCKET/PREFIX
    #[arg(long, value_name = "NAME")]
    pub source: Option<String>,

    #[command(flatten)]
    pub buckets: BucketArgs,
}

impl PlaceArgs {
    /// Refuses the paths that do not go with these flags.
    pub fn place(&self, paths: &[PathBuf], hashing: &HashingArgs) -> Result<Place> {
        let names_none = |path: &PathBuf| is_standard_stream(path) || path.as_os_str().is_empty();
        ensure!(
            self.source.is_none() || !paths.iter().any(names_none),
            Usage("in a source, no name is - or empty; the whole source is .".into())
        );
        self.buckets
            .place(self.source.as_deref(), hashing.has_server())
    }
}

/// The hasher works only while the runtime lives.
pub fn start_hasher(args: &HashingArgs) -> Result<(Runtime, BlockingClient)> {
    let Session { client, runtime } = args.start()?;
    let hasher = BlockingClient::new(client, runtime.handle().clone(), &args.backend);
    Ok((runtime, hasher))
}
