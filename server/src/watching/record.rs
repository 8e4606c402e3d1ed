//! What is told of a call that has ended. It has no text of the caller's, and no message, since
//! those can hold digests and file names.

use std::{
    fmt,
    time::{Duration, SystemTime},
};

use hashlane_hashes::Algorithm;
use http::HeaderValue;

/// The header and trailer that has a call's id.
pub(crate) const REQUEST_ID: &str = "x-request-id";

/// Hears of each call that ends, on a thread that serves others too. So it must not wait.
pub type RequestLog = dyn Fn(&CallRecord<'_>) + Send + Sync;

/// Sixteen random hexadecimal digits.
#[derive(Clone, Copy)]
pub struct RequestId([u8; 16]);

impl RequestId {
    pub(crate) fn random() -> Self {
        let mut digits = [0; 16];
        hex::encode_to_slice(fastrand::u64(..).to_ne_bytes(), &mut digits).expect("they fit");
        Self(digits)
    }

    /// The digits.
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).expect("digits are ASCII")
    }

    pub(crate) fn header(self) -> HeaderValue {
        let mut value = HeaderValue::from_bytes(&self.0).expect("digits are ASCII");
        // This keeps it out of HTTP/2's table of headers, where it would only push others out.
        value.set_sensitive(true);
        value
    }
}

impl fmt::Display for RequestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// One call that has ended.
pub struct CallRecord<'a> {
    /// The id that the caller got in `x-request-id`.
    pub id: RequestId,
    /// When it ended.
    pub end: SystemTime,
    /// None without tenants, or if the caller failed to authenticate.
    pub tenant: Option<&'a str>,
    /// The address at the other end of the connection, or `unix`.
    pub peer: &'a str,
    /// The call's name, as the metrics have it.
    pub method: &'static str,
    /// The algorithms that a backend took on.
    pub algorithms: &'a [Algorithm],
    /// The backends that were given its work, in order of first use.
    pub backends: &'a [&'a str],
    /// The source that it was allowed to read.
    pub source: Option<&'a str>,
    /// The data that it sent, or that was read for it.
    pub bytes: u64,
    /// The time in which some of its data was ready and had no lane.
    pub queue_wait: Duration,
    /// The time from its head to its status.
    pub duration: Duration,
    /// The name of its gRPC status code.
    pub status: &'static str,
    /// Its trace's id, if its span is exported.
    pub trace_id: Option<String>,
}
