//! Who may read the files and folders that are written.

mod attributes;
mod ownership;
mod readers;
mod store_access;

pub use attributes::Attributes;
pub use readers::Readers;
pub use store_access::StoreAccess;
