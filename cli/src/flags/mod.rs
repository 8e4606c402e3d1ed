//! The flags that several commands share, and what is made from them.

mod buckets;
mod client;
mod engine;
mod threads;
pub mod values;

pub use self::{
    buckets::BucketArgs,
    client::{ClientArgs, HashingArgs, Session, TlsArgs},
    engine::EngineArgs,
};

/// The heading of the flags that say who may call a server.
pub const ACCESS: &str = "Access";

/// An empty variable counts as unset. An empty one for access stays an error, so that a mistake
/// cannot open a server to all.
pub fn without_empty_variables(command: clap::Command) -> clap::Command {
    let is_empty = |name| std::env::var_os(name).is_some_and(|value| value.is_empty());
    let command = command.mut_args(|flag| {
        match flag.get_env().map(ToOwned::to_owned).is_some_and(is_empty)
            && flag.get_help_heading() != Some(ACCESS)
        {
            true => flag.env(None),
            false => flag,
        }
    });
    command.mut_subcommands(without_empty_variables)
}
