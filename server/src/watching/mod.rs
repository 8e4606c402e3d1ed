//! What an operator sees: health, metrics, the request log and traces.

pub(crate) mod health;
pub(crate) mod metrics;
pub(crate) mod record;
pub(crate) mod scrape;
pub(crate) mod traces;
