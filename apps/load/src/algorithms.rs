use std::{fmt, ops::Deref, str::FromStr};

use hashlane_client::Checkpoint;
use hashlane_hashes::Algorithm;

/// The algorithms that one call asks for, written as `md5+sha256`. It dereferences to them.
#[derive(Clone, Copy, PartialEq)]
pub struct CallAlgorithms {
    list: [Algorithm; Checkpoint::MAX_ALGORITHMS],
    len: usize,
}

impl CallAlgorithms {
    /// A request's `algorithm` and `extra_algorithms`.
    pub(crate) fn names(self) -> (String, Vec<String>) {
        (
            self[0].to_string(),
            self[1..].iter().map(ToString::to_string).collect(),
        )
    }
}

impl Deref for CallAlgorithms {
    type Target = [Algorithm];

    fn deref(&self) -> &[Algorithm] {
        &self.list[..self.len]
    }
}

impl FromStr for CallAlgorithms {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let given: Vec<Algorithm> = text.split('+').map(str::parse).collect::<Result<_, _>>()?;
        Checkpoint::start_with(given[0], &given[1..])?;
        let mut list = [Algorithm::default(); Checkpoint::MAX_ALGORITHMS];
        list[..given.len()].copy_from_slice(&given);
        Ok(Self {
            list,
            len: given.len(),
        })
    }
}

impl fmt::Display for CallAlgorithms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.iter().map(ToString::to_string).collect();
        f.write_str(&names.join("+"))
    }
}
