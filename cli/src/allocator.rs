//! The program's allocator, and how long it keeps freed memory.

use libmimalloc_sys::{mi_option_set, mi_option_t};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// `mi_option_purge_delay` of mimalloc.h, which the crate does not name.
const PURGE_DELAY: mi_option_t = 15;
/// Under overload, the second for which mimalloc keeps freed memory is worth up to 50 MiB. A larger
/// budget has room for that, and saves the page faults.
const AMPLE_BYTES: usize = 512 << 20;
const SHORT_DELAY_MILLISECONDS: std::ffi::c_long = 10;
/// mimalloc acts on a delay only when it happens to look, so a flood of refused batches leaves up
/// to 100 MiB behind however short the delay is. A budget under this has no room for that.
const TIGHT_BYTES: usize = 256 << 20;

/// Call it before other threads start.
pub fn fit_to(budget_bytes: usize) {
    let delay = match budget_bytes {
        ..TIGHT_BYTES => 0,
        TIGHT_BYTES..AMPLE_BYTES => SHORT_DELAY_MILLISECONDS,
        _ => return,
    };
    #[allow(unsafe_code, reason = "mimalloc has no safe way to set an option")]
    // SAFETY: it stores a number, and no other thread runs that could read it meanwhile.
    unsafe {
        mi_option_set(PURGE_DELAY, delay);
    }
}
