//! A client of an S3-compatible service.

mod as_stored;
mod bucket;
mod checksums;
mod listing;
mod multipart;
mod object;
mod profile;
mod settings;

pub(crate) use bucket::refusal;
pub use bucket::{Bucket, PutOutcome};
pub use checksums::{Attested, Checksum};
pub use listing::{BucketListing, Stored};
pub use object::{BucketObject, BucketPieces};
pub use settings::{BucketSettings, Credentials};
