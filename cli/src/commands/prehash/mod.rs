//! `hashlane prehash`.

mod args;
mod printer;

use std::{path::PathBuf, process::ExitCode, sync::Arc};

use anyhow::{Result, ensure};
use hashlane_client::ObjectDigests;
use hashlane_files::{Event, Parts, Trees};
use hashlane_storage::{is_standard_stream, reads_terminal};

pub use self::args::Args;
use self::{
    args::Format,
    printer::{KnownDigest, Printer},
};
use crate::{
    closed_streams,
    output::{self, Usage, about_file},
    progress::DelayedBar,
    same_file, small_file,
};

pub fn run(args: Args) -> Result<ExitCode> {
    if args.save_input.is_none() {
        closed_streams::check_output()?;
    }
    let has_several = args.files.len() > 1;
    ensure!(
        !has_several || args.format != Format::Raw && args.save_input.is_none(),
        Usage(
            "--format raw and --save-input take one file; for several, use hex, base64 or json"
                .into()
        )
    );
    ensure!(
        args.source.is_none() || !args.files.iter().any(|path| is_standard_stream(path)),
        Usage("name the files; standard input is in no source".into())
    );
    let messages = args.files.iter().filter(|_| args.digest.is_none());
    let inputs = || {
        messages
            .clone()
            .chain(&args.public_key)
            .map(PathBuf::as_path)
    };
    small_file::check_one_stdin(inputs())?;
    if let Some(path) = &args.save_input {
        ensure!(
            !is_standard_stream(path),
            Usage("--save-input takes a file; --format raw prints the same bytes".into())
        );
        same_file::refuse_to_overwrite(path, inputs())?;
    }
    let printer = Printer {
        signing_algorithm: args.signing_algorithm.clone(),
        prehasher: args.prehasher()?,
        format: args.format,
        save_input: args.save_input.clone(),
        has_several,
    };
    if let Some(digest) = &args.digest {
        printer.print(&KnownDigest {
            digest,
            ..KnownDigest::default()
        })?;
        return Ok(ExitCode::SUCCESS);
    }
    let local_files = args.source.is_none().then_some(&args.files[..]);
    let bar = Arc::new(DelayedBar::for_hashing(
        !reads_terminal(&args.files),
        local_files,
    ));
    let all_read = hash_and_print(&args, &printer, &bar);
    bar.close();
    all_read.map(output::exit_code)
}

/// Returns whether every file could be read.
fn hash_and_print(args: &Args, printer: &Printer, bar: &Arc<DelayedBar>) -> Result<bool> {
    let session = match args.source {
        Some(_) => args.hashing.start()?,
        None => args.hashing.start_for(&args.files)?,
    };
    let place = args
        .buckets
        .place(args.source.as_deref(), args.hashing.has_server())?;
    let paths = session.paths(place, printer.prehasher.request(&args.hashing.backend), bar)?;
    let work = paths.digests(&paths.request.algorithms, Parts::Whole);
    // Files that share batches have no backend of their own.
    let names_backend = args.files.len() == 1 && args.source.is_none();

    let mut all_read = true;
    let mut on_event = |event: Event<PathBuf, ObjectDigests, _>| match event {
        Event::File(path, Ok(hashed)) => bar.aside(|| {
            let receipt = work.receipt();
            printer.print(&KnownDigest {
                digest: &hashed.digests[0],
                affixes: receipt.affixes,
                file: Some(&path),
                size_bytes: Some(hashed.size_bytes),
                backend: names_backend.then_some(&receipt.backend),
            })
        }),
        Event::File(path, Err(error)) => {
            bar.aside(|| output::remark(about_file(&path, &error)));
            all_read = false;
            Ok(())
        }
        Event::Note(_) | Event::Pause => Ok(()),
    };
    let trees = Trees {
        arguments: args.files.clone(),
        ..Trees::default()
    };
    let hashed = paths.hash_trees(&trees, Box::new(|_| true), work.clone(), &mut on_event);
    session.runtime.block_on(hashed)?;
    Ok(all_read)
}
