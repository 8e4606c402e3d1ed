//! Extra algorithms and expectations on the wire.
//!
//! An older server ignores the fields that it does not know, and would seem to approve. Replicas of
//! two versions may share an address, so every reply is checked.

use hashlane_hashes::Algorithm;
use hashlane_proto::v1;
use hashlane_types::ExtraDigests;

use super::convert;
use crate::{Error, error::older_release};

pub(super) fn to_strings(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}

/// `names` are the reply's extra algorithms, and `counts` the expectations sent and read.
pub(super) fn check_answered<'a>(
    extras: &[Algorithm],
    names: impl Iterator<Item = &'a String>,
    counts: (usize, u32),
) -> Result<(), Error> {
    let answered = names.map(|name| name.parse().ok());
    let field = if counts.0 != counts.1 as usize {
        "expected_digests"
    } else if !answered.eq(extras.iter().copied().map(Some)) {
        "extra_algorithms"
    } else {
        return Ok(());
    };
    Err(older_release(&format!("ignored {field}")))
}

/// The extra digests of a reply that has passed `check_answered`.
pub(super) fn of_message(
    extras: &[Algorithm],
    reply: &[v1::ExtraDigest],
) -> Result<Vec<ExtraDigests>, Error> {
    let convert = |(&algorithm, extra): (_, &v1::ExtraDigest)| {
        Ok(ExtraDigests {
            algorithm,
            digests: vec![convert::digest(&extra.digest)?],
        })
    };
    extras.iter().zip(reply).map(convert).collect()
}
