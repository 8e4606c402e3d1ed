//! A standard stream that the caller has closed must not pass for an empty or a bottomless one.
//!
//! Rust opens `/dev/null` in its place before `main`, and ignores a write that the system refuses
//! because the stream is not open for that.

use std::{
    io,
    os::fd::{AsRawFd, IntoRawFd},
};

use anyhow::{Result, ensure};
use rustix::fs::{Mode, OFlags, fcntl_getfl, open};

#[used]
#[allow(unsafe_code, reason = "only a constructor runs before Rust's runtime")]
// SAFETY: the function takes no arguments, and makes only system calls.
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = keep_unusable;

/// Opens each closed one in the wrong direction. A new file gets the lowest free descriptor.
extern "C" fn keep_unusable() {
    for (stream, direction) in [OFlags::WRONLY, OFlags::RDONLY].into_iter().enumerate() {
        if let Ok(file) = open(c"/dev/null", direction, Mode::empty())
            && file.as_raw_fd() == stream as i32
        {
            let _stays_open = file.into_raw_fd();
        }
    }
}

/// For a command whose result is what it prints.
pub fn check_output() -> Result<()> {
    let direction = fcntl_getfl(io::stdout())? & OFlags::RWMODE;
    ensure!(
        direction != OFlags::RDONLY,
        "standard output is not open for writing"
    );
    Ok(())
}
