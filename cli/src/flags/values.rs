//! Sizes, durations, addresses, names and switches as people write them.

use std::{
    convert::Infallible,
    net::{SocketAddr, ToSocketAddrs},
    ops::RangeBounds,
    path::PathBuf,
    time::Duration,
};

use hashlane_files::Shard;

use crate::output::cause;

/// Such as `64`, `60KiB` or `10MB`. `K`, `M` and `G` alone are powers of 1024.
pub fn size(text: &str) -> Result<usize, String> {
    let (count, unit) = split(text);
    let unit: Option<u64> = match unit.to_ascii_lowercase().as_str() {
        "" | "b" => Some(1),
        "k" | "kib" => Some(1 << 10),
        "m" | "mib" => Some(1 << 20),
        "g" | "gib" => Some(1 << 30),
        "kb" => Some(1_000),
        "mb" => Some(1_000_000),
        "gb" => Some(1_000_000_000),
        _ => None,
    };
    let bytes = || usize::try_from(count.parse::<u64>().ok()?.checked_mul(unit?)?).ok();
    bytes().ok_or_else(|| "expected a size such as 512, 64KiB or 4MiB".into())
}

/// `words` say what the range is, such as "of at most 4GiB".
pub fn size_within(
    text: &str,
    range: impl RangeBounds<usize>,
    words: &str,
) -> Result<usize, String> {
    Some(size(text)?)
        .filter(|size| range.contains(size))
        .ok_or_else(|| format!("expected a size {words}"))
}

/// Such as `500ms`, `2s` or `10m`. A bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    duration_or_zero(text)
        .ok()
        .filter(|time| !time.is_zero())
        .ok_or_else(|| "expected a time above zero, such as 500ms, 30s or 5m".into())
}

pub fn duration_or_zero(text: &str) -> Result<Duration, String> {
    let (count, unit) = split(text);
    let unit = match unit.to_ascii_lowercase().as_str() {
        "us" | "µs" => Some(1e-6),
        "ms" => Some(1e-3),
        "" | "s" => Some(1.0),
        "m" => Some(60.0),
        "h" => Some(3600.0),
        "d" => Some(24.0 * 3600.0),
        _ => None,
    };
    let time = || Duration::try_from_secs_f64(count.parse::<f64>().ok()? * unit?).ok();
    time()
        .filter(|time| time.as_secs() < u32::MAX.into())
        .ok_or_else(|| "expected a time such as 500ms, 30s or 5m".into())
}

/// Of a name's addresses, an IPv4 one is preferred.
pub fn socket_address(text: &str) -> Result<SocketAddr, String> {
    let found = text
        .trim()
        .to_socket_addrs()
        .map_err(|error| format!("expected HOST:PORT: {}", cause(&error)))?;
    found
        .min_by_key(SocketAddr::is_ipv6)
        .ok_or_else(|| "the host has no address".into())
}

pub fn name(text: &str) -> Result<String, Infallible> {
    Ok(text.trim().to_lowercase())
}

pub fn named_place(text: &str) -> Result<(String, PathBuf), &'static str> {
    let (name, place) = text
        .split_once('=')
        .filter(|(_, place)| !place.is_empty())
        .ok_or("expected NAME=FOLDER or NAME=s3://BUCKET/PREFIX")?;
    let is_plain = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'_' | b'-');
    match name.trim_start() {
        name if (1..=64).contains(&name.len()) && name.bytes().all(is_plain) => {
            Ok((name.into(), place.into()))
        }
        _ => Err("expected a name with 1 to 64 of a-z, 0-9, '.', '_' and '-'"),
    }
}

/// The variable of a flag that takes no value. A misspelt word must not count as either.
pub fn switch(text: &str) -> Result<bool, &'static str> {
    match text.trim().to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Ok(true),
        "0" | "false" | "no" | "off" | "" => Ok(false),
        _ => Err("expected true or false"),
    }
}

fn split(text: &str) -> (&str, &str) {
    let text = text.trim();
    let (count, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    (count.trim_end(), unit)
}

pub fn shard(text: &str) -> Result<Shard, &'static str> {
    let numbers = text
        .split_once('/')
        .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    numbers
        .filter(|(index, count)| index < count)
        .map(|(index, count)| Shard { index, count })
        .ok_or("expected I/N with I from 0 to N - 1, such as 0/4")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_take_binary_and_decimal_units() {
        let sizes = ["64", "60KiB", " 4 mib", "10MB", "1G"].map(size);
        assert_eq!(sizes, [64, 61_440, 4 << 20, 10_000_000, 1 << 30].map(Ok));
        for bad in ["", "MiB", "-1", "1.5M", "4 apples", "99999999999999G"] {
            assert!(size(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn durations_are_above_zero() {
        let times = ["250ms", "1.5s", "2", "1m"].map(duration);
        assert_eq!(
            times,
            [250, 1500, 2000, 60_000].map(|ms| Ok(Duration::from_millis(ms)))
        );
        assert_eq!(duration("500us"), Ok(Duration::from_micros(500)));
        for bad in ["", "0", "-1s", "inf", "NaN", "3 days"] {
            assert!(duration(bad).is_err(), "{bad}");
        }
    }
}
