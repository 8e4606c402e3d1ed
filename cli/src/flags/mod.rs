//! The flags that several commands share, and what is made from them.

mod client;
mod engine;
pub mod values;

pub use self::{
    client::{ClientArgs, HashingArgs, ServerArgs, Session},
    engine::EngineArgs,
};
