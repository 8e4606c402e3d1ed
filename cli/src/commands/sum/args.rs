//! The flags, and what their order means.

use std::{ffi::OsString, path::PathBuf};

use anyhow::Result;
use clap::{ArgGroup, ArgMatches, Command, FromArgMatches};
use hashlane_client::{Algorithm, Checkpoint};
use hashlane_files::Trees;
use hashlane_storage::{Links, reads_terminal};
use hashlane_sums::{Dialect, LookOptions, Policy, Purpose, job::Kind};

use super::{
    encoding::{Encoding, SRI_ALGORITHMS},
    sources::SourceArgs,
};
use crate::{findings::Style, flags::HashingArgs, output::Usage};

#[derive(clap::Args)]
#[command(args_override_self = true, infer_long_args = true)]
#[command(group = ArgGroup::new("checking").args(["check", "expect"]).multiple(true))]
#[command(group = ArgGroup::new("walking").args(["recursive", "audit"]).multiple(true))]
pub struct Flags {
    /// The files, or with -c the lists; - is standard input [default: -, or . with -r]
    // Not `PathBuf`, whose parser makes an empty name a usage error.
    #[arg(value_name = "FILE")]
    files: Vec<OsString>,

    /// The algorithm, such as sha256, from those that `hashlane backends` lists; or several with commas, which gives
    /// tagged lines [default: sha512/256, or with -c whatever each line holds]
    #[arg(short, long, value_name = "NAMES", value_parser = algorithms)]
    algorithm: Option<Algorithms>,

    /// Hash the files under each folder, and the links to files, sorted by path
    #[arg(short, long, conflicts_with = "checking")]
    pub recursive: bool,

    /// With -r or --audit, leave out the files and folders whose path below the folder ends in this
    /// pattern, or with ./ in front is this pattern; repeat it for more
    #[arg(long, value_name = "GLOB", requires = "walking")]
    pub exclude: Vec<String>,

    /// With -r or --audit, leave out the symbolic links in the folders
    #[arg(long, requires = "walking")]
    pub skip_links: bool,

    /// How to write digests [default: hex]
    #[arg(long, value_name = "FORMAT", ignore_case = true, conflicts_with_all = ["checking", "json"])]
    pub encoding: Option<Encoding>,

    /// Print `SHA512/256 (name) = digest`
    #[arg(long)]
    pub tag: bool,

    /// Mark each name with *; files are read as bytes either way
    #[arg(short, long, overrides_with = "text")]
    pub binary: bool,

    /// Mark each name with a space, as by default
    #[arg(short, long)]
    text: bool,

    /// End each line with NUL, and do not escape names
    #[arg(short, long, conflicts_with = "checking")]
    pub zero: bool,

    /// Print JSON, an array with an object for each file
    #[arg(long, conflicts_with_all = ["tag", "binary", "text", "zero", "status"])]
    pub json: bool,

    /// Read checksum lists, and verify the files that they name
    #[arg(short, long, help_heading = "Checking")]
    pub check: bool,

    /// Verify one FILE against this digest: hex, base64, sha256:HEX or sha384-BASE64; repeat it for
    /// more, which must all match
    #[arg(long, value_name = "DIGEST", help_heading = "Checking")]
    pub expect: Vec<String>,

    /// Compare the lists with all of this folder, and report changed, missing, new and moved files;
    /// repeat it for more
    #[arg(
        long,
        value_name = "FOLDER",
        requires = "check",
        conflicts_with = "expect",
        help_heading = "Checking"
    )]
    pub audit: Vec<PathBuf>,

    /// Keep the results in this file, for `hashlane report`, and go on from it if it is unfinished
    #[arg(
        long,
        value_name = "FILE",
        requires = "check",
        conflicts_with = "expect",
        help_heading = "Checking"
    )]
    pub journal: Option<PathBuf>,

    /// Take names as relative to their list's folder
    #[arg(
        long,
        requires = "check",
        conflicts_with = "expect",
        help_heading = "Checking"
    )]
    pub relative_to_list: bool,

    /// Skip the listed files that do not exist
    // GNU takes `--i`, which another flag here would make ambiguous.
    #[arg(long, alias = "i", requires = "check", help_heading = "Checking")]
    pub ignore_missing: bool,

    /// Do not print OK for each file
    #[arg(short, long, requires = "checking", help_heading = "Checking")]
    pub quiet: bool,

    /// Print no results; the exit code tells
    #[arg(short, long, requires = "checking", help_heading = "Checking")]
    pub status: bool,

    /// Fail if any line is improperly formatted, even prose, as an audit does
    #[arg(long, requires = "check", help_heading = "Checking")]
    pub strict: bool,

    /// Name each improperly formatted line
    #[arg(short, long, requires = "check", help_heading = "Checking")]
    pub warn: bool,

    #[command(flatten)]
    pub hashing: HashingArgs,

    #[command(flatten)]
    pub sources: SourceArgs,
}

/// An alias, so that clap takes the list for one value, and a later `-a` replaces it.
type Algorithms = Vec<Algorithm>;

fn algorithms(names: &str) -> Result<Algorithms> {
    let mut algorithms = Vec::new();
    for name in names.split(',') {
        let algorithm = name.parse()?;
        if !algorithms.contains(&algorithm) {
            algorithms.push(algorithm);
        }
    }
    Checkpoint::start_with(algorithms[0], &algorithms[1..])?;
    Ok(algorithms)
}

impl Flags {
    /// The algorithms that `-a` names, if any.
    pub fn named_algorithms(&self) -> &[Algorithm] {
        self.algorithm.as_deref().unwrap_or_default()
    }

    /// The algorithms to hash files with, unless a list says which.
    pub fn algorithms(&self) -> Vec<Algorithm> {
        self.algorithm
            .clone()
            .unwrap_or_else(|| match self.encoding {
                Some(Encoding::Sri) => vec![Algorithm::SHA384],
                _ => vec![Algorithm::default()],
            })
    }

    /// The files to print, or the folders to audit.
    pub fn trees(&self) -> Result<Trees, Usage> {
        let trees = Trees {
            arguments: if self.check {
                self.audit.clone()
            } else {
                self.paths()
            },
            descends: self.recursive || self.check,
            exclude: self.exclude.clone(),
            links: if self.skip_links {
                Links::Skip
            } else {
                Links::ToFiles
            },
        };
        self.sources
            .check(&trees.arguments, &self.hashing, self.check)?;
        trees
            .check()
            .map_err(|problem| Usage(format!("--exclude: {problem}")))?;
        Ok(trees)
    }

    /// What fails a list.
    pub fn policy(&self) -> Policy {
        Policy {
            purpose: match Dialect::of(self.named_algorithms()) {
                _ if !self.audit.is_empty() => Purpose::Audit,
                Dialect::Any => Purpose::Check,
                Dialect::Gnu(_) | Dialect::Shasum(_) => Purpose::StandIn,
            },
            is_strict: self.strict,
            ignores_missing: self.ignore_missing,
        }
    }

    pub fn style(&self) -> Style {
        let (kind, dialect) = match self.audit.is_empty() {
            true => (Kind::Check, Dialect::of(self.named_algorithms())),
            false => (Kind::Audit, Dialect::Any),
        };
        Style {
            kind,
            policy: self.policy(),
            dialect,
            is_quiet: self.quiet,
            is_silent: self.status,
        }
    }

    pub fn look_options(&self) -> LookOptions {
        LookOptions {
            dialect: Dialect::of(self.named_algorithms()),
            part_bytes: self.sources.part_bytes,
        }
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        if self.files.is_empty() {
            return vec![if self.recursive { "." } else { "-" }.into()];
        }
        self.files.iter().map(PathBuf::from).collect()
    }

    /// Whether somebody is about to type the input.
    pub fn reads_terminal(&self) -> bool {
        reads_terminal(&self.paths())
    }
}

/// The flags, and the part of their order that clap's derive forgets.
pub struct Args {
    flags: Flags,
    /// Where --quiet, --status and --warn stand.
    verbosity: [Option<usize>; 3],
    text_follows_tag: bool,
}

impl Args {
    /// Resolves the flags that contradict each other, as the imitated tool does.
    pub(super) fn settle(self) -> Result<Flags, Usage> {
        let mut flags = self.flags;
        flags.check |= !flags.expect.is_empty();
        if !flags.expect.is_empty() && flags.files.len() > 1 {
            return Err(Usage("--expect takes one file".into()));
        }
        // A browser ignores an algorithm that it does not know, and then checks nothing.
        let is_sri = |algorithm| SRI_ALGORITHMS.contains(algorithm);
        if flags.encoding == Some(Encoding::Sri)
            && (flags.tag || !flags.algorithms().iter().all(is_sri))
        {
            return Err(Usage(
                "SRI has only sha256, sha384 and sha512, and no --tag".into(),
            ));
        }
        if self.text_follows_tag {
            return Err(Usage("--tag does not support --text mode".into()));
        }
        if !matches!(Dialect::of(flags.named_algorithms()), Dialect::Shasum(_)) {
            if flags.check && (flags.tag || flags.binary || flags.text) {
                let message = "--tag, --binary and --text are meaningless with --check";
                return Err(Usage(message.into()));
            }
            let last = self.verbosity.into_iter().flatten().max();
            [flags.quiet, flags.status, flags.warn] =
                self.verbosity.map(|place| place.is_some() && place == last);
        }
        Ok(flags)
    }
}

impl FromArgMatches for Args {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let place = |flag: &str| matches.index_of(flag).filter(|_| matches.get_flag(flag));
        Ok(Self {
            flags: Flags::from_arg_matches(matches)?,
            verbosity: ["quiet", "status", "warn"].map(place),
            text_follows_tag: place("tag").is_some() && place("text") > place("tag"),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

impl clap::Args for Args {
    fn augment_args(command: Command) -> Command {
        Flags::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Flags::augment_args_for_update(command)
    }
}
