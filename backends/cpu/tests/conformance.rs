//! The conformance suite on every kernel. One that this CPU lacks is reported as ignored.

mod cavp;

use std::{env, path::Path};

use hashlane_cpu::{CpuBackend, KERNEL_NAMES, KernelError, OnDemandCpu};
use hashlane_hashes::{Backend, Family, conformance::CHECKS};
use libtest_mimic::{Arguments, Trial};

/// The folder with NIST's vectors.
const VECTORS: &str = "HASHLANE_VECTORS";

fn main() {
    let mut trials = Vec::new();
    for kernel in KERNEL_NAMES {
        let missing = missing(kernel);
        let reason = missing.as_ref().map(|why| format!(" ({why})"));
        let reason = reason.unwrap_or_default();
        // Always the wide kernel; a hand-over in mid-message; always the single-stream kernel.
        for (mode, break_even) in [("wide", 1), ("mixed", 2), ("single", usize::MAX)] {
            let trial = Trial::test(format!("{kernel}::{mode}{reason}"), move || {
                let mut backends = CpuBackend::every_candidate(kernel, break_even)?;
                // Only with measured thresholds does a job pass from wide kernels to narrower ones.
                backends.extend(
                    (mode == "mixed")
                        .then(|| CpuBackend::new(kernel))
                        .transpose()?,
                );
                for backend in backends {
                    assert!(Family::all().all(|family| backend.info().support(family).is_some()));
                    for (name, check) in CHECKS {
                        check(&backend).map_err(|failure| format!("{name}: {failure}"))?;
                    }
                }
                Ok(())
            });
            trials.push(trial.with_ignored_flag(missing.is_some()));

            let folder = env::var(VECTORS).ok();
            let is_excused = folder.is_none() && env::var_os("CI").is_none();
            let reason = if is_excused {
                &format!(" (make test sets {VECTORS})")
            } else {
                &reason
            };
            let trial = Trial::test(format!("{kernel}::{mode}::published{reason}"), move || {
                let folder = folder.ok_or(format!("{VECTORS} is not set"))?;
                for backend in CpuBackend::every_candidate(kernel, break_even)? {
                    cavp::check(&backend, Path::new(&folder))?;
                }
                Ok(())
            });
            trials.push(trial.with_ignored_flag(missing.is_some() || is_excused));
        }
    }

    trials.push(Trial::test("auto::on_demand", || {
        let backend = OnDemandCpu::new("auto")?;
        for (name, check) in CHECKS {
            check(&backend).map_err(|failure| format!("{name}: {failure}"))?;
        }
        Ok(())
    }));

    // The name holds the kernel, so that a script that knows the CPU can check the choice.
    let best = KERNEL_NAMES
        .into_iter()
        .find(|kernel| missing(kernel).is_none())
        .expect("the portable kernel runs anywhere");
    trials.push(Trial::test(format!("auto::picks_{best}"), move || {
        assert_eq!(CpuBackend::with_break_even("auto", 2)?.info().kernel, best);
        Ok(())
    }));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

/// Only missing instructions excuse a kernel. One that fails its start-up test must fail here.
fn missing(kernel: &str) -> Option<KernelError> {
    let error = CpuBackend::with_break_even(kernel, 1).err();
    error.filter(|error| matches!(error, KernelError::Unsupported { .. }))
}
