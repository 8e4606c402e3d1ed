//! Progress on standard error. It shows only on a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const WITH_TOTAL: &str =
    "{prefix} {wide_bar} {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left";
const OPEN_ENDED: &str = "{prefix} {spinner} {bytes}, {bytes_per_sec}";

/// A bar that counts steps, and says which one is under way.
pub fn steps() -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len}, {elapsed}  {wide_msg}");
    (ProgressBar::new(1).with_style(style.expect("the template is valid")))
        .with_finish(ProgressFinish::AndClear)
}

/// A bar that counts bytes, and clears itself when the last clone is dropped.
pub fn bytes(activity: &'static str, total: Option<u64>) -> ProgressBar {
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
