use std::time::Duration;

use hashlane_hashes::Algorithm;
use hashlane_proto::DIGEST_HEADER_BYTES;
use tonic::Status;

/// What one server allows. `Describe` reports all of it.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The data in one request.
    pub max_message_bytes: usize,
    /// The items in one batch. More than the default would overflow a stock client's reply limit.
    pub max_batch_items: u32,
    /// The hashing calls open at once.
    pub max_streams: u32,
    /// The connections open at once.
    pub max_connections: u32,
    /// The memory of the whole server.
    pub max_buffered_bytes: usize,
    /// How long a new connection may take to make a call, and a new call to send anything.
    pub first_message_timeout: Duration,
    /// How long a call may wait for its client's next bytes.
    pub idle_timeout: Duration,
}

/// A frame arrives in one buffer and is hashed there. This holds a 256 KiB message whole, and is
/// small enough for every connection to keep such a buffer.
pub(crate) const FRAME_BYTES: u32 = 272 * 1024;
/// What a client may send ahead of each call.
pub(crate) const STREAM_WINDOW_BYTES: u32 = 2 * FRAME_BYTES;

/// Room in a request for its options.
const OPTIONS_BYTES: usize = 16 * 1024;
/// A field's key and length, at most.
const FIELD_HEADER_BYTES: usize = 6;

/// The memory that a batch's item costs beyond its data: its handle, job, digest and reply.
pub(crate) const ITEM_BYTES: usize = 512;

/// What each extra algorithm adds to that.
pub(crate) const EXTRA_DIGEST_BYTES: usize = 256;

/// The program itself, and the freed memory that its allocator keeps.
pub(crate) const FIXED_BYTES: usize = 32 << 20;

impl Limits {
    /// The smallest `max_buffered_bytes` under which the largest request can be served.
    /// A tenant gets only two thirds of what calls may hold.
    pub fn least_buffered_bytes(&self, has_tenants: bool) -> usize {
        let request = 3 * self.max_message_bytes + ITEM_BYTES * self.max_batch_items as usize;
        FIXED_BYTES + request * if has_tenants { 3 } else { 2 }
    }

    /// The most that a batch's digests may take in its reply. It keeps the reply within a stock
    /// client's 4 MiB, unless `max_batch_items` digests of 512 bits would pass that.
    pub fn max_batch_digest_bytes(&self) -> usize {
        ((4 << 20) - OPTIONS_BYTES).max(self.max_batch_items as usize * (64 + DIGEST_HEADER_BYTES))
    }

    /// Refuses a batch whose reply would be too large.
    pub(crate) fn check_batch(&self, items: usize, algorithms: &[Algorithm]) -> Result<(), Status> {
        let each = |algorithm: &Algorithm| algorithm.digest_bytes() + DIGEST_HEADER_BYTES;
        let most = self.max_batch_digest_bytes() / algorithms.iter().map(each).sum::<usize>();
        (items <= most).then_some(()).ok_or_else(|| {
            Status::resource_exhausted(format!(
                "the digests of {items} items are over the server's max_batch_digest_bytes of {}; \
                 send at most {most}",
                self.max_batch_digest_bytes()
            ))
        })
    }

    /// The longest encoded request that could be within the limits.
    pub(crate) fn max_encoded_bytes(&self) -> usize {
        self.max_message_bytes + OPTIONS_BYTES + FIELD_HEADER_BYTES * self.max_batch_items as usize
    }
}
