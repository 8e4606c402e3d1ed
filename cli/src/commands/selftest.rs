//! `hashlane selftest`.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use hashlane_client::Algorithm;
use hashlane_engine::{AUTO, Absence, Engine};
use hashlane_hashes::conformance::{CHECKS, checks_for};

use crate::{
    flags::{EngineArgs, values},
    output,
};

#[derive(clap::Args)]
pub struct Args {
    /// Test only this backend [default: all that are available]
    #[arg(long, value_name = "NAME", value_parser = values::name)]
    backend: Option<String>,

    #[command(flatten)]
    engine: EngineArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let config = args.engine.config_with(args.backend.as_deref())?;
    let mut backends = config.backends.clone();
    let mut all_passed = true;
    let means_all = |name: &str| name.is_empty() || name == AUTO;
    match args.backend.filter(|name| !means_all(name)) {
        Some(name) => {
            backends.retain(|backend| backend.info().name == name);
            if backends.is_empty() {
                // The engine knows why, and what the choices are.
                let refused = Engine::start(config)?.open(Algorithm::default(), &name);
                refused.map_err(hashlane_client::Error::from)?;
            }
        }
        None => {
            for missing in &config.missing {
                let name = &missing.name;
                let reason = &missing.reason;
                match missing.absence {
                    Absence::NotBuilt => output::remark(format_args!("skipped {name}: {reason}")),
                    Absence::Failed => {
                        all_passed = false;
                        writeln!(io::stdout(), "{name}: start: FAILED: {reason}")?;
                    }
                }
            }
        }
    }
    for backend in backends {
        let info = backend.info();
        let checks = checks_for(&*backend);
        for (title, _) in &CHECKS[checks.len()..] {
            let name = &info.name;
            output::remark(format_args!(
                "skipped {title}: {name} takes only whole messages"
            ));
        }
        for (title, check) in checks {
            let result = check(&*backend);
            all_passed &= result.is_ok();
            let verdict = result.map_or_else(|why| format!("FAILED: {why}"), |()| "ok".into());
            writeln!(
                io::stdout(),
                "{} ({}): {title}: {verdict}",
                info.name,
                info.kernel
            )?;
        }
    }
    Ok(output::exit_code(all_passed))
}
