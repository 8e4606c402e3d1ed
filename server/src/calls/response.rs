//! The fields that the responses share. They are separate protobuf messages, hence macros.

use hashlane_engine::Receipt;
use hashlane_proto::{replies::extra_digest, v1::ExtraDigest};

/// The extra digests in the receipt of one message.
pub(super) fn extra_digests(receipt: &Receipt) -> Vec<ExtraDigest> {
    receipt
        .extra_digests
        .iter()
        .map(|extra| extra_digest(extra.algorithm.to_string(), &extra.digests[0]))
        .collect()
}

/// Builds a response that has the fields of a receipt, and those given.
macro_rules! with_receipt {
    ($receipt:expr => $response:ident { $($fields:tt)* }) => {{
        let receipt: hashlane_engine::Receipt = $receipt;
        $response {
            algorithm: receipt.algorithm.to_string(),
            backend: receipt.backend,
            backends_used: receipt.backends_used,
            size_bytes: receipt.size_bytes,
            simulated_cycles: receipt.simulated_cycles,
            $($fields)*
        }
    }};
}

/// Builds a response that has the fields of `HashResponse`, and those given.
macro_rules! with_digest {
    ($hashed:expr => $response:ident { $($fields:tt)* }) => {{
        let hashlane_engine::Hashed { digest, receipt } = $hashed;
        $crate::calls::response::with_receipt!(receipt => $response {
            digest: bytes::Bytes::copy_from_slice(&digest),
            hex: digest.to_string(),
            $($fields)*
        })
    }};
}

pub(super) use {with_digest, with_receipt};
