//! From the wire's messages to the engine's types.

use hashlane_hashes::Digest;
use hashlane_proto::v1::{Backend, BackendFamily};
use hashlane_types::{BackendStatus, FamilyStatus};

use crate::{Error, ErrorKind};

/// The receipt in any response that has its fields.
macro_rules! receipt {
    ($reply:ident) => {{
        let mut receipt = hashlane_types::Receipt::default();
        receipt.algorithm = $reply
            .algorithm
            .parse()
            .map_err(|_| $crate::remote::convert::bad_reply("an unknown algorithm"))?;
        receipt.backend = $reply.backend;
        receipt.backends_used = $reply.backends_used;
        receipt.size_bytes = $reply.size_bytes;
        receipt.simulated_cycles = $reply.simulated_cycles;
        receipt
    }};
}

pub(super) use receipt;

pub(super) fn digest(bytes: &[u8]) -> Result<Digest, Error> {
    Digest::from_bytes(bytes)
        .filter(|digest| !digest.is_empty())
        .ok_or_else(|| bad_reply("no valid digest"))
}

pub(super) fn bad_reply(what: &str) -> Error {
    Error::new(ErrorKind::Other, format!("the server's reply has {what}"))
}

pub(super) fn backend(backend: Backend) -> BackendStatus {
    let mut status = BackendStatus::default();
    status.name = backend.name;
    status.unavailable_reason = (!backend.available).then_some(backend.unavailable_reason);
    status.simulated = backend.simulated;
    status.projected_bytes_per_second =
        Some(backend.projected_bytes_per_second).filter(|&speed| speed > 0.0);
    status.projected_clock_hz = Some(backend.projected_clock_hz).filter(|&clock| clock > 0.0);
    status.projected_sha256_clock_hz =
        Some(backend.projected_sha256_clock_hz).filter(|&clock| clock > 0.0);
    status.kernel = backend.kernel;
    status.lanes = backend.lanes as usize;
    status.workers = backend.workers as usize;
    status.algorithms = backend.algorithms;
    status.whole_messages_only = backend.whole_messages_only;
    status.families = backend.families.into_iter().map(family).collect();
    status
}

fn family(family: BackendFamily) -> FamilyStatus {
    let mut status = FamilyStatus::default();
    status.name = family.name;
    status.kernel = family.kernel;
    status.lanes = family.lanes as usize;
    status.flip_flops = Some(family.flip_flops).filter(|&count| count > 0);
    status.chip = Some(family.chip).filter(|chip| !chip.is_empty());
    status.area_luts = Some(family.area_luts).filter(|&area| area > 0);
    status.projected_clock_hz = Some(family.projected_clock_hz).filter(|&clock| clock > 0.0);
    status
}
