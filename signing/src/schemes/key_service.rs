//! A key service's signing algorithms, each of which dictates the hash.

use hashlane_hashes::{Algorithm, Quoted};

use crate::{
    options::SignerOptions,
    scheme::{SchemeInput, list},
};

pub(super) type NamedAlgorithm = (&'static str, Algorithm);

/// `gcloud` writes the names in lower case, with hyphens.
pub(crate) fn canonical(name: &str) -> String {
    name.to_ascii_uppercase().replace('-', "_")
}

fn find(names: &[NamedAlgorithm], wanted: &str) -> Option<NamedAlgorithm> {
    let wanted = canonical(wanted);
    names.iter().copied().find(|(name, _)| *name == wanted)
}

pub(super) fn hash_of(names: &[NamedAlgorithm], wanted: &str) -> Option<Algorithm> {
    find(names, wanted).map(|(_, algorithm)| algorithm)
}

/// The canonical name of the signing algorithm, if one is given.
pub(super) fn chosen(
    names: &[NamedAlgorithm],
    input: &SchemeInput<'_>,
) -> Result<Option<&'static str>, String> {
    let wanted = &input.options.signing_algorithm;
    let given = input.algorithm;
    match find(names, wanted) {
        Some((name, needed)) if needed == given => Ok(Some(name)),
        Some((name, needed)) => {
            let fitting = names.iter().filter(|(_, own)| *own == given);
            Err(format!(
                "cannot use {name} with {given}; hash with {needed}, or choose {}",
                list(fitting.map(|(name, _)| name))
            ))
        }
        None if wanted.is_empty() => Ok(None),
        None => Err(format!(
            "has no signing_algorithm {}; choose {}, or for an ML-DSA key the scheme ml-dsa",
            Quoted(wanted),
            list(names.iter().map(|(name, _)| name))
        )),
    }
}

pub(super) fn advice(options: &SignerOptions) -> Option<String> {
    options.signing_algorithm.is_empty().then(|| {
        "this digest is sha512, and many keys take only sha256 or sha384; \
         name the key's signing algorithm, which then chooses the hash"
            .into()
    })
}
