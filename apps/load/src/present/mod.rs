//! A report as tables, plots, a page and CSV.

mod circuits;
mod compare;
mod crossings;
mod csv;
mod html;
mod over_time;
mod plot;
mod ranking;
mod regressions;
mod series;
mod tables;
mod verdicts;
mod wide_plot;
pub(crate) mod words;

pub use self::{
    compare::comparison,
    csv::{as_text, csv},
    html::page,
    regressions::regressions,
    tables::tables,
};

/// The terminal and the page show the same ones.
pub struct Table {
    /// What it shows.
    pub title: String,
    /// The first is the heading.
    pub rows: Vec<Vec<String>>,
    /// How to read it.
    pub notes: Vec<String>,
}

impl Table {
    fn new(title: impl Into<String>, heading: &[&str]) -> Self {
        let heading = heading.iter().map(ToString::to_string).collect();
        Self {
            title: title.into(),
            rows: vec![heading],
            notes: Vec::new(),
        }
    }
}
