//! Keeps a name from steering the terminal, where it could erase or forge lines.

use std::{
    fmt::Write as _,
    io::{self, IsTerminal},
    sync::LazyLock,
};

static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());

/// The text with its control characters escaped, and its bytes that are not UTF-8. JSON stays
/// valid, since it holds none of those that get `\x`.
pub fn visible(text: &[u8]) -> String {
    let mut shown = String::with_capacity(text.len());
    for chunk in text.utf8_chunks() {
        for letter in chunk.valid().chars() {
            // Writing to a string cannot fail.
            let _ = match letter {
                '\t' | '\n' | '\r' => write!(shown, "{}", letter.escape_default()),
                '\0'..' ' => write!(shown, "\\x{:02x}", u32::from(letter)),
                // The last two ranges change the direction of what follows.
                '\u{7f}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                    write!(shown, "\\u{:04x}", u32::from(letter))
                }
                _ => shown.write_char(letter),
            };
        }
        shown.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    shown
}

/// Makes the line that starts there visible, but for its ending, if standard output is a terminal.
pub fn for_output(text: &mut Vec<u8>, start: usize) {
    if *IS_TERMINAL && let Some(ending) = text.pop() {
        let line = text.split_off(start);
        text.extend(visible(&line).as_bytes());
        text.push(ending);
    }
}
