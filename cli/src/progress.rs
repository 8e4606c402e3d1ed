//! Progress on standard error. It shows only on a terminal.

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use parking_lot::Mutex;

const DELAY: Duration = Duration::from_millis(500);
const WITH_TOTAL: &str =
    "{prefix} {wide_bar} {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left";
const OPEN_ENDED: &str = "{prefix} {spinner} {bytes}, {bytes_per_sec}";

/// A bar that counts steps, and says which one is under way.
pub fn steps() -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:12} {pos}/{len}, {elapsed}  {wide_msg}");
    ProgressBar::new(1)
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear)
}

fn byte_bar(activity: &'static str, total: Option<u64>) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (ProgressBar::new(total), WITH_TOTAL),
        None => (ProgressBar::no_length(), OPEN_ENDED),
    };
    let bar = bar
        .with_style(ProgressStyle::with_template(template).expect("the template is valid"))
        .with_prefix(activity)
        .with_finish(ProgressFinish::AndClear);
    // The rate must fall while the input stalls.
    keep_ticking(&bar);
    bar
}

/// Draws the bar anew even while nothing advances it.
pub fn keep_ticking(bar: &ProgressBar) {
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
}

/// A bar that counts bytes. It appears only once the work has proved slow, and clears itself when
/// it is dropped. It holds `None` where nobody would see it.
pub struct DelayedBar(Option<Mutex<BarState>>);

enum BarState {
    Waiting {
        activity: &'static str,
        since: Instant,
        bytes: u64,
        total: Option<u64>,
    },
    Showing(ProgressBar),
    Closed,
}

impl DelayedBar {
    pub fn new(activity: &'static str, total: Option<u64>) -> Self {
        Self(io::stderr().is_terminal().then(|| {
            Mutex::new(BarState::Waiting {
                activity,
                since: Instant::now(),
                bytes: 0,
                total,
            })
        }))
    }

    /// `files` are all that will be read, if that is known.
    pub fn for_hashing(is_wanted: bool, files: Option<&[PathBuf]>) -> Self {
        // Without a terminal, the files' sizes are not worth a system call each.
        match is_wanted && io::stderr().is_terminal() {
            true => Self::new("hashing", files.and_then(total_bytes)),
            false => Self(None),
        }
    }

    pub fn advance(&self, size: u64) {
        let Some(mut state) = self.0.as_ref().map(Mutex::lock) else {
            return;
        };
        match &mut *state {
            BarState::Waiting {
                activity,
                since,
                bytes,
                total,
            } => {
                *bytes += size;
                if since.elapsed() >= DELAY {
                    let bar = byte_bar(activity, *total).with_position(*bytes);
                    // What came before must not count toward the rate.
                    bar.reset_eta();
                    *state = BarState::Showing(bar);
                }
            }
            BarState::Showing(bar) => bar.inc(size),
            BarState::Closed => {}
        }
    }

    /// Keeps the bar off the terminal while `print` runs.
    pub fn aside<R>(&self, print: impl FnOnce() -> R) -> R {
        match self.0.as_ref().map(Mutex::lock).as_deref() {
            Some(BarState::Showing(bar)) => bar.suspend(print),
            _ => print(),
        }
    }

    /// Clears the bar for good, although other threads may still advance it.
    pub fn close(&self) {
        if let Some(state) = &self.0 {
            *state.lock() = BarState::Closed;
        }
    }
}

/// Known only if all are regular files.
pub fn total_bytes(files: &[PathBuf]) -> Option<u64> {
    files.iter().try_fold(0_u64, |total, path| {
        let file = path.metadata().ok().filter(|file| file.is_file())?;
        total.checked_add(file.len())
    })
}
