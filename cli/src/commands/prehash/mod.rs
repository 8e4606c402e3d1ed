//! `hashlane prehash`.

mod args;
mod printer;

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use anyhow::{Result, ensure};
use hashlane_client::Options;
use hashlane_sums::{
    Event, Input, Job, ObjectHasher, Settings, Step, hash_files, is_standard_stream, reads_terminal,
};

pub use self::args::Args;
use self::{
    args::Format,
    printer::{Message, Printer},
};
use crate::{
    output::{self, Usage, about_file},
    progress::DelayedBar,
    same_file, small_file,
};

pub fn run(args: Args) -> Result<ExitCode> {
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
        printer.print(&Message {
            digest,
            ..Message::default()
        })?;
        return Ok(ExitCode::SUCCESS);
    }
    let local_files = args.source.is_none().then_some(&args.files[..]);
    let bar = Arc::new(DelayedBar::for_hashing(
        !reads_terminal(&args.files),
        local_files,
    ));
    let all_read = match local_files {
        Some([file]) => one_file(&args, file, &printer, &bar).map(|()| true),
        _ => side_by_side(&args, &printer, &bar),
    };
    bar.close();
    all_read.map(output::exit_code)
}

fn one_file(args: &Args, file: &Path, printer: &Printer, bar: &DelayedBar) -> Result<()> {
    let options = Options::for_signer(&printer.prehasher).on(&args.hashing.backend);
    let unreadable = |error| about_file(file, &error);
    let input = Input::open(file).map_err(unreadable)?;
    let session = args.hashing.start()?;
    let hashed = (session.hash_input(&options, input, |size| bar.advance(size as u64))?)
        .map_err(unreadable)?;
    bar.close();
    printer.print(&Message {
        digest: &hashed.digest,
        affixes: hashed.receipt.affixes,
        file: Some(file),
        size_bytes: Some(hashed.receipt.size_bytes),
        backend: Some(&hashed.receipt.backend),
    })
}

/// Returns whether every file could be read.
fn side_by_side(args: &Args, printer: &Printer, bar: &Arc<DelayedBar>) -> Result<bool> {
    let (algorithms, affixes) = (
        vec![printer.prehasher.algorithm()],
        printer.prehasher.affixes(),
    );
    let job = |path| Job {
        path,
        known_regular: false,
        algorithms: algorithms.clone(),
        extra: (),
    };
    let steps: Vec<Step<(), ()>> = args
        .files
        .iter()
        .cloned()
        .map(job)
        .map(Step::Hash)
        .collect();
    let mut all_read = true;
    let mut report = |event| {
        match event {
            Event::File(Job { path, .. }, Ok(sums)) => bar.aside(|| {
                printer.print(&Message {
                    digest: &sums.digests[0],
                    affixes: affixes.clone(),
                    file: Some(&path),
                    size_bytes: Some(sums.size_bytes),
                    backend: None,
                })
            })?,
            Event::File(job, Err(error)) => {
                bar.aside(|| output::remark(about_file(&job.path, &error)));
                all_read = false;
            }
            Event::Note(()) | Event::Pause => {}
        }
        anyhow::Ok(())
    };
    let advanced = bar.clone();
    let on_read = Box::new(move |size| advanced.advance(size as u64));
    let (mut session, backend) = (args.hashing.start()?, args.hashing.backend.clone());
    if let Some(source) = &args.source {
        if !args.hashing.has_server() {
            let opened = args.buckets.open_source(source)?;
            session.client = session.client.with_source(source, opened)?;
        }
        let hasher = ObjectHasher {
            session,
            backend,
            affixes: affixes.clone(),
            part_bytes: 0,
            shard: (0, 0),
            on_read,
        };
        hasher.hash_steps(source, steps.into_iter(), &mut report)?;
    } else {
        let settings = Settings {
            backend,
            common_algorithms: Some(algorithms),
            affixes: affixes.clone(),
            is_interactive: false,
            on_read,
        };
        hash_files(session, settings, steps.into_iter(), report)?;
    }
    Ok(all_read)
}
