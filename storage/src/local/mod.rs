//! Files on this machine. Every function blocks its thread, unless it says otherwise.

mod file;
mod last_folder;
mod pieces;
mod root;
mod streams;
mod volume;
mod walk;

pub use file::{Kind, OpenFile, WHOLE_FILE_BYTES};
pub use last_folder::LastFolder;
pub use pieces::FilePieces;
pub use root::Root;
pub use streams::{
    Text, decode_text, is_readable_within, is_standard_stream, open_path, open_text, output_file,
    reads_terminal,
};
pub use volume::{OnVolume, Threads, block_this_thread};
pub use walk::{Room, Walk};
