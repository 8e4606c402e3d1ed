//! Lists and reads folders and buckets, and reads web servers. Nothing outside a [`Source`] is ever opened.
//!
//! Every bucket, whether a source or a chunk store, follows the same [`BucketSettings`].

mod blocking;
mod entry;
mod error;
mod http;
mod local;
mod os_error;
mod s3;
mod source;
mod text;
mod version;
mod web;

pub use entry::Entry;
pub use error::{Error, is_shortage};
pub use os_error::{cause, without_error_numbers};
pub use s3::{Bucket, BucketSettings, Credentials, Listing as BucketListing, Stored, Upload};
pub use source::{Listing, Object, Pieces, Source};
pub use text::decode_text;
pub use version::Version as FileVersion;
pub use web::Web;

pub use self::http::Download;
