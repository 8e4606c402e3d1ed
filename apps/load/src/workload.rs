//! The requests of a case, each with its right answer.

use anyhow::{Context, Result};
use bytes::Bytes;
use hashlane_proto::v1::{ChunkInfo, Limits};

use crate::{
    CallAlgorithms, CallKind, Plan, Sizes, message::Payload, objects::SourceObject, oracle,
};

/// Calls that are open together carry different data, so that a reply to the wrong one shows.
const MAX_SAMPLES: usize = 64;
/// Of long messages there are fewer, since each must be hashed here first.
const SAMPLE_BYTES: usize = 128 << 20;
const MIN_SAMPLES: usize = 3;
/// Whole messages and the digests of batches are kept for the whole sweep.
const KEPT_BYTES: usize = 8 << 20;

pub(crate) struct Workload {
    pub algorithm: CallAlgorithms,
    pub call: CallKind,
    /// Of a message. For a mix it is the mean.
    pub size_bytes: usize,
    pub mix: Option<String>,
    pub items: usize,
    /// Chooses among the lists of samples, unless one call has messages of all sizes.
    sizes: Option<Sizes>,
    samples: Vec<Vec<Sample>>,
}

pub(crate) struct Sample {
    pub request: PreparedCall,
    pub bytes: u64,
    /// The longest message of its class, in a mix.
    pub class: Option<usize>,
}

/// With several algorithms, a message's digests are joined.
pub(crate) enum PreparedCall {
    Unary {
        data: Bytes,
        digest: Bytes,
    },
    Stream {
        message: Payload,
        digest: Bytes,
    },
    Batch {
        items: Vec<Bytes>,
        digests: Vec<Bytes>,
    },
    Chunk {
        message: Payload,
        chunks: Vec<ChunkInfo>,
    },
    Prehash {
        message: Payload,
        digest: Bytes,
        signer_input: Bytes,
    },
    Objects {
        source: String,
        objects: Vec<SourceObject>,
    },
}

impl Workload {
    pub fn new(
        plan: &Plan,
        algorithm: CallAlgorithms,
        call: CallKind,
        sizes: &Sizes,
        items: usize,
        limits: &Limits,
    ) -> Result<Self> {
        let mut workload = Self {
            algorithm,
            call,
            size_bytes: sizes.mean(),
            mix: sizes.mix.clone(),
            items,
            sizes: None,
            samples: Vec::new(),
        };
        match call {
            CallKind::Objects => workload.add_objects(plan, sizes)?,
            CallKind::Batch => workload.add_batches(sizes, limits.max_message_bytes as usize),
            _ => workload.add_messages(sizes),
        }
        Ok(workload)
    }

    pub fn sample(&self, call_number: u64) -> &Sample {
        let list = &self.samples[self
            .sizes
            .as_ref()
            .map_or(0, |sizes| sizes.draw(call_number))];
        &list[call_number as usize % list.len()]
    }

    fn add_messages(&mut self, sizes: &Sizes) {
        let lists = sizes.each().len();
        let mut numbers = 0..;
        for size_bytes in sizes.each() {
            let streams = self.call.streams(size_bytes);
            let room = if streams { SAMPLE_BYTES } else { KEPT_BYTES };
            let count = (room / size_bytes.max(256))
                .clamp(MIN_SAMPLES, MAX_SAMPLES)
                .div_ceil(lists);
            let sample = |number| Sample {
                request: self.request(Payload::numbered(number, size_bytes)),
                bytes: size_bytes as u64,
                class: sizes.class_of(size_bytes),
            };
            let list = numbers.by_ref().take(count).map(sample).collect();
            self.samples.push(list);
        }
        self.sizes = Some(sizes.clone());
    }

    fn request(&self, message: Payload) -> PreparedCall {
        let digest = || oracle::joined_digests(&self.algorithm, message);
        match self.call {
            CallKind::Chunk => PreparedCall::Chunk {
                message,
                chunks: oracle::chunks(self.algorithm[0], message),
            },
            CallKind::Prehash => {
                let digest = digest();
                let signer_input = oracle::digest_info(self.algorithm[0], &digest);
                PreparedCall::Prehash {
                    message,
                    digest,
                    signer_input,
                }
            }
            call if call.streams(message.len) => PreparedCall::Stream {
                message,
                digest: digest(),
            },
            _ => PreparedCall::Unary {
                data: message.whole(),
                digest: digest(),
            },
        }
    }

    /// A batch of a mix ends early where its next item would pass `max_bytes`.
    fn add_batches(&mut self, sizes: &Sizes, max_bytes: usize) {
        let count = KEPT_BYTES / (self.size_bytes.max(256) * self.items);
        let mut messages = (0..)
            .map(|number| Payload::numbered(number, sizes.draw_bytes(number)))
            .peekable();
        let batch = |_| {
            let mut items = Vec::new();
            let mut digests = Vec::new();
            let mut bytes = 0;
            while items.len() < self.items
                && let Some(item) = messages.next_if(|item| bytes + item.len <= max_bytes)
            {
                bytes += item.len;
                items.push(item.whole());
                digests.push(oracle::joined_digests(&self.algorithm, item));
            }
            Sample {
                request: PreparedCall::Batch { items, digests },
                bytes: bytes as u64,
                class: None,
            }
        };
        let list = (0..count.clamp(MIN_SAMPLES, MAX_SAMPLES))
            .map(batch)
            .collect();
        self.samples.push(list);
    }

    fn add_objects(&mut self, plan: &Plan, sizes: &Sizes) -> Result<()> {
        let source = plan.source.as_ref().context("the plan has no source")?;
        let objects = source.objects(self.algorithm, sizes, self.items)?;
        let bytes: usize = objects.iter().map(|object| object.size_bytes).sum();
        self.items = objects.len();
        if !source.is_scratch {
            self.size_bytes = bytes / self.items;
            self.mix = Some(source.name.clone());
        }
        let source = source.name.clone();
        self.samples.push(vec![Sample {
            request: PreparedCall::Objects { source, objects },
            bytes: bytes as u64,
            class: None,
        }]);
        Ok(())
    }
}
