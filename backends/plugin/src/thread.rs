//! The thread that makes every call into one device.

use std::{
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    thread,
    time::Duration,
};

use hashlane_hashes::{BackendInfo, Fault, Job, RunCost};

use crate::{EntryFunction, PluginError, batch::Batch, device::Device};

pub(crate) struct DeviceThread {
    /// A `None` closes the device.
    batches: Sender<Option<Arc<Batch>>>,
    /// It carries the result of opening, and disconnects when the thread ends.
    opened: Receiver<Result<BackendInfo, PluginError>>,
    /// The last batch, if the device was hung or broken when its caller stopped waiting.
    failed_batch: Option<Arc<Batch>>,
    watchdog: Duration,
}

impl DeviceThread {
    /// # Safety
    ///
    /// The plugin behind `entry` keeps the header's contract.
    pub unsafe fn start(
        entry: EntryFunction,
        watchdog: Duration,
    ) -> Result<(Self, BackendInfo), PluginError> {
        let (batches, inbox) = mpsc::channel();
        let (report, opened) = mpsc::channel();
        // SAFETY: the caller vouches for `entry`.
        let body = move || match unsafe { Device::open(entry) } {
            Ok(device) => {
                let _ = report.send(Ok(device.info.clone()));
                serve(device, inbox);
            }
            Err(error) => drop(report.send(Err(error))),
        };
        thread::Builder::new()
            .name("device".into())
            .spawn(body)
            .map_err(PluginError::Thread)?;
        let info = opened
            .recv_timeout(watchdog)
            .map_err(|_| PluginError::OpenHung(watchdog))??;
        let thread = Self {
            batches,
            opened,
            failed_batch: None,
            watchdog,
        };
        Ok((thread, info))
    }

    pub fn run(&mut self, jobs: &mut [&mut Job<'_>]) -> RunCost {
        if let Some(fault) = self.blocking_fault() {
            jobs.iter_mut().for_each(|job| job.fault = Some(fault));
            return RunCost::default();
        }
        let batch = Arc::new(Batch::copy(jobs));
        self.batches
            .send(Some(batch.clone()))
            .expect("only a broken device's thread has ended");
        let usage = batch.collect(jobs, self.watchdog);
        self.failed_batch = batch.blocking_fault().map(|_| batch);
        usage
    }

    fn blocking_fault(&self) -> Option<Fault> {
        self.failed_batch.as_ref()?.blocking_fault()
    }
}

fn serve(mut device: Device, inbox: Receiver<Option<Arc<Batch>>>) {
    while let Ok(Some(batch)) = inbox.recv() {
        let end = device.run(&batch);
        batch.end(end);
        if end.is_err() {
            return;
        }
    }
}

impl Drop for DeviceThread {
    /// Waits for `close`, which would otherwise race with the plugin's exit handlers.
    fn drop(&mut self) {
        let _ = self.batches.send(None);
        if self.blocking_fault().is_none() {
            let _ = self.opened.recv_timeout(self.watchdog);
        }
    }
}
