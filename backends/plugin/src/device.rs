//! An open device. Its handle is not `Send`, so every call comes from the thread that opened it.

use std::{ffi::c_void, mem, ptr, sync::Arc, thread, time::Duration};

use hashlane_hashes::{BackendInfo, Fault, RunCost};

use crate::{
    EntryFunction, PluginError,
    abi::{Capabilities, RawJob},
    batch::{Batch, CopiedJob, JobOutcome},
    capabilities::{self, JobKey},
    library::Functions,
    raw_job::SharedJob,
};

/// Once nobody waits for a job, the pause between polls doubles from the first to the second.
const SHORTEST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

pub(crate) struct Device {
    handle: Handle,
    pub info: BackendInfo,
    /// For each of the families in `info`, or of its algorithms of whole messages.
    keys: Vec<JobKey>,
    slots: usize,
}

struct Handle {
    functions: Functions,
    device: *mut c_void,
    /// The plugin may hold jobs for ever, so it must not be closed.
    broken: bool,
}

impl Device {
    /// # Safety
    ///
    /// The plugin behind `entry` keeps the header's contract.
    pub unsafe fn open(entry: EntryFunction) -> Result<Self, PluginError> {
        // SAFETY: the caller vouches for `entry`.
        let functions = unsafe { Functions::read(entry) }?;
        let mut raw = Capabilities {
            size: size_of::<Capabilities>() as u32,
            ..Capabilities::default()
        };
        let mut error = ptr::null();
        // SAFETY: both pointers are valid for the call.
        let device = unsafe { (functions.open)(&mut raw, &mut error) };
        if device.is_null() {
            // SAFETY: it is still null, or a string in static storage.
            let reason = unsafe { capabilities::text(error) };
            return Err(PluginError::Open(
                reason.unwrap_or_else(|| "it gave no reason".into()),
            ));
        }
        let handle = Handle {
            functions,
            device,
            broken: false,
        };
        // SAFETY: the strings live until the handle closes.
        let (info, keys) =
            unsafe { capabilities::read(&raw) }.map_err(PluginError::Capabilities)?;
        Ok(Self {
            handle,
            info,
            keys,
            slots: raw.slots as usize,
        })
    }

    /// Keeps the slots full until the batch is done or abandoned, and returns when the plugin has
    /// given back all that it took. After an error the device must not be used.
    pub fn run(&mut self, batch: &Arc<Batch>) -> Result<(), Fault> {
        let functions = &self.handle.functions;
        let device = self.handle.device;
        let shared = |request| SharedJob::new(batch, request, self.key_of(request));
        let jobs: Vec<_> = batch.requests.iter().map(shared).collect();
        let mut is_held = vec![false; jobs.len()];
        let mut next = 0;
        let mut held = 0;
        let mut busy_cycles = 0;
        let mut pause = SHORTEST_PAUSE;
        let counted = |cycles| if self.info.simulated { cycles } else { 0 };
        let usage = |cycles| RunCost {
            busy_cycles: counted(cycles),
        };
        loop {
            while next < jobs.len() && held < self.slots && !batch.is_abandoned() {
                if batch.requests[next].is_cancelled() {
                    let outcome = JobOutcome {
                        state: Err(Fault::Cancelled),
                        cycles: 0,
                    };
                    batch.finish_job(next, outcome, usage(busy_cycles));
                    next += 1;
                    continue;
                }
                // SAFETY: a slot is free, and the job and its data stay until it comes back.
                unsafe { (functions.submit)(device, jobs[next].raw.get()) };
                is_held[next] = true;
                next += 1;
                held += 1;
            }
            if held == 0 {
                return Ok(());
            }
            // SAFETY: the device is open, and the counter is valid for the call.
            let returned = unsafe { (functions.poll)(device, &mut busy_cycles) };
            if returned.is_null() {
                if batch.is_abandoned() {
                    thread::sleep(pause);
                    pause = LONGEST_PAUSE.min(2 * pause);
                }
                continue;
            }
            let Some(index) = position(&jobs, returned).filter(|&index| is_held[index]) else {
                // There is no telling what it will still touch.
                mem::forget((jobs, batch.clone()));
                self.handle.broken = true;
                return Err(Fault::Broken);
            };
            is_held[index] = false;
            held -= 1;
            // SAFETY: the plugin has given this job back.
            let (state, cycles) = unsafe { jobs[index].result() };
            let cycles = counted(cycles);
            batch.finish_job(index, JobOutcome { state, cycles }, usage(busy_cycles));
        }
    }

    fn key_of(&self, request: &CopiedJob) -> JobKey {
        let place = match &self.info.whole_messages {
            Some(algorithms) => self
                .info
                .whole_algorithm(request.family, &request.state)
                .filter(|_| request.last && request.bytes_before == 0)
                .and_then(|own| algorithms.iter().position(|&known| known == own)),
            None => self
                .info
                .families
                .iter()
                .position(|known| known.family == request.family),
        };
        self.keys[place.expect("a backend gets only jobs that it has declared")]
    }
}

/// Which of `jobs` a pointer is, found without reading through it.
fn position(jobs: &[SharedJob], pointer: *mut RawJob) -> Option<usize> {
    let index = pointer.addr().checked_sub(jobs.as_ptr().addr())? / size_of::<SharedJob>();
    (jobs.get(index)?.raw.get() == pointer).then_some(index)
}

impl Drop for Handle {
    fn drop(&mut self) {
        if !self.broken {
            // SAFETY: it is open, and `run` left no job outstanding.
            unsafe { (self.functions.close)(self.device) };
        }
    }
}
