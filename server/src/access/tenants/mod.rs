//! The teams that share a server: what each may do, and what each is using.

mod directory;
mod file;
mod tenant;
mod throttle;

pub(crate) use self::{
    directory::{Directory, DirectoryLoader},
    tenant::{Permit, Tenant, TenantUsage},
    throttle::OpenJob,
};
