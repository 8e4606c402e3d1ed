//! What a prune knows of indexes when it begins.

use super::named::Named;
use crate::{
    Error, Location, Network, Store,
    record::{Label, ListedRecord, Records},
};

pub struct Known<'a> {
    pub named: Named<'a>,
    pub records: Records<'a>,
    /// The oldest first.
    pub recorded: Vec<ListedRecord>,
    /// Those that an earlier prune gave up.
    pub forgotten: Vec<Label>,
}

impl<'a> Known<'a> {
    pub fn read(
        store: &'a dyn Store,
        indexes: &'a [Location],
        network: &Network,
    ) -> Result<Self, Error> {
        let named = Named::read(indexes, network)?;
        let records = Records(store);
        let mut recorded = records.all()?;
        recorded.sort_by_key(|listed| listed.modified);
        Ok(Self {
            named,
            records,
            recorded,
            forgotten: records.forgotten()?,
        })
    }
}
