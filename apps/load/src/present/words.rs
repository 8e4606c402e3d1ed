//! Figures and cases as people read them.

use std::fmt;

use crate::{CallKind, Case, Load, plan::label, report::Second};

pub(super) const UNKNOWN: &str = "-";

/// To three digits, or all of a whole number's.
pub(crate) fn number(value: f64) -> String {
    let magnitude = if value > 0.0 {
        (value * 1.0005).log10().floor()
    } else {
        2.0
    };
    format!("{value:.0$}", (2.0 - magnitude).clamp(0.0, 6.0) as usize)
}

pub(super) fn megabytes(bytes: f64) -> String {
    number(bytes / 1e6)
}

pub(crate) fn time(seconds: f64) -> String {
    match seconds {
        ..0.9995e-3 => format!("{} µs", number(seconds * 1e6)),
        ..0.9995 => format!("{} ms", number(seconds * 1e3)),
        _ => format!("{} s", number(seconds)),
    }
}

pub(crate) fn percent(share: f64) -> String {
    format!(
        "{}%",
        short(number(100.0 * share).parse().unwrap_or_default())
    )
}

/// Without the zeros that rounding leaves at its end.
pub(super) fn short(value: f64) -> String {
    ((value * 1e6).round() / 1e6).to_string()
}

/// The same for a time.
pub(super) fn short_time(seconds: f64) -> String {
    time(seconds).replace(".00 ", " ").replace(".0 ", " ")
}

pub(super) fn size(bytes: usize) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
    match units
        .into_iter()
        .find(|(shift, _)| bytes > 0 && bytes.trailing_zeros() >= *shift)
    {
        Some((shift, unit)) => format!("{} {unit}", bytes >> shift),
        None => format!("{bytes} B"),
    }
}

/// For a size that was estimated, to two digits.
pub(super) fn rough_size(bytes: f64) -> String {
    let units = [(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")];
    let unit = units
        .into_iter()
        .find(|&(unit, _)| bytes >= f64::from(unit));
    let (unit, name) = unit.unwrap_or((1, "B"));
    format!("{} {name}", rough(bytes / f64::from(unit)))
}

pub(super) fn rough(value: f64) -> String {
    format!("{value:.1e}").parse().unwrap_or(value).to_string()
}

pub(super) fn or_unknown<T>(value: Option<T>, show: impl FnOnce(T) -> String) -> String {
    value.map_or_else(|| UNKNOWN.into(), show)
}

impl Load {
    /// Its place on an axis.
    pub(super) fn level(&self) -> f64 {
        self.rate.unwrap_or(self.concurrency as f64)
    }

    pub(super) fn words(&self) -> String {
        match (self.max_p99_seconds, self.rate) {
            (Some(seconds), _) => format!("saturated at p99 {}", time(seconds)),
            _ if !self.stages.is_empty() => {
                let stages = self
                    .stages
                    .iter()
                    .map(|stage| format!("{}:{}s", stage.rate, stage.seconds));
                format!("stages {}", stages.collect::<Vec<_>>().join(","))
            }
            (None, Some(rate)) => format!("{rate}/s"),
            (None, None) => format!("{} at once", self.concurrency),
        }
    }
}

impl Case {
    /// Such as "sha512/256, batch calls".
    pub(super) fn section(&self) -> String {
        match self.call {
            CallKind::Auto => format!(
                "{}, unary calls up to 256 KiB and streams beyond",
                self.algorithm
            ),
            call => format!("{}, {} calls", self.algorithm, call.name()),
        }
    }

    pub(super) fn size_words(&self) -> String {
        let one = self
            .mix
            .as_ref()
            .map_or_else(|| size(self.size_bytes), |mix| format!("mix {mix}"));
        match self.call {
            CallKind::Batch | CallKind::Objects => format!("{} × {one}", self.items),
            _ => one,
        }
    }

    /// Its backend, and its server if there are several.
    pub(super) fn contender(&self) -> String {
        label(&self.backend, self.server.as_deref())
    }

    /// All but the contender. So `auto` is the call that it stands for, and a rate is the same
    /// under any limit on open calls.
    pub(super) fn work(&self) -> String {
        let call = self.call_words();
        let size = self.size_words();
        let load = self.load.words();
        format!("{} {call} {size}, {load}", self.algorithm)
    }

    pub(super) fn call_words(&self) -> String {
        match self.call {
            CallKind::Auto if self.mix.is_some() => self.call.name(),
            CallKind::Auto if self.call.streams(self.size_bytes) => CallKind::Stream.name(),
            CallKind::Auto => CallKind::Unary.name(),
            call => call.name(),
        }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.contender(), self.work())
    }
}

/// As a terminal shows it while the run goes on.
impl fmt::Display for Second {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:.0}/s sent, {:.0}/s answered, {} errors, p50 {}, p99 {}",
            self.offered_per_second,
            self.answered_per_second,
            self.errors,
            or_unknown(self.p50_seconds, time),
            or_unknown(self.p99_seconds, time)
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_keep_three_digits_across_a_power_of_ten() {
        let numbers = [0.0, 0.01234, 9.999, 99.96, 123_456.7].map(number);
        assert_eq!(numbers, ["0", "0.0123", "10.0", "100", "123457"]);
        assert_eq!(
            [85e-6, 0.9999e-3, 2.5].map(time),
            ["85.0 µs", "1.00 ms", "2.50 s"]
        );
        assert_eq!(
            [0, 1000, 61_440, 1 << 20].map(size),
            ["0 B", "1000 B", "60 KiB", "1 MiB"]
        );
    }
}
