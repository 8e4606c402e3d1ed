//! The `hls` backend: the Verilog compiled from `sha512.py`, simulated by Verilator.

use std::time::Duration;

use hashlane_plugin::PluginBackend;

include!(concat!(env!("OUT_DIR"), "/entry.rs"));

/// Whether Verilator was there to build the model.
pub const IS_BUILT: bool = ENTRY.is_ok();

/// Starts the model, or says why there is none.
pub fn start(watchdog: Duration) -> Result<PluginBackend, String> {
    // SAFETY: the entry point is that of our own driver, which keeps the header's contract.
    let started = unsafe { PluginBackend::from_entry(ENTRY?, watchdog) };
    started.map(with_figures).map_err(|error| error.to_string())
}
