//! The Rust client at work on files, for the matrix, and the local peer for its chunks.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use bytes::Bytes;
use fastcdc::v2020::{FastCDC, Normalization};
use futures_util::{StreamExt, TryStreamExt, stream};
use hashlane_client::{
    Algorithm, Chunker, Client, Digest, Objects, Options, Prehasher, SignerOptions,
};
use ring::digest::{SHA256, digest};

use crate::clock::cpu_seconds;

const PIECE_BYTES: usize = 256 * 1024;

#[derive(clap::Args)]
pub struct Args {
    /// Without one, the fastcdc crate and ring make the chunks
    #[arg(long)]
    server: Option<String>,
    #[arg(long, default_value = "")]
    source: String,
    feature: Feature,
    at_once: usize,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Feature {
    Hash,
    Four,
    Batch,
    Prehash,
    Chunk,
    Source,
}

/// Reads each call's files as JSON, and prints the CPU seconds and the digests.
#[tokio::main(flavor = "current_thread")]
pub async fn run(args: &Args) -> Result<()> {
    let calls: Vec<Vec<PathBuf>> = serde_json::from_str(&io::read_to_string(io::stdin())?)?;
    let client = match &args.server {
        Some(address) => Some(Client::connect(address).await?),
        None => None,
    };
    let start = cpu_seconds();
    let results = stream::iter(&calls).map(async |files| match &client {
        Some(client) => call(client, args, files).await,
        None => local_chunks(&files[0]),
    });
    let digests: Vec<_> = results.buffer_unordered(args.at_once).try_concat().await?;
    println!("{}", cpu_seconds() - start);
    print(&digests)
}

pub fn print_local_chunks(files: &[PathBuf]) -> Result<()> {
    files
        .iter()
        .try_for_each(|file| print(&local_chunks(file)?))
}

fn print(digests: &[String]) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", digests.join("\n"))?)
}

fn local_chunks(file: &Path) -> Result<Vec<String>> {
    let data = fs::read(file)?;
    let [least, average, most] = Chunker::default().sizes();
    let chunks = FastCDC::with_level(&data, least, average, most, Normalization::Level2);
    let hashed = chunks.map(|chunk| digest(&SHA256, &data[chunk.offset..][..chunk.length]));
    Ok(hashed.map(hex::encode).collect())
}

async fn call(client: &Client, args: &Args, files: &[PathBuf]) -> Result<Vec<String>> {
    let options = Options::new(Algorithm::SHA256);
    let digests = match args.feature {
        Feature::Hash => hash(client, &options, &files[0]).await?,
        Feature::Four => {
            let extras = ["md5".parse()?, "sha1".parse()?, Algorithm::SHA512];
            hash(client, &options.with_extra(extras), &files[0]).await?
        }
        Feature::Batch => {
            let items = files.iter().map(|file| fs::read(file).map(Bytes::from));
            let items = items.collect::<io::Result<_>>()?;
            client.hash_batch(&options, items).await?.digests
        }
        Feature::Prehash => {
            let prehasher = Prehasher::new("ecdsa", Algorithm::SHA256, SignerOptions::default())?;
            let prehash = client.prehash(&prehasher, fs::read(&files[0])?).await?;
            return Ok(vec![hex::encode(prehash.signer_input)]);
        }
        Feature::Chunk => {
            let mut upload = client.chunks(&options, Chunker::default(), false)?;
            let mut chunks = Vec::new();
            for piece in pieces(File::open(&files[0])?) {
                chunks.extend(upload.write(piece?).await?);
            }
            chunks.extend(upload.finish().await?.0);
            chunks.iter().map(|chunk| chunk.digest).collect()
        }
        Feature::Source => in_source(client, &options, &args.source, files).await?,
    };
    Ok(digests.iter().map(Digest::to_string).collect())
}

async fn hash(client: &Client, options: &Options, path: &Path) -> Result<Vec<Digest>> {
    let file = File::open(path)?;
    if file.metadata()?.len() <= PIECE_BYTES as u64 {
        let data = pieces(file).next().transpose()?.unwrap_or_default();
        return Ok(client.hash(options, data).await?.digests());
    }
    let mut upload = client.upload(options)?;
    for piece in pieces(file) {
        upload.write(piece?).await?;
    }
    Ok(upload.finish().await?.digests())
}

async fn in_source(
    client: &Client,
    options: &Options,
    source: &str,
    files: &[PathBuf],
) -> Result<Vec<Digest>> {
    let names = files.iter().map(|file| file.as_os_str().as_encoded_bytes());
    let mut pages = client.hash_objects(options, Objects::named(source, names))?;
    let mut digests = Vec::new();
    while let Some(page) = pages.next_page().await? {
        for object in page.objects {
            match object.outcome {
                Ok(found) => digests.extend(found.digests),
                Err(error) => bail!("the server could not read a file: {error}"),
            }
        }
    }
    Ok(digests)
}

fn pieces(file: File) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    std::iter::from_fn(move || {
        let mut piece = Vec::with_capacity(PIECE_BYTES);
        let count = (&file).take(PIECE_BYTES as u64).read_to_end(&mut piece);
        count.map(|count| (count > 0).then_some(piece)).transpose()
    })
}
