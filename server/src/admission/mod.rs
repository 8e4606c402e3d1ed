//! Whether the server has room for a call, and what the call holds until it ends.

pub(crate) mod budget;
pub(crate) mod call;
pub(crate) mod deadline;
pub(crate) mod limits;
