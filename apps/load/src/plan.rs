//! What to measure.

use std::{str::FromStr, time::Duration};

use hashlane_client::{Prehasher, SignerOptions};
use hashlane_proto::{DIGEST_HEADER_BYTES, v1::Limits};
use serde::{Deserialize, Serialize};

use crate::{
    algorithms::CallAlgorithms, gate::Gate, message::PIECE_BYTES, objects::MirroredSource,
    schedule::Stage, sizes::Sizes,
};

/// Every combination of the lists is one case.
pub struct Plan {
    /// Empty means all that are available.
    pub backends: Vec<String>,
    /// A backend that lacks one skips it.
    pub algorithms: Vec<CallAlgorithms>,
    /// The kinds of call.
    pub calls: Vec<CallKind>,
    /// Of one message, or one item of a batch.
    pub sizes: Vec<Sizes>,
    /// What `objects` calls hash.
    pub source: Option<MirroredSource>,
    /// The ways in which calls arrive.
    pub loads: Vec<Load>,
    /// What each case must keep. It bounds a search.
    pub gate: Gate,
    /// The addresses of the replicas' metrics, if the servers' own would not do.
    pub metrics: Vec<String>,
    /// Fewer are sent if the server's limits demand it.
    pub batch_items: usize,
    /// Each has a thread of its own.
    pub connections: usize,
    /// For how long a run starts calls. It ends when they have ended.
    pub duration: Duration,
    /// Before each run.
    pub warmup: Duration,
    /// How long a run waits for its last calls.
    pub timeout: Duration,
    /// The runs of each case.
    pub repeats: usize,
    /// Whether to measure hashing locally too.
    pub baseline: bool,
}

/// A kind of call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CallKind {
    /// Unary up to 256 KiB and a stream beyond, as hashlane's clients do.
    Auto,
    /// `Hash`.
    Unary,
    /// `HashStream`.
    Stream,
    /// `HashBatch`.
    Batch,
    /// `Chunk`, with the default chunker.
    Chunk,
    /// `Prehash` or `PrehashStream` by size, for `rsa-pkcs1`.
    Prehash,
    /// `HashObjects`, with a list of paths.
    Objects,
    /// `POST /v1/hash`.
    Http,
}

impl CallKind {
    const ALL: [Self; 8] = [
        Self::Auto,
        Self::Unary,
        Self::Stream,
        Self::Batch,
        Self::Chunk,
        Self::Prehash,
        Self::Objects,
        Self::Http,
    ];

    pub(crate) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Whether a message of this size goes in pieces.
    pub(crate) fn streams(self, size_bytes: usize) -> bool {
        match self {
            Self::Auto | Self::Prehash => size_bytes > PIECE_BYTES,
            Self::Stream | Self::Chunk | Self::Http => true,
            Self::Unary | Self::Batch | Self::Objects => false,
        }
    }
}

impl FromStr for CallKind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::ALL
            .into_iter()
            .find(|call| call.name().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| format!("expected one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}

/// How calls arrive.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Load {
    /// The calls open at once: always in a closed loop, and at most with a `rate`.
    pub concurrency: usize,
    /// Calls per second. Without it, each call starts when another ends.
    pub rate: Option<f64>,
    /// Rates that follow one another. `rate` is then their mean.
    #[serde(default)]
    pub stages: Vec<Stage>,
    /// With this, the rate is searched for: the highest that keeps this p99.
    #[serde(default)]
    pub max_p99_seconds: Option<f64>,
}

/// One row of the results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Case {
    pub backend: String,
    /// Only if there are several.
    #[serde(default)]
    pub server: Option<String>,
    pub algorithm: String,
    pub call: CallKind,
    /// For a mix, the mean.
    pub size_bytes: usize,
    #[serde(default)]
    pub mix: Option<String>,
    /// The messages in one call.
    pub items: usize,
    #[serde(flatten)]
    pub load: Load,
}

/// A backend as the report calls it.
pub(crate) fn label(backend: &str, server: Option<&str>) -> String {
    match server {
        Some(server) => format!("{backend} at {server}"),
        None => backend.into(),
    }
}

impl Plan {
    /// A source that has files of its own makes one case, whatever the sizes.
    pub(crate) fn sizes_for(&self, call: CallKind) -> &[Sizes] {
        match &self.source {
            Some(source) if call == CallKind::Objects && !source.is_scratch => &self.sizes[..1],
            _ => &self.sizes,
        }
    }

    /// The messages in each call, or why the server would take no such call.
    pub(crate) fn items(
        &self,
        algorithm: CallAlgorithms,
        call: CallKind,
        sizes: &Sizes,
        limits: &Limits,
    ) -> Result<usize, String> {
        let size_bytes = sizes.largest();
        let max_bytes = limits.max_message_bytes as usize;
        let digest_bytes: usize = algorithm
            .iter()
            .map(|algorithm| algorithm.digest_bytes() + DIGEST_HEADER_BYTES)
            .sum();
        let max_digests = match limits.max_batch_digest_bytes as usize {
            0 => usize::MAX,
            limit => limit / digest_bytes,
        };
        match call {
            CallKind::Unary | CallKind::Batch if size_bytes > max_bytes => Err(format!(
                "{} calls of {size_bytes} bytes: the server's max_message_bytes is {max_bytes}",
                call.name()
            )),
            CallKind::Chunk | CallKind::Prehash if algorithm.len() > 1 => Err(format!(
                "{} calls with {algorithm}: they take one algorithm",
                call.name()
            )),
            CallKind::Prehash
                if Prehasher::new("rsa-pkcs1", algorithm[0], SignerOptions::default()).is_err() =>
            {
                Err(format!(
                    "prehash calls with {algorithm}: rsa-pkcs1 does not take it"
                ))
            }
            CallKind::Batch => Ok(self
                .batch_items
                .min(limits.max_batch_items as usize)
                .min(max_bytes / sizes.mean().max(1))
                .min(max_digests)),
            CallKind::Objects => Ok(self.batch_items),
            _ => Ok(1),
        }
    }
}
