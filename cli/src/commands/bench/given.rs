//! What the command line has, which clap forgets once a later value has replaced an earlier one.

use std::env;

use clap::{ArgAction, Args, Command};

/// How often a flag stands there.
pub fn count(long_name: &str) -> usize {
    let is_it = |word: &String| {
        word.split('=')
            .next()
            .and_then(|flag| flag.strip_prefix("--"))
            == Some(long_name)
    };
    env::args_os()
        .map(|word| word.to_string_lossy().into())
        .filter(is_it)
        .count()
}

/// The flags that take one value, and have been given several.
pub fn replaced<A: Args>() -> Vec<String> {
    let command = A::augment_args(Command::new(""));
    let single = command
        .get_arguments()
        .filter(|flag| matches!(flag.get_action(), ArgAction::Set));
    single
        .filter_map(|flag| flag.get_long())
        .filter(|name| count(name) > 1)
        .map(String::from)
        .collect()
}
