//! A stored chunk is one compressed frame. We write zstd, and also read casync's xz and gzip.

use std::io::Read;

use flate2::bufread::GzDecoder;
use lzma_rust2::XzReader;
use zstd::zstd_safe::{self, CCtx, DCtx, zstd_sys::ZSTD_ErrorCode::ZSTD_error_dstSize_tooSmall};

use crate::ChunkFlaw;

const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";
const XZ_MAGIC: &[u8] = b"\xfd7zXZ\0";
const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
/// As in casync.
const ZSTD_LEVEL: i32 = 3;
/// Enough for the 64 MiB dictionary of `xz -9`.
const XZ_MEMORY_KIB: u32 = 65 * 1024;

/// No compressor makes a longer frame of this many bytes, so a longer file need not be read.
pub fn max_frame_bytes(size_bytes: usize) -> u64 {
    (size_bytes + size_bytes / 8 + 4096) as u64
}

/// One thread's zstd contexts, which are costly to set up for each chunk.
#[derive(Default)]
pub struct Codec {
    compressor: CCtx<'static>,
    decompressor: DCtx<'static>,
}

impl Codec {
    pub fn compress(&mut self, data: &[u8]) -> Vec<u8> {
        let mut frame = Vec::with_capacity(zstd_safe::compress_bound(data.len()));
        self.compressor
            .compress(&mut frame, data, ZSTD_LEVEL)
            .expect("the buffer fits the worst case");
        frame
    }

    /// Never produces more than one byte beyond the stated size.
    pub fn decompress(&mut self, frame: &[u8], stated: usize) -> Result<Vec<u8>, ChunkFlaw> {
        let mut data = Vec::with_capacity(stated + 1);
        let mut inflate = |decoder: &mut dyn Read| {
            decoder
                .take(stated as u64 + 1)
                .read_to_end(&mut data)
                .map_err(|error| ChunkFlaw::Unreadable(format!("it does not decompress ({error})")))
        };
        let found = if frame.starts_with(ZSTD_MAGIC) {
            self.decompressor
                .decompress(&mut data, frame)
                .map_err(|code| zstd_flaw(code, stated))?
        } else if frame.starts_with(XZ_MAGIC) {
            inflate(&mut XzReader::new_mem_limit(frame, false, XZ_MEMORY_KIB))?
        } else if frame.starts_with(GZIP_MAGIC) {
            inflate(&mut GzDecoder::new(frame))?
        } else if frame.trim_ascii_start().starts_with(b"<") {
            return Err(ChunkFlaw::Unreadable(
                "it is a web page, and not a chunk".into(),
            ));
        } else {
            return Err(ChunkFlaw::Unreadable("it is not zstd, xz or gzip".into()));
        };
        match found {
            _ if found > stated => Err(ChunkFlaw::TooLong(stated)),
            _ if found < stated => Err(ChunkFlaw::TooShort { found, stated }),
            _ => Ok(data),
        }
    }
}

/// Whether the frame was written to its end. For zstd, the block headers are enough to tell.
pub fn is_complete(frame: &[u8], stated: usize) -> bool {
    if !frame.starts_with(ZSTD_MAGIC) {
        return Codec::default().decompress(frame, stated).is_ok();
    }
    // Some file systems keep a file's length and lose its last sectors. A sound frame that ends
    // like that is rare, and is only written again.
    let last_sector = frame.chunks(512).next_back().unwrap_or_default();
    last_sector.iter().any(|&byte| byte != 0)
        && zstd_safe::find_frame_compressed_size(frame) == Ok(frame.len())
        && zstd_safe::get_frame_content_size(frame)
            .is_ok_and(|size| size.is_none_or(|size| size == stated as u64))
}

fn zstd_flaw(code: usize, stated: usize) -> ChunkFlaw {
    // zstd returns its error numbers negated.
    if code.wrapping_neg() == ZSTD_error_dstSize_tooSmall as usize {
        return ChunkFlaw::TooLong(stated);
    }
    let cause = zstd_safe::get_error_name(code);
    ChunkFlaw::Unreadable(format!("it does not decompress ({cause})"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_prefix_of_a_frame_is_complete() {
        // Longer than one zstd block, so that a cut also falls between two.
        let data: Vec<u8> = (0..300_000).map(|at| (at % 251) as u8).collect();
        let frame = Codec::default().compress(&data);
        assert!(is_complete(&frame, data.len()));
        for length in 0..frame.len() {
            assert!(!is_complete(&frame[..length], data.len()), "{length}");
        }
    }
}
