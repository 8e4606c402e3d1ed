//! The places that hold bytes: this machine's paths and pipes, confined folders, buckets and web
//! servers. Nothing outside a folder or a bucket that is a [`Source`] is ever opened.
//!
//! Every bucket, whether a source or a chunk store, follows the same [`BucketSettings`].

mod error;
mod http;
mod local;
mod remote_file;
mod s3;
mod selection;
mod source;
mod web;

pub use error::{Error, FileError, cause, is_shortage, without_error_numbers};
pub use local::{
    LastFolder, OpenFile, Room, Text, WHOLE_FILE_BYTES, block_this_thread, decode_text,
    is_readable_within, is_standard_stream, open_path, open_text, output_file, reads_terminal,
};
pub use remote_file::{RangePieces, RemoteFile};
pub use s3::{
    Attested, Bucket, BucketListing, BucketSettings, Checksum, Credentials, PutOutcome, Stored,
};
pub use selection::{Entry, Exclusions, Links, Listed, NameFilter, Names, Selection, Skipped};
pub use source::{Facts, Glance, Listing, Object, Pieces, Source};
pub use web::Web;

pub use self::http::{Download, Presence, transport::http_client};
