//! The teams that share a server: what each may do, and what each is using.

mod directory;
mod file;
mod tenant;
mod throttle;
mod turns;

pub(crate) use self::{
    directory::{Directory, DirectoryLoader},
    tenant::{Permit, Permits, Tenant, TenantUsage, share_of},
    throttle::{OpenJob, ReadersGuard},
    turns::cores,
};
