//! Reads checksum lists, in the layouts that people publish.
//!
//! `lines` cuts the text, `signed` says which lines a PGP wrapper covers, `layouts` has a reader
//! for each layout, and `rules` decides which algorithms a digest may be of. `reader` joins them.

mod claim;
mod item;
mod layouts;
mod lines;
mod list_name;
mod reader;
mod rules;
mod signed;
mod spellings;
mod value;

pub use self::{
    item::{Expectation, Item, Line, Match, Note, Skipped},
    reader::{ListOptions, Lists},
    rules::is_weak,
    signed::Flaw,
};
