//! The conformance suite on every kernel. One that this CPU lacks is reported as ignored.

use hashlane_core::conformance::CHECKS;
use hashlane_cpu::{CpuBackend, KERNEL_NAMES};
use libtest_mimic::{Arguments, Trial};

fn main() {
    let mut trials = Vec::new();
    for kernel in KERNEL_NAMES {
        let missing = CpuBackend::with_break_even(kernel, 1).err();
        let reason = missing.as_ref().map(|why| format!(" ({why})"));
        let reason = reason.unwrap_or_default();
        // Always the wide kernel; a hand-over in mid-message; always the single-stream kernel.
        for (mode, break_even) in [("wide", 1), ("mixed", 2), ("single", usize::MAX)] {
            let trial = Trial::test(format!("{kernel}::{mode}{reason}"), move || {
                let backend = CpuBackend::with_break_even(kernel, break_even)?;
                for (name, check) in CHECKS {
                    check(&backend).map_err(|failure| format!("{name}: {failure}"))?;
                }
                Ok(())
            });
            trials.push(trial.with_ignored_flag(missing.is_some()));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
