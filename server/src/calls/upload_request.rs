//! What the requests of all client streams have in common.

use hashlane_engine::{AUTO, Error};
use hashlane_hashes::Algorithm;
use hashlane_proto::v1::*;
use hashlane_types::Request;
use prost::Message;

pub(super) trait UploadRequest: Message + Default {
    /// What an empty `algorithm` means without a checkpoint.
    fn default_algorithm(&self) -> Algorithm;
    fn algorithm(&self) -> &str;
    fn backend(&self) -> &str;
    fn finish(&self) -> bool;
    fn suspend(&self) -> bool {
        false
    }
    fn checkpoint(&self) -> &[u8] {
        &[]
    }
    /// What it asks for, once its first algorithm is known.
    fn request(&self, algorithm: Algorithm) -> Result<Request, Error> {
        Ok(Request::new([algorithm], self.backend()))
    }
    fn expected_size_bytes(&self) -> Option<u64>;
    /// The name of an option, other than the algorithm, that is not empty and means something else
    /// than in the first request.
    fn changed_option(&self, first: &Self) -> Option<&'static str>;
}

/// Implements the trait for a request's type. The other arguments are:
///
/// 1. a function that gives the default algorithm;
/// 2. the options that are names, which have no case, each with its default;
/// 3. the options that are compared exactly;
/// 4. the two fields of checkpoints, if the call has them;
/// 5. after a semicolon, the two fields of several digests, if the call has them.
macro_rules! upload_request {
    (
        $request:ty, $algorithm:expr, [$($name:ident = $default:expr),*], [$($exact:ident),*]
        $(, $checkpoint:ident, $suspend:ident)? $(; $extra:ident, $expected:ident)?
    ) => {
        impl UploadRequest for $request {
            fn default_algorithm(&self) -> Algorithm {
                let of: fn(&Self) -> Algorithm = $algorithm;
                of(self)
            }

            fn algorithm(&self) -> &str {
                &self.algorithm
            }

            fn backend(&self) -> &str {
                &self.backend
            }

            fn finish(&self) -> bool {
                self.finish
            }

            $(fn suspend(&self) -> bool {
                self.$suspend
            }

            fn checkpoint(&self) -> &[u8] {
                &self.$checkpoint
            })?

            $(fn request(&self, algorithm: Algorithm) -> Result<Request, Error> {
                Request::new([algorithm], self.backend()).parse_more(&self.$extra, &self.$expected)
            })?

            fn expected_size_bytes(&self) -> Option<u64> {
                self.expected_size_bytes
            }

            fn changed_option(&self, first: &Self) -> Option<&'static str> {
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
    |_| Algorithm::SHA512_256,
    [backend = AUTO],
    [expected_size_bytes, checkpoint],
    checkpoint,
    suspend;
    extra_algorithms,
    expected_digests
);
upload_request!(
    PrehashStreamRequest,
    PrehashStreamRequest::usual_algorithm,
    [
        backend = AUTO,
        scheme = "",
        curve = "",
        signing_algorithm = "",
        key_id = ""
    ],
    [
        expected_size_bytes,
        checkpoint,
        context,
        namespace,
        nonce,
        request_certificate,
        public_key,
        creation_time,
        source,
        path,
        path_bytes
    ],
    checkpoint,
    suspend
);
upload_request!(
    ChunkRequest,
    |_| Algorithm::SHA512_256,
    [backend = AUTO, chunker = "fastcdc"],
    [
        expected_size_bytes,
        min_bytes,
        average_bytes,
        max_bytes,
        whole_digest,
        source,
        path,
        path_bytes,
        start_offset,
        version
    ]
);

pub(super) fn is_changed<T: Default + PartialEq>(later: &T, first: &T) -> bool {
    later != first && *later != T::default()
}

fn is_renamed(later: &str, first: &str, default: &str) -> bool {
    !later.is_empty() && !later.eq_ignore_ascii_case(if first.is_empty() { default } else { first })
}
