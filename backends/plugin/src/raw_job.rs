//! A job as a plugin sees it.

use std::{cell::UnsafeCell, ptr};

use hashlane_hashes::{Family, Fault, State};

use crate::{
    abi::RawJob,
    batch::{Batch, CopiedJob},
    capabilities::JobKey,
};

/// It points into its batch, and must not move while the plugin holds it.
pub(crate) struct SharedJob {
    pub raw: UnsafeCell<RawJob>,
    family: Family,
    /// What `raw.state_bytes` points to. It is empty for a family that has a bit.
    state_bytes: Vec<u8>,
}

impl SharedJob {
    pub fn new(batch: &Batch, request: &CopiedJob, key: JobKey) -> Self {
        let data = batch.data_of(request);
        let mut state_bytes = Vec::new();
        let mut raw = RawJob {
            size: size_of::<RawJob>() as u32,
            family: 0,
            state: [0; 8],
            bytes_before: request.bytes_before,
            data: data.as_ptr(),
            data_bytes: data.len() as u64,
            last: request.last.into(),
            status: 0,
            cycles: 0,
            named_family: ptr::null(),
            state_bytes: ptr::null_mut(),
            state_size: 0,
            algorithm: ptr::null(),
        };
        match key {
            JobKey::Bit(bit) => {
                raw.family = bit;
                raw.state.copy_from_slice(&request.state);
            }
            JobKey::Named(entry) => {
                state_bytes = request.family.encode(&request.state);
                raw.named_family = entry;
                raw.state_bytes = state_bytes.as_mut_ptr();
                raw.state_size = state_bytes.len() as u64;
            }
            JobKey::Whole(algorithm, name) => {
                // A digest is the start of its state, so the rest stays zero.
                state_bytes = vec![0; request.family.state_bytes()];
                raw.algorithm = name;
                raw.state_bytes = state_bytes.as_mut_ptr();
                raw.state_size = algorithm.digest_bytes() as u64;
            }
        }
        Self {
            raw: raw.into(),
            family: request.family,
            state_bytes,
        }
    }

    /// The new state, and the cycles that the plugin counted.
    ///
    /// # Safety
    ///
    /// The plugin has given the job back.
    pub unsafe fn result(&self) -> (Result<State, Fault>, u64) {
        // SAFETY: the plugin no longer touches it.
        let raw = unsafe { &*self.raw.get() };
        let state = match raw.status {
            // The unused halves of narrow words are no part of the result.
            0 => Ok(self.family.decode(&self.state_bytes).unwrap_or_else(|| {
                let unused_bits = 64 - 8 * self.family.word_bytes();
                raw.state
                    .map(|word| word << unused_bits >> unused_bits)
                    .into()
            })),
            code => Err(Fault::Device(code)),
        };
        (state, raw.cycles)
    }
}
