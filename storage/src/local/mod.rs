//! A folder as a source. Every function blocks its thread, unless it says otherwise.
//!
//! Each name is opened from the source's root, through `cap-std`. So the kernel itself refuses any
//! step that leaves the root, whatever is renamed or linked meanwhile.

mod file;
mod pieces;
mod walk;

pub use file::OpenFile;
pub use pieces::FilePieces;
pub use walk::Walk;
