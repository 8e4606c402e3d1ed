//! A delta is one zstd frame, with its bases as zstd's prefix.

use zstd::zstd_safe::{self, CCtx, CParameter, DCtx};

/// Its deltas are up to 7% smaller than those of level 3, and a pack is made once for many downloads.
const LEVEL: i32 = 7;
/// The least that zstd takes.
const LEAST_WINDOW_LOG: u32 = 10;

/// `joined` has the prefix and then the data. zstd's output depends on whether those are
/// neighbours in memory, so they always are.
pub fn compress(joined: &[u8], prefix_bytes: usize) -> Vec<u8> {
    let (prefix, data) = joined.split_at(prefix_bytes);
    let window_log = joined
        .len()
        .next_power_of_two()
        .ilog2()
        .max(LEAST_WINDOW_LOG);
    let mut context = CCtx::create();
    // A level's own tables would forget most of the prefix before the data begins.
    for parameter in [
        CParameter::CompressionLevel(LEVEL),
        CParameter::WindowLog(window_log),
        CParameter::HashLog(window_log - 1),
        CParameter::ChainLog(window_log - 2),
    ] {
        context.set_parameter(parameter).expect("it is in range");
    }
    context.ref_prefix(prefix).expect("any bytes will do");
    let mut frame = Vec::with_capacity(zstd_safe::compress_bound(data.len()));
    context
        .compress2(&mut frame, data)
        .expect("the buffer fits the worst case");
    frame
}

/// `None` unless it gives exactly the stated size. It never produces more.
pub fn decompress(frame: &[u8], prefix: &[u8], stated_bytes: usize) -> Option<Vec<u8>> {
    let mut context = DCtx::create();
    context.ref_prefix(prefix).ok()?;
    let mut data = Vec::with_capacity(stated_bytes);
    let size_bytes = context.decompress(&mut data, frame).ok()?;
    (size_bytes == stated_bytes).then_some(data)
}
