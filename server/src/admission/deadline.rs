//! The deadline that a client sends as `grpc-timeout`.

use std::time::Duration;

use http::HeaderMap;
use tonic::Status;

#[derive(Clone, Copy)]
pub(crate) enum Deadline {
    None,
    After(Duration),
    Malformed,
}

impl Deadline {
    pub fn of(headers: &HeaderMap) -> Self {
        headers.get("grpc-timeout").map_or(Self::None, |header| {
            header
                .to_str()
                .ok()
                .and_then(parse)
                .map_or(Self::Malformed, Self::After)
        })
    }

    /// Runs a call, and drops it when the deadline passes.
    pub async fn enforce<T>(
        self,
        call: impl Future<Output = Result<T, Status>>,
    ) -> Result<T, Status> {
        match self {
            Self::None => call.await,
            Self::After(timeout) => tokio::time::timeout(timeout, call)
                .await
                .unwrap_or_else(|_| Err(Status::deadline_exceeded("the call's deadline passed"))),
            Self::Malformed => Err(Status::invalid_argument(
                "the grpc-timeout header is malformed",
            )),
        }
    }
}

fn parse(text: &str) -> Option<Duration> {
    let (count, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(count.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timeouts_are_a_count_and_a_unit() {
        assert_eq!(parse("2H"), Some(Duration::from_secs(7200)));
        assert_eq!(parse("1500m"), Some(Duration::from_millis(1500)));
        assert_eq!(["", "S", "5", "5s", "-1S", "1é"].map(parse), [None; 6]);
    }
}
