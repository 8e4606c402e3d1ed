//! Inflates a gzip request a piece at a time, so that its size can be judged as it grows.

use std::io::Read;

use bytes::{Buf, buf};
use flate2::bufread::MultiGzDecoder;
use tonic::Status;

use super::Rope;

const PIECE_BYTES: usize = 128 * 1024;
/// Deflate's window and tables.
const DECODER_BYTES: usize = 48 * 1024;

pub(super) struct Inflater {
    decoder: MultiGzDecoder<buf::Reader<Rope>>,
    pub inflated: Rope,
}

impl Inflater {
    pub fn new(compressed: Rope) -> Self {
        Self {
            decoder: MultiGzDecoder::new(compressed.reader()),
            inflated: Rope::default(),
        }
    }

    /// Inflates one more piece. Returns whether that was the last.
    pub fn advance(&mut self) -> Result<bool, Status> {
        let mut piece = Vec::new();
        let read = self
            .decoder
            .by_ref()
            .take(PIECE_BYTES as u64)
            .read_to_end(&mut piece);
        let len = read.map_err(|error| {
            Status::invalid_argument(format!("the request is not valid gzip: {error}"))
        })?;
        self.inflated.push(piece.into_boxed_slice().into());
        Ok(len < PIECE_BYTES)
    }

    pub fn held_bytes(&self) -> usize {
        DECODER_BYTES + self.decoder.get_ref().get_ref().remaining() + self.inflated.remaining()
    }
}
