//! `digest  name` and `digest *name` of GNU's tools and their like, and BSD's `digest name`.

use super::stanza::Stanza;
use crate::{
    dialect::{Dialect, LEAST_INFERRED_BITS, untagged_as},
    list::{
        claim::{Certainty, Claim, Reading},
        rules::Rules,
        value::{Value, is_blank, is_hex, split_while},
    },
};

#[derive(Default)]
pub(super) struct DigestFirst {
    /// Whether the first such line had a mode mark, ` ` or `*`, before its name.
    first_had_mark: Option<bool>,
}

impl DigestFirst {
    pub fn read(&mut self, rules: &Rules, stanza: Option<&Stanza>, line: &[u8]) -> Option<Reading> {
        let (word, [_, rest @ ..]) = split_while(line, |byte| !is_blank(byte)) else {
            return None;
        };
        // A digest alone may have blanks after it. To GNU, all but the first are a name.
        let is_gnu = matches!(rules.dialect, Dialect::Gnu(_));
        if rest.is_empty() || !is_gnu && rest.trim_ascii().is_empty() {
            return None;
        }
        let value = Value::parse(word)?;
        let digits = value.hex.len();
        let stanza = stanza.filter(|stanza| match stanza.algorithm {
            _ if value.algorithm.is_some() => false,
            Some(algorithm) => untagged_as(algorithm, digits).is_some(),
            None => is_hex(word) && 4 * digits >= LEAST_INFERRED_BITS.into(),
        });
        let algorithms = match stanza.map(|stanza| stanza.algorithm) {
            Some(None) => Vec::new(),
            label => rules.candidates(label.flatten().or(value.algorithm), digits),
        };
        if algorithms.is_empty() {
            let name = without_mark(rest);
            return match stanza {
                Some(stanza) => Some(Reading::lacking_column(name, &stanza.name)),
                None => Some(Reading::lacking_line(name, value.algorithm?.to_string())),
            };
        }
        let Some(name) = self.name(rules.dialect, rest) else {
            return Some(Reading::damaged(None));
        };
        Some(Reading::Claim(Claim {
            name_is_last: true,
            ..Claim::new(
                Some(name),
                vec![value.expectation(algorithms)],
                Certainty::Certain,
            )
        }))
    }

    fn name<'a>(&mut self, dialect: Dialect, rest: &'a [u8]) -> Option<&'a [u8]> {
        if !matches!(dialect, Dialect::Gnu(_)) {
            return Some(without_mark(rest)).filter(|name| !name.is_empty());
        }
        // GNU holds a list to its first line's form, lest " a" pass for "a".
        let has_mark = matches!(rest, [b' ' | b'*', _, ..]);
        match *self.first_had_mark.get_or_insert(has_mark) {
            true => has_mark.then_some(&rest[1..]),
            false => Some(rest),
        }
    }
}

fn without_mark(rest: &[u8]) -> &[u8] {
    match rest {
        [b' ' | b'*', name @ ..] | name => name,
    }
}
