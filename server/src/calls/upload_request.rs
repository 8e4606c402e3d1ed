//! What the requests of all client streams have in common.

use hashlane_core::Algorithm;
use hashlane_engine::{AUTO, Prehasher};
use hashlane_proto::v1::*;
use prost::Message;

use super::status::algorithm_or;

pub(super) trait UploadRequest: Message + Default {
    fn backend(&self) -> &str;
    fn finish(&self) -> bool;
    fn expected_size_bytes(&self) -> Option<u64>;
    /// The name of an option that is not empty, and means something else than in the first request.
    fn changed_option(&self, first: &Self) -> Option<&'static str>;
}

/// Takes the default algorithm, the options that are names with their defaults, and the others.
macro_rules! upload_request {
    ($request:ty, $algorithm:expr, [$($name:ident = $default:expr),*], [$($exact:ident),*]) => {
        impl UploadRequest for $request {
            fn backend(&self) -> &str {
                &self.backend
            }

            fn finish(&self) -> bool {
                self.finish
            }

            fn expected_size_bytes(&self) -> Option<u64> {
                self.expected_size_bytes
            }

            fn changed_option(&self, first: &Self) -> Option<&'static str> {
                let parse = |request: &Self| algorithm_or(&request.algorithm, $algorithm).ok();
                if is_changed(&self.algorithm, &first.algorithm) && parse(self) != parse(first) {
                    return Some("algorithm");
                }
                $(if is_renamed(&self.$name, &first.$name, $default) {
                    return Some(stringify!($name));
                })*
                $(if is_changed(&self.$exact, &first.$exact) {
                    return Some(stringify!($exact));
                })*
                None
            }
        }
    };
}

upload_request!(
    HashStreamRequest,
    Algorithm::default(),
    [backend = AUTO],
    [expected_size_bytes]
);
upload_request!(
    PrehashStreamRequest,
    Prehasher::DEFAULT_ALGORITHM,
    [
        backend = AUTO,
        scheme = "",
        curve = "",
        signing_algorithm = ""
    ],
    [
        expected_size_bytes,
        context,
        namespace,
        nonce,
        request_certificate
    ]
);
upload_request!(
    ChunkRequest,
    Algorithm::default(),
    [backend = AUTO, chunker = "fastcdc"],
    [
        expected_size_bytes,
        min_bytes,
        average_bytes,
        max_bytes,
        whole_digest
    ]
);

fn is_changed<T: Default + PartialEq>(later: &T, first: &T) -> bool {
    later != first && *later != T::default()
}

fn is_renamed(later: &str, first: &str, default: &str) -> bool {
    !later.is_empty() && !later.eq_ignore_ascii_case(if first.is_empty() { default } else { first })
}
