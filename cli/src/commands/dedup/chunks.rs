//! `hashlane dedup chunks`.

use std::{
    fmt::Display,
    io::{self, BufWriter, StdoutLock, Write},
    path::PathBuf,
    process::ExitCode,
    sync::Arc,
};

use anyhow::{Result, bail, ensure};
use hashlane_client::{Algorithm, Chunk, Options};
use hashlane_files::{Error, Place, name_in_source};
use hashlane_types::{Cutting, Request};

use super::{
    flags::{ChunkerArgs, PlaceArgs, network},
    paths::read_index,
};
use crate::{
    closed_streams,
    flags::{HashingArgs, Session},
    output::{Usage, about_file},
    progress::DelayedBar,
};

#[derive(clap::Args)]
pub struct Args {
    /// A file, s3://BUCKET/KEY, or - for standard input; outside a --source, a name that ends in
    /// .caibx is an index
    file: PathBuf,

    /// Take it for an index, whatever its name
    #[arg(long, conflicts_with = "source")]
    index: bool,

    /// The algorithm of the digests [default: sha512/256]
    #[arg(short, long, value_name = "NAME")]
    algorithm: Option<Algorithm>,

    /// Print a JSON array
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    chunker: ChunkerArgs,

    #[command(flatten)]
    place: PlaceArgs,

    #[command(flatten)]
    hashing: HashingArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    closed_streams::check_output()?;
    let is_named_index = args.file.extension().is_some_and(|end| end == "caibx");
    let mut printer = Printer {
        output: BufWriter::new(io::stdout().lock()),
        is_json: args.json,
        is_first: true,
    };
    match args.index || is_named_index && args.place.source.is_none() {
        true => list_index(&args, &mut printer)?,
        false => cut(&args, &mut printer)?,
    }
    printer.finish()?;
    Ok(ExitCode::SUCCESS)
}

fn list_index(args: &Args, printer: &mut Printer) -> Result<()> {
    let advice = "to cut the index's own bytes, give them on standard input";
    ensure!(
        !args.chunker.is_given(),
        Usage(format!("an index has its cuts already; {advice}"))
    );
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()?;
    let index = read_index(&args.file, &network(&args.place.buckets, &runtime))?;
    let own = index.naming.algorithm();
    if let Some(other) = args.algorithm.filter(|&asked| asked != own) {
        bail!(Usage(format!(
            "the index has digests of {own}, not {other}; {advice}"
        )));
    }
    for (entry, offset) in index.placed() {
        printer.chunk(offset, entry.size_bytes as u64, entry.id)?;
    }
    Ok(())
}

fn cut(args: &Args, printer: &mut Printer) -> Result<()> {
    let chunker = args.chunker.chunker()?;
    let algorithm = args.algorithm.unwrap_or_default();
    let backend = &args.hashing.backend;
    let place = args
        .place
        .place(std::slice::from_ref(&args.file), &args.hashing)?;
    let session = args.hashing.start()?;
    let Session { client, runtime } = &session;
    let bar = Arc::new(DelayedBar::new("cutting", None));
    let mut print = |page: Vec<Chunk>| {
        bar.advance(page.iter().map(|chunk| chunk.size_bytes).sum());
        bar.aside(|| printer.page(&page))
    };
    if let Place::Server(source) = &place {
        let options = Options::new(algorithm).on(backend);
        let name = name_in_source(&args.file);
        let mut pages = client.chunk_object(&options, chunker, false, source, name)?;
        while let Some(page) = runtime.block_on(pages.next_page())? {
            print(page)?;
        }
        return Ok(());
    }
    let cutting = Cutting {
        algorithm,
        backend: backend.clone(),
        chunker,
        whole_digest: false,
    };
    let paths = session.paths(place, Request::new([algorithm], backend), &bar)?;
    let mut job = paths.chunk_job(&args.file, cutting)?;
    let explain = |error| match error {
        Error::Hasher(error) => anyhow::Error::from(error),
        Error::Source(error) => about_file(&args.file, &error.into()),
    };
    while let Some(page) = runtime.block_on(job.next_page()).map_err(explain)? {
        print(page)?;
    }
    Ok(())
}

struct Printer {
    output: BufWriter<StdoutLock<'static>>,
    is_json: bool,
    is_first: bool,
}

impl Printer {
    fn page(&mut self, chunks: &[Chunk]) -> io::Result<()> {
        for chunk in chunks {
            self.chunk(chunk.offset, chunk.size_bytes, chunk.digest)?;
        }
        self.output.flush()
    }

    fn chunk(&mut self, offset: u64, size_bytes: u64, hex: impl Display) -> io::Result<()> {
        if !self.is_json {
            return writeln!(self.output, "{offset} {size_bytes} {hex}");
        }
        let before = if std::mem::take(&mut self.is_first) {
            '['
        } else {
            ','
        };
        write!(
            self.output,
            "{before}\n  {{\"offset\":{offset},\"size_bytes\":{size_bytes},\"hex\":\"{hex}\"}}"
        )
    }

    /// Without this the array stays open, so a run that broke off is not valid JSON.
    fn finish(mut self) -> io::Result<()> {
        match (self.is_json, self.is_first) {
            (true, true) => writeln!(self.output, "[]")?,
            (true, false) => writeln!(self.output, "\n]")?,
            (false, _) => {}
        }
        self.output.flush()
    }
}
