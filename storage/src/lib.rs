//! Lists and reads folders and buckets, and reads web servers. Nothing outside a [`Source`] is ever opened.
//!
//! Every bucket, whether a source or a chunk store, follows the same [`BucketSettings`].

mod blocking;
mod entry;
mod error;
mod folder;
mod http;
mod s3;
mod source;
mod text;
mod web;

pub use entry::Entry;
pub use error::{Error, is_shortage};
pub use s3::{Bucket, BucketSettings, Credentials, Listing as BucketListing, Stored, Upload};
pub use source::{Listing, Object, Pieces, Source};
pub use text::decode_text;
pub use web::Web;

pub use self::http::Download;
