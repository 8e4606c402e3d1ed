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
