//! A client of an S3-compatible service.

mod as_stored;
mod bucket;
mod download;
mod listing;
mod object;
mod settings;

pub use bucket::{Bucket, Upload};
pub use listing::{Listing, Stored};
pub use object::{Object, Pieces};
pub use settings::{BucketSettings, Credentials};
