//! The rules of the retries in docs/api.md, as a state machine with no clock, randomness or I/O.

use std::time::Duration;

use tonic::Code;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(4);
const LONGEST_PUSHBACK: Duration = Duration::from_secs(300);
/// A peer that turns every call away unread must not be called for ever.
const FREE_RESENDS: u32 = 8;
/// Retries are counted in these parts, of which a chunk upload's overload uses one.
const PARTS: u64 = 16;

/// How an attempt ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Failure {
    /// Nobody began the call: it crossed a GOAWAY, or its stream was refused.
    Unsent,
    /// The connection or the stream broke.
    Lost,
    /// Likewise, before any server has answered this client. The address is probably wrong.
    NeverAnswered,
    /// The address has stopped taking connections.
    Refused,
    /// A proxy answered with a page of this HTTP status.
    Page(u16),
    /// The server answered.
    Status(Code, Option<Pushback>),
}

/// What the trailer `grpc-retry-pushback-ms` says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pushback {
    After(Duration),
    Never,
}

impl Pushback {
    pub fn parse(milliseconds: &str) -> Self {
        milliseconds
            .parse()
            .ok()
            .map(Duration::from_millis)
            .filter(|&time| time <= LONGEST_PUSHBACK)
            .map_or(Self::Never, Self::After)
    }
}

impl Failure {
    /// The least pause before another attempt, or `None` if that would fail the same way.
    pub fn least_pause(self) -> Option<Duration> {
        use Code::{DeadlineExceeded, ResourceExhausted, Unavailable};
        match self {
            Self::Unsent
            | Self::Lost
            | Self::NeverAnswered
            | Self::Refused
            | Self::Page(408 | 429 | 502..=504)
            | Self::Status(Unavailable | DeadlineExceeded, None) => Some(Duration::ZERO),
            Self::Status(
                Unavailable | DeadlineExceeded | ResourceExhausted,
                Some(Pushback::After(time)),
            ) => Some(time),
            _ => None,
        }
    }

    fn is_overload(self) -> bool {
        matches!(self, Self::Status(Code::ResourceExhausted, _))
    }
}

/// One call's attempts since it last made progress.
#[derive(Clone, Copy)]
pub(crate) struct Retries {
    allowed_parts: u64,
    overload_parts: u64,
    used_parts: u64,
    free_resends: u32,
    pause: Duration,
    others_progressed: bool,
}

impl Retries {
    pub fn new(count: u32) -> Self {
        Self {
            allowed_parts: u64::from(count) * PARTS,
            overload_parts: PARTS,
            used_parts: 0,
            free_resends: FREE_RESENDS,
            pause: FIRST_PAUSE,
            others_progressed: false,
        }
    }

    /// A busy server refuses chunk uploads first, so they wait longer for room.
    pub fn for_chunks(count: u32) -> Self {
        Self {
            overload_parts: 1,
            ..Self::new(count)
        }
    }

    /// The server confirmed some of this call's data.
    pub fn progressed(&mut self) {
        self.used_parts = 0;
        self.free_resends = FREE_RESENDS;
        self.pause = FIRST_PAUSE;
    }

    /// A connection that breaks before its first request looks like a GOAWAY, but not so often.
    pub fn counts_as_lost(&self, failure: Failure) -> bool {
        failure == Failure::Lost || (failure == Failure::Unsent && self.free_resends == 0)
    }

    /// The server did some work for another call of the same client.
    pub fn others_progressed(&mut self) {
        self.others_progressed = true;
    }

    /// The pause before the next attempt, or `None` to give up. `random` is from 0 to 1.
    pub fn failed(&mut self, failure: Failure, random: f64) -> Option<Duration> {
        let others_progressed = std::mem::take(&mut self.others_progressed);
        let least_pause = failure.least_pause()?;
        if failure == Failure::Unsent && self.free_resends > 0 {
            self.free_resends -= 1;
            return Some(Duration::ZERO);
        }
        let used_parts = match failure.is_overload() {
            true if others_progressed => self.overload_parts,
            true => self.used_parts + self.overload_parts,
            false => self.used_parts + PARTS,
        };
        if used_parts > self.allowed_parts {
            return None;
        }
        let pause = self
            .pause
            .mul_f64(0.5 + random)
            .max(least_pause.mul_f64(1.0 + random / 2.0));
        self.used_parts = match failure {
            Failure::NeverAnswered => used_parts + PARTS,
            _ => used_parts,
        };
        self.pause = LONGEST_PAUSE.min(2 * self.pause);
        Some(pause)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn failure(given: &Value) -> Failure {
        if let Some(name) = given["code"].as_str() {
            let is_named =
                |code: &Code| format!("{code:?}").eq_ignore_ascii_case(&name.replace('_', ""));
            let code = (0..17).map(Code::from_i32).find(is_named).unwrap();
            return Failure::Status(code, given["pushback"].as_str().map(Pushback::parse));
        }
        match given["transport"].as_str() {
            Some("unsent") => Failure::Unsent,
            Some("lost") => Failure::Lost,
            Some("never answered") => Failure::NeverAnswered,
            _ => Failure::Page(given["http"].as_u64().unwrap() as u16),
        }
    }

    #[test]
    fn it_follows_the_table_that_both_clients_share() {
        let cases = include_str!("../../../tests/fixtures/retry-cases.json");
        for case in serde_json::from_str::<Vec<Value>>(cases).unwrap() {
            let count = case["retries"].as_u64().unwrap() as u32;
            let mut retries = match case["chunks"] == true {
                true => Retries::for_chunks(count),
                false => Retries::new(count),
            };
            for step in case["steps"].as_array().unwrap() {
                for _ in 0..step["repeat"].as_u64().unwrap_or(1) {
                    match step["progress"].as_str() {
                        Some("own") => retries.progressed(),
                        Some(_) => retries.others_progressed(),
                        None => {
                            let random = step["random"].as_f64().unwrap();
                            let pause = retries.failed(failure(&step["fail"]), random);
                            let pause = pause.map(|time| (time.as_secs_f64() * 1e3).round());
                            assert_eq!(pause, step["pause_ms"].as_f64(), "{}", case["name"]);
                        }
                    }
                }
            }
        }
    }
}
