//! `hashlane report`.

mod page;
mod rows;

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::{self, Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use anyhow::{Result, ensure};
use hashlane_storage::is_standard_stream;
use hashlane_sums::{
    Dialect, Finding, Status,
    job::{Kind, Outcome, Report},
};
use serde_json::{Value, json};

use crate::{
    findings::{Findings, Printer, Style, json::all_fields, words},
    job,
    output::{self, Usage, about_file, count},
    progress::DelayedBar,
    same_file::refuse_to_overwrite,
    small_file,
};

#[derive(clap::Args)]
pub struct Args {
    /// The journal of each shard
    #[arg(value_name = "JOURNAL", required = true)]
    journals: Vec<PathBuf>,

    /// Write a page that needs no other file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Write the findings as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// After the findings, give each file that matched too, and how; the page only counts them
    #[arg(long)]
    all: bool,
}

pub fn run(args: &Args) -> ExitCode {
    match report(args) {
        Ok(Outcome::Unfinished) => job::UNFINISHED.into(),
        outcome => job::exit_code(outcome.map(|outcome| outcome == Outcome::Passed)),
    }
}

fn report(args: &Args) -> Result<Outcome> {
    check_outputs(args)?;
    let mut report = Report::of(&args.journals, args.all)?;
    if let Some(path) = &args.html {
        small_file::write(path, page::page(&report).as_bytes())?;
    }
    let mut table = args.csv.as_deref().map(Table::create).transpose()?;
    let has_standard_output = !args
        .html
        .iter()
        .chain(&args.csv)
        .any(|path| is_standard_stream(path));
    let mut listing = has_standard_output
        .then(|| Listing::begin(&report, args.json))
        .transpose()?;
    let mut give = |finding: &Finding| {
        table.as_mut().map_or(Ok(()), |table| table.add(finding))?;
        anyhow::Ok(
            listing
                .as_mut()
                .map_or(Ok(()), |listing| listing.add(finding))?,
        )
    };
    report.findings.iter().try_for_each(&mut give)?;
    while let Some(finding) = report.next_match()? {
        give(&finding)?;
    }
    table.map_or(Ok(()), Table::finish)?;
    listing.map_or(Ok(()), Listing::finish)?;

    let summary = [
        words::summary(report.job.kind, &report.totals),
        verdict(&report),
    ];
    let remarks = remarks(&report)
        .into_iter()
        .chain(words::proofs(&report.totals));
    remarks
        .chain(report.gaps.iter().cloned())
        .chain(summary)
        .for_each(output::remark);
    Ok(report.outcome)
}

fn check_outputs(args: &Args) -> Result<()> {
    let files: Vec<_> = args.html.iter().chain(&args.csv).collect();
    let printed_count =
        files.iter().filter(|path| is_standard_stream(path)).count() + usize::from(args.json);
    ensure!(
        printed_count <= 1,
        Usage("only one of --html, --csv and --json can go to standard output".into())
    );
    if let [html, csv] = files[..] {
        ensure!(
            path::absolute(html)? != path::absolute(csv)?,
            Usage("--html and --csv name the same file".into())
        );
    }
    for file in files {
        refuse_to_overwrite(file, args.journals.iter().map(PathBuf::as_path))?;
        // `--html *.journal` takes the first journal for the page.
        ensure!(
            !hashlane_sums::job::is_journal(file),
            Usage(format!(
                "{}: it is a journal, and would be overwritten",
                file.display()
            ))
        );
    }
    Ok(())
}

/// One sentence, without its capital and its full stop.
fn verdict(report: &Report) -> String {
    let kind = words::kind(report.job.kind);
    let matched = count(report.totals.of(Status::Matched).files, "file");
    let findings = count(report.findings.len() as u64, "finding");
    let began = &report.started;
    match (report.outcome, &report.finished) {
        (Outcome::Passed, Some(ended)) => format!(
            "PASSED: the {kind} that ran from {began} to {ended} proved {matched}, and has no finding"
        ),
        (Outcome::Failed, Some(ended)) if report.findings.is_empty() => {
            format!("FAILED: the {kind} that ran from {began} to {ended} did not prove its files")
        }
        (Outcome::Failed, Some(ended)) => {
            format!("FAILED: the {kind} that ran from {began} to {ended} has {findings}")
        }
        _ => format!("NOT FINISHED: the {kind} that began at {began} has {findings} so far"),
    }
}

/// What the verdict does not say.
fn remarks(report: &Report) -> Vec<String> {
    let totals = &report.totals;
    let ignored = (report.ignored_count > 0).then(|| {
        format!(
            "--ignore-missing has forgiven {}",
            count(report.ignored_count, "missing file")
        )
    });
    let mut remarks: Vec<_> = words::unread_objects(totals)
        .into_iter()
        .chain(ignored)
        .collect();
    remarks.extend(words::passed_over(report.passed_over));
    remarks.extend(words::respellings(totals));
    remarks.extend(words::weak_matches(totals));
    remarks
}

/// The findings on standard output.
enum Listing {
    Text(Box<Findings>, Printer),
    /// With what stands before the next.
    Json(BufWriter<io::Stdout>, &'static str),
}

impl Listing {
    fn begin(report: &Report, is_json: bool) -> io::Result<Self> {
        if is_json {
            let mut out = BufWriter::new(io::stdout());
            let head = summary_fields(report).to_string();
            write!(out, "{},\"findings\":[", &head[..head.len() - 1])?;
            return Ok(Self::Json(out, "\n"));
        }
        let findings = Findings::new(Style {
            kind: if report.job.kind == Kind::Comparison {
                Kind::Comparison
            } else {
                Kind::Audit
            },
            policy: report.job.policy,
            dialect: Dialect::Any,
            is_quiet: false,
            is_silent: false,
        });
        Ok(Self::Text(
            findings.into(),
            Printer::new(Arc::new(DelayedBar::for_hashing(false, None)), false),
        ))
    }

    fn add(&mut self, finding: &Finding) -> io::Result<()> {
        match self {
            Self::Text(findings, out) => findings.print(out, finding),
            Self::Json(out, separator) => {
                let object = output::with_path(Some(&finding.path), all_fields(finding));
                write!(out, "{}  {object}", std::mem::replace(separator, ",\n"))
            }
        }
    }

    fn finish(self) -> io::Result<()> {
        match self {
            Self::Text(_, out) => out.finish(),
            Self::Json(mut out, _) => writeln!(out, "\n]}}").and_then(|()| out.flush()),
        }
    }
}

fn summary_fields(report: &Report) -> Value {
    let totals = words::STATUSES.map(|status| {
        let amount = report.totals.of(status);
        (
            words::status(status),
            json!({"files": amount.files, "bytes": amount.bytes}),
        )
    });
    let proofs = report.totals.proofs.iter().map(|(proof, algorithm, amount)| {
        json!({"proof": proof, "algorithm": algorithm, "files": amount.files, "bytes": amount.bytes})
    });
    json!({
        "verdict": match report.outcome {
            Outcome::Passed => "passed",
            Outcome::Failed => "failed",
            Outcome::Unfinished => "unfinished",
        },
        "kind": report.job.kind,
        "places": report.job.places,
        "lists": report.job.lists,
        "options": report.job.options,
        "shard_count": report.shard_count,
        "started": report.started,
        "finished": report.finished,
        "gaps": report.gaps,
        "totals": Value::from_iter(totals),
        "proofs": Value::from_iter(proofs),
        "remarks": remarks(report),
    })
}

/// The findings in CSV.
struct Table {
    path: PathBuf,
    writer: csv::Writer<Box<dyn Write>>,
}

impl Table {
    fn create(path: &Path) -> Result<Self> {
        let file: Box<dyn Write> = match is_standard_stream(path) {
            true => Box::new(io::stdout()),
            false => Box::new(File::create(path).map_err(|error| about_file(path, &error))?),
        };
        let mut table = Self {
            path: path.into(),
            writer: csv::Writer::from_writer(file),
        };
        table.write(rows::HEADINGS.map(String::from))?;
        Ok(table)
    }

    fn add(&mut self, finding: &Finding) -> Result<()> {
        self.write(
            rows::Row::of(finding)
                .cells()
                .map(hashlane_load::present::as_text),
        )
    }

    fn write(&mut self, cells: impl IntoIterator<Item = String>) -> Result<()> {
        self.writer
            .write_record(cells)
            .map_err(|error| about_file(&self.path, &error.into()))
    }

    fn finish(mut self) -> Result<()> {
        self.writer
            .flush()
            .map_err(|error| about_file(&self.path, &error))
    }
}
