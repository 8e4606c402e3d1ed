//! The system's errors in plain words.

use std::io;

const OS_ERROR: &str = " (os error ";

/// The system's words for the error, without the "(os error 2)" and what a library put after it.
pub fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(OS_ERROR).next().unwrap_or(&text).into()
}

/// Leaves out each "(os error 2)" of a message whose causes are text already.
pub fn without_error_numbers(message: &str) -> String {
    let mut parts = message.split(OS_ERROR);
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.split_once(')').map_or(part, |(_, after)| after));
    [first].into_iter().chain(rest).collect()
}
