use std::{path::Path, time::Duration};

use hashlane_hashes::{Backend, BackendInfo, Job, RunCost, conformance};
use parking_lot::Mutex;

use crate::{EntryFunction, PluginError, library, thread::DeviceThread};

/// A device behind the C header. It exists only if the device gave the known answers.
///
/// If the device finishes no job for the time of the watchdog, the unfinished jobs fail with
/// [`Fault::Hung`](hashlane_hashes::Fault::Hung). So do later ones, at once, until it has given
/// back all that it holds.
pub struct PluginBackend {
    info: BackendInfo,
    thread: Mutex<DeviceThread>,
}

/// What is known of a real circuit. An unknown figure is 0.
#[derive(Debug)]
pub struct CircuitFigures {
    /// The clock rate.
    pub clock_hz: f64,
    /// The area, in four-input LUTs.
    pub area_luts: u64,
    /// The flip-flops.
    pub flip_flops: u64,
    /// The chip, if they are from hashlane's own place and route.
    pub chip: Option<&'static str>,
}

impl PluginBackend {
    /// Loads a shared library for good, and trusts it as it would code that is linked in.
    /// A bare file name means a file in the current folder.
    pub fn load(path: &Path, watchdog: Duration) -> Result<Self, PluginError> {
        let entry = library::entry(path)?;
        // SAFETY: to define the entry function is to accept the header, and the library stays.
        unsafe { Self::from_entry(entry, watchdog) }
    }

    /// Gives it a name that no plugin can claim for itself, such as `fpga/basic`.
    pub fn renamed(mut self, name: &str) -> Self {
        self.info.name = name.into();
        self
    }

    /// Says what is known of the real circuit of one family, in place of what the plugin says.
    pub fn set_figures(&mut self, family: &str, figures: &CircuitFigures) {
        let families = self.info.families.iter_mut();
        for support in families.filter(|support| support.family.name() == family) {
            support.projected_clock_hz = Some(figures.clock_hz).filter(|&hz| hz > 0.0);
            support.area_luts = Some(figures.area_luts).filter(|&count| count > 0);
            support.flip_flops = Some(figures.flip_flops).filter(|&count| count > 0);
            support.chip = figures.chip.map(String::from);
        }
    }

    /// Starts a device whose code is linked in.
    ///
    /// # Safety
    ///
    /// `entry` and the functions in its table keep the contract of `hashlane_plugin.h`.
    pub unsafe fn from_entry(
        entry: EntryFunction,
        watchdog: Duration,
    ) -> Result<Self, PluginError> {
        // SAFETY: the caller vouches for `entry`.
        let (thread, info) = unsafe { DeviceThread::start(entry, watchdog) }?;
        let thread = Mutex::new(thread);
        let backend = Self { info, thread };
        conformance::known_answers(&backend).map_err(PluginError::KnownAnswers)?;
        Ok(backend)
    }
}

impl Backend for PluginBackend {
    fn info(&self) -> &BackendInfo {
        &self.info
    }

    fn run(&self, jobs: &mut [Job<'_>]) -> RunCost {
        // An empty job that is not the last changes no state, and the header promises that a device
        // never sees one.
        let mut jobs: Vec<_> = jobs
            .iter_mut()
            .filter(|job| job.last || !job.data.is_empty())
            .collect();
        if jobs.is_empty() {
            return RunCost::default();
        }
        self.thread.lock().run(&mut jobs)
    }
}
