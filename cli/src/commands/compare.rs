//! `hashlane compare`.

use std::{
    ffi::OsString,
    io::{self, ErrorKind},
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use hashlane_client::{Algorithm, Client};
use hashlane_files::{Paths, Place, Shard, as_folder, in_bucket};
use hashlane_storage::{BucketSettings, Exclusions, Links, Source};
use hashlane_sums::{
    Dialect, Policy, Purpose, Status, Totals,
    compare::{Comparison, Side},
    job::{Job, Kind, Ledger, Subject},
    list::is_weak,
};
use hashlane_types::Request;

use crate::{
    findings::{Findings, Printer, Style, words},
    flags::{BucketArgs, HashingArgs, Session, values},
    job,
    output::{self, Usage, about_file},
    progress::DelayedBar,
    same_file::place_of,
    visible::visible,
};

const SOURCE_SCHEME: &[u8] = b"source://";
const POLICY: Policy = Policy {
    purpose: Purpose::Audit,
    is_strict: false,
    ignores_missing: false,
};

#[derive(clap::Args)]
pub struct Args {
    /// The original: a folder, s3://BUCKET/PREFIX, or source://NAME/FOLDER of the server
    #[arg(value_name = "A")]
    original: PathBuf,

    /// The copy, likewise
    #[arg(value_name = "B")]
    copy: PathBuf,

    /// Read every object, and trust no checksum that its service has stored
    #[arg(long)]
    download: bool,

    /// The algorithm for the files of which both copies are read
    #[arg(short, long, value_name = "NAME", default_value = "blake3")]
    algorithm: Algorithm,

    /// Leave out the files and folders whose path ends in this pattern, or with ./ in front is this
    /// pattern; repeat it for more
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,

    /// Leave out symbolic links
    #[arg(long)]
    skip_links: bool,

    /// Take only the names of shard I of N, where I counts from 0
    #[arg(long, value_name = "I/N", value_parser = values::shard)]
    shard: Option<Shard>,

    /// Keep the results in this file, for `hashlane report`, and go on from it if it is unfinished
    #[arg(long, value_name = "FILE")]
    journal: Option<PathBuf>,

    /// Print only the files that do not match
    #[arg(short, long)]
    quiet: bool,

    /// Print JSON, an array with an object for each file
    #[arg(long)]
    json: bool,

    /// Reach A's bucket by this profile of ~/.aws, whatever the AWS variables say
    #[arg(long, value_name = "NAME", help_heading = "Buckets")]
    profile_a: Option<String>,

    /// The same for B's bucket
    #[arg(long, value_name = "NAME", help_heading = "Buckets")]
    profile_b: Option<String>,

    #[command(flatten)]
    buckets: BucketArgs,

    #[command(flatten)]
    hashing: HashingArgs,
}

/// What an argument names.
struct Location {
    place: Place,
    /// In that place.
    folder: Vec<u8>,
    subject: Subject,
}

pub fn run(args: &Args) -> ExitCode {
    job::exit_code(compare(args))
}

fn compare(args: &Args) -> Result<bool> {
    let exclusions =
        Exclusions::new(&args.exclude).map_err(|problem| Usage(format!("--exclude: {problem}")))?;
    ensure!(
        args.algorithm.digest_bits() >= 32,
        Usage(format!(
            "{} is so short that a changed file could match by chance",
            args.algorithm
        ))
    );
    let original = locate(args, &args.original, args.profile_a.clone())?;
    let copy = locate(args, &args.copy, args.profile_b.clone())?;
    ensure!(
        !original.is_at(&copy),
        Usage("A and B are the same place".into())
    );
    let locations = [original, copy];
    let mut ledger = ledger(args, &locations, &exclusions)?;

    let session = args.hashing.start_in_process()?;
    let bar = Arc::new(DelayedBar::for_hashing(true, None));
    let [original, copy] = locations.map(|location| side(args, location, &session, &bar));
    let mut comparison = Comparison {
        sides: [original?, copy?],
        algorithm: args.algorithm,
        trusts_stored: !args.download,
    };
    for side in &mut comparison.sides {
        side.paths.bookmarks = ledger.bookmarks();
    }
    let mut out = Printer::new(bar, args.json);
    let mut findings = Findings::new(Style {
        kind: Kind::Comparison,
        policy: POLICY,
        dialect: Dialect::Any,
        is_quiet: args.quiet,
        is_silent: false,
    });
    let mut on_progress = |progress| Ok(findings.show(&mut out, &progress)?);
    session
        .runtime
        .block_on(comparison.run(&mut ledger, &mut on_progress))?;
    let passed_over = ledger.passed_over();
    let has_passed = ledger.close(&mut on_progress)?;

    let totals = &findings.totals;
    let mut remarks: Vec<_> = words::passed_over(passed_over)
        .chain(words::respellings(totals))
        .chain(words::proofs(totals))
        .collect();
    remarks.extend(words::unread_objects(totals));
    if is_weak(args.algorithm) {
        remarks.push(format!(
            "{} rules out an accident, but not a forgery",
            args.algorithm
        ));
    }
    remarks.extend(job::shard_remark(args.shard.unwrap_or_default()));
    if !has_passed {
        remarks.extend(empty_side(args, totals));
    }
    remarks.push(words::summary(Kind::Comparison, totals));
    remarks.iter().try_for_each(|remark| out.remark(remark))?;
    out.finish()?;
    Ok(has_passed)
}

/// A mistyped prefix lists as an empty one.
fn empty_side(args: &Args, totals: &Totals) -> Option<String> {
    let mut found = words::STATUSES.to_vec();
    found.retain(|&status| totals.of(status).files > 0);
    let side = match found[..] {
        [] => return Some("neither side has a file, so nothing was proved".into()),
        _ if args.shard.is_some() => return None,
        [Status::New] => &args.original,
        [Status::Missing] => &args.copy,
        _ => return None,
    };
    let name = visible(side.as_os_str().as_bytes());
    Some(format!("{name} has no file; check its name"))
}

fn locate(args: &Args, argument: &Path, profile: Option<String>) -> Result<Location> {
    let name = argument.as_os_str().as_bytes();
    if let Some((bucket, prefix)) = in_bucket(argument) {
        let mut settings: BucketSettings = args.buckets.settings(output::warn);
        settings.profile = profile;
        let source =
            Source::open(bucket, &settings).map_err(|error| about_file(argument, &error))?;
        return Ok(Location {
            subject: job::place(argument, &source)?,
            place: Place::Source(source),
            folder: prefix.into(),
        });
    }
    ensure!(
        profile.is_none(),
        Usage(format!(
            "{} is no bucket, and so has no profile",
            argument.display()
        ))
    );
    if let Some(rest) = name
        .strip_prefix(SOURCE_SCHEME)
        .filter(|_| !argument.exists())
    {
        let mut parts = rest.split(|&byte| byte == b'/');
        let source = String::from_utf8_lossy(parts.next().unwrap_or_default());
        let folders: Vec<_> = parts.filter(|part| !matches!(part, [] | [b'.'])).collect();
        return Ok(Location {
            place: Place::Server(source.into()),
            folder: folders.join(&b'/'),
            subject: job::server_source(argument),
        });
    }
    ensure!(
        argument.exists() || !Source::is_address(argument),
        Usage(format!(
            "{}: expected a folder, s3://BUCKET/PREFIX or source://NAME/FOLDER",
            argument.display()
        ))
    );
    let real = argument
        .canonicalize()
        .and_then(|real| match real.is_dir() {
            true => Ok(real),
            false => Err(io::Error::from(ErrorKind::NotADirectory)),
        });
    Ok(Location {
        place: Place::Source(Source::this_machine()),
        folder: real
            .map_err(|error| about_file(argument, &error))?
            .into_os_string()
            .into_vec(),
        subject: job::folder(argument)?,
    })
}

impl Location {
    fn is_at(&self, other: &Self) -> bool {
        let root = |location: &Self| match &location.place {
            Place::Server(name) => Some(name.clone()),
            Place::Source(source) => source.bucket().map(|bucket| bucket.address().into()),
            Place::Machine(_) => None,
        };
        root(self) == root(other)
            && self.subject.identity == other.subject.identity
            && as_folder(&self.folder) == as_folder(&other.folder)
    }

    /// Whether a walk of it would find this file of this machine.
    fn holds(&self, file: &Path, exclusions: &Exclusions) -> bool {
        let is_local = matches!(&self.place, Place::Source(source) if source.bucket().is_none());
        let real = place_of(file);
        let folder = PathBuf::from(OsString::from_vec(self.folder.clone()));
        let below = real
            .as_deref()
            .and_then(|real| real.strip_prefix(folder).ok());
        is_local && below.is_some_and(|below| !exclusions.cover(below.as_os_str().as_bytes()))
    }
}

fn ledger(args: &Args, locations: &[Location; 2], exclusions: &Exclusions) -> Result<Ledger> {
    let shard = args.shard.unwrap_or_default();
    let Some(path) = &args.journal else {
        return Ok(Ledger::new(POLICY, shard, None));
    };
    ensure!(
        !locations
            .iter()
            .any(|location| location.holds(path, exclusions)),
        job::refuse_journal_inside(path)
    );
    let mut options = job::walk_options(&args.exclude, args.skip_links);
    options.push(format!("--algorithm={}", args.algorithm));
    options.extend(args.download.then(|| "--download".into()));
    let identity = Job {
        kind: Kind::Comparison,
        places: locations
            .iter()
            .map(|location| location.subject.clone())
            .collect(),
        lists: Vec::new(),
        options,
        policy: POLICY,
    };
    Ok(Ledger::new(
        POLICY,
        shard,
        Some(job::open_journal(path, identity, shard)?),
    ))
}

/// Only a server's own source is hashed there. Sending it anything else would cost more than hashing that.
fn side(
    args: &Args,
    location: Location,
    session: &Session,
    bar: &Arc<DelayedBar>,
) -> Result<Side<Client>> {
    let label = location.subject.name;
    // These decide how many files are read at once.
    let algorithms = [args.algorithm]
        .into_iter()
        .chain((!args.download).then(|| Algorithm::named("md5")));
    let mut request = Request::new(algorithms, &args.hashing.backend);
    request.algorithms.dedup();
    let mut paths: Paths<Client> = session.paths(location.place, request, bar)?;
    if let Place::Server(_) = paths.place {
        let needs_server = || Usage(format!("{label} needs --server or HASHLANE_SERVER"));
        paths.hasher = args
            .hashing
            .connect_beside(session)
            .with_context(needs_server)??;
    }
    Ok(Side {
        label,
        paths,
        folder: location.folder,
        exclude: args.exclude.clone(),
        links: if args.skip_links {
            Links::Skip
        } else {
            Links::ToFiles
        },
    })
}
