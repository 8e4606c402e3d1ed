//! Reads checksum lists, in the layouts that people publish.
//!
//! `lines` cuts the text, `signed` says which lines a PGP wrapper covers, `layouts` has a reader
//! for each layout, and `rules` decides which algorithms a digest may be of. `reader` joins them,
//! and `meaning` settles what only the list as a whole can tell. None looks at a listed file.

mod bag;
mod claim;
mod item;
mod layouts;
mod line;
mod lines;
mod list_name;
mod meaning;
mod prose;
mod reader;
mod rules;
mod signed;
mod spellings;
mod value;

pub use self::{
    item::{Cause, Item, Note, Unchecked},
    line::{Expectation, Line},
    reader::{ListOptions, Lists},
    rules::is_weak,
    signed::Flaw,
    spellings::{Name, Respelling},
};
