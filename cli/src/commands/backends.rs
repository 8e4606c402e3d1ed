//! `hashlane backends`.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use hashlane_client::BackendStatus;
use serde_json::{Value, json};

use crate::{flags::ClientArgs, table};

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON, with the fields that Describe gives for each backend
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    client: ClientArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let session = args.client.start(None)?;
    let backends = session.runtime.block_on(session.client.backends())?;
    if args.json {
        let backends: Vec<_> = backends.iter().map(as_json).collect();
        writeln!(io::stdout(), "{:#}", json!({ "backends": backends }))?;
    } else {
        let heading = [
            "BACKEND",
            "STATE",
            "KERNEL",
            "LANES",
            "WORKERS",
            "PROJECTED HARDWARE",
            "ALGORITHMS",
        ];
        let mut rows = vec![heading.map(String::from).to_vec()];
        rows.extend(backends.iter().map(as_row));
        table::print(&rows)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn as_json(backend: &BackendStatus) -> Value {
    let families = backend.families.iter().map(|family| {
        json!({
            "name": family.name,
            "kernel": family.kernel,
            "lanes": family.lanes,
            "projected_clock_hz": family.projected_clock_hz.unwrap_or_default(),
            "area_luts": family.area_luts.unwrap_or_default(),
            "flip_flops": family.flip_flops.unwrap_or_default(),
            "chip": family.chip.clone().unwrap_or_default(),
        })
    });
    json!({
        "name": backend.name,
        "available": backend.unavailable_reason.is_none(),
        "unavailable_reason": backend.unavailable_reason.as_deref().unwrap_or_default(),
        "simulated": backend.simulated,
        "projected_bytes_per_second": backend.projected_bytes_per_second.unwrap_or_default(),
        "projected_clock_hz": backend.projected_clock_hz.unwrap_or_default(),
        "projected_sha256_clock_hz": backend.projected_sha256_clock_hz.unwrap_or_default(),
        "kernel": backend.kernel,
        "lanes": backend.lanes,
        "workers": backend.workers,
        "algorithms": backend.algorithms,
        "families": families.collect::<Vec<_>>(),
        "whole_messages_only": backend.whole_messages_only,
    })
}

fn as_row(backend: &BackendStatus) -> Vec<String> {
    if let Some(reason) = &backend.unavailable_reason {
        return vec![backend.name.clone(), format!("unavailable: {reason}")];
    }
    let standard = backend
        .algorithms
        .iter()
        .filter(|name| !name.contains("draft"));
    vec![
        backend.name.clone(),
        (if backend.simulated {
            "simulated"
        } else {
            "ready"
        })
        .into(),
        backend.kernel.clone(),
        backend.lanes.to_string(),
        backend.workers.to_string(),
        backend
            .projected_bytes_per_second
            .map_or_else(|| "-".into(), |speed| format!("{:.0} MB/s", speed / 1e6)),
        standard.cloned().collect::<Vec<_>>().join(" ")
            + if backend.whole_messages_only {
                " (whole messages only)"
            } else {
                ""
            },
    ]
}
