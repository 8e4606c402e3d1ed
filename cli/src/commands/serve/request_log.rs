//! A call's line in the log. `tracing` would take longer over it than a small call takes.

use std::time::Duration;

use hashlane_server::CallRecord;

use super::log::LogFormat;

/// No value needs quoting or escaping: each is a number, or a name of plain characters.
pub fn line(call: &CallRecord<'_>, format: LogFormat) -> Vec<u8> {
    let mut line = RequestLogLine {
        text: String::with_capacity(384),
        is_json: matches!(format, LogFormat::Json),
    };
    let time = humantime::format_rfc3339_micros(call.end).to_string();
    match line.is_json {
        true => line.text.extend([
            r#"{"timestamp":""#,
            &time,
            r#"","level":"INFO","message":"call""#,
        ]),
        false => line.text.extend([&time, "  INFO call"]),
    }
    line.name("request_id", call.id.as_str());
    line.name("tenant", call.tenant.unwrap_or_default());
    line.name("peer", call.peer);
    line.name("method", call.method);
    let algorithms: Vec<_> = call.algorithms.iter().map(ToString::to_string).collect();
    line.name("algorithms", &algorithms.join(","));
    line.name("backend", &call.backends.join(","));
    line.number("bytes", call.bytes);
    line.seconds("queue_wait_seconds", call.queue_wait);
    line.seconds("duration_seconds", call.duration);
    line.name("status", call.status);
    for (key, value) in [
        ("source", call.source),
        ("trace_id", call.trace_id.as_deref()),
    ] {
        value.into_iter().for_each(|value| line.name(key, value));
    }
    line.text.push_str(if line.is_json { "}\n" } else { "\n" });
    line.text.into_bytes()
}

struct RequestLogLine {
    text: String,
    is_json: bool,
}

impl RequestLogLine {
    fn key(&mut self, key: &str) {
        self.text.extend(if self.is_json {
            [",\"", key, "\":"]
        } else {
            [" ", key, "="]
        });
    }

    fn name(&mut self, key: &str, value: &str) {
        let quote = if self.is_json { "\"" } else { "" };
        self.key(key);
        self.text.extend([quote, value, quote]);
    }

    fn number(&mut self, key: &str, value: u64) {
        self.key(key);
        self.text.push_str(itoa::Buffer::new().format(value));
    }

    fn seconds(&mut self, key: &str, time: Duration) {
        self.number(key, time.as_secs());
        let mut digits = itoa::Buffer::new();
        let padded = digits.format(1_000_000 + time.subsec_micros());
        self.text.extend([".", &padded[1..]]);
    }
}
