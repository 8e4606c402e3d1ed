//! The teams that share a server: what each may do, and what each is using.

mod directory;
mod file;
mod tenant;
mod throttle;
mod usage;

pub(crate) use self::{
    directory::{Directory, DirectoryLoader},
    tenant::Tenant,
    throttle::OpenJob,
    usage::{Permit, Usage},
};
