//! What to compute, as one value, and the one place that applies it.
//!
//! A [`Hasher`] only hashes bytes. A signer's prefix and suffix are added here, and expectations are
//! compared here, for the server, the client and the file pipeline alike.

use bytes::Bytes;
use hashlane_hashes::Algorithm;

use crate::{
    affixes::Affixes,
    checkpoint::Checkpoint,
    error::Error,
    expected::ExpectedDigest,
    outcome::{Hashed, HashedBatch, Receipt},
};

const MAX_EXPECTED_DIGESTS: usize = 64;

/// Data in the pieces that it came in.
pub trait Segments: IntoIterator<Item = Bytes, IntoIter: Send> + Send {}

impl<T: IntoIterator<Item = Bytes, IntoIter: Send> + Send> Segments for T {}

/// What hashes bytes: an engine, or a client of a server. It adds no prefix or suffix of its own.
pub trait Hasher: Send + Sync + 'static {
    /// Why it gave no digest.
    type Error: std::error::Error + From<Error> + Clone + Send + 'static;
    /// Where one message's bytes go.
    type Sink: Sink<Error = Self::Error>;

    /// Begins or continues a message, with the algorithms of `from`.
    fn sink(&self, request: &Request, from: &Checkpoint) -> Result<Self::Sink, Self::Error>;

    /// Hashes each item as it is.
    fn hash_items(
        &self,
        request: &Request,
        items: Vec<Bytes>,
    ) -> impl Future<Output = Result<HashedBatch, Self::Error>> + Send;

    /// Whether the error only says that too much work is waiting, and nobody has retried yet.
    fn is_busy(&self, error: &Self::Error) -> bool;
}

/// Takes the bytes of one message. Dropping it cancels the work.
pub trait Sink: Send + 'static {
    /// Why it gave no digest.
    type Error: From<Error>;

    /// Appends data, and waits while too much is still unhashed.
    fn append(
        &mut self,
        data: impl Segments,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send;

    /// Appends data, and ends the message.
    fn end(self, data: impl Segments) -> impl Future<Output = Result<Hashed, Self::Error>> + Send;

    /// Stops, so that the message can go on later or elsewhere.
    fn pause(self) -> impl Future<Output = Result<(Checkpoint, Receipt), Self::Error>> + Send;
}

/// The backend name that leaves the choice to the engine. An empty name means the same.
pub const AUTO: &str = "auto";

/// Whether a backend's name does that.
pub fn is_auto(name: &str) -> bool {
    name.is_empty() || name.eq_ignore_ascii_case(AUTO)
}

/// What to compute of a message, and where.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// At least one. The digests come in this order.
    pub algorithms: Vec<Algorithm>,
    /// All must match.
    pub expected_digests: Vec<ExpectedDigest>,
    /// What is hashed around the message.
    pub affixes: Affixes,
    /// A backend's name. Empty means `auto`.
    pub backend: String,
}

impl Request {
    /// Only these digests, of which there must be at least one.
    pub fn new(
        algorithms: impl IntoIterator<Item = Algorithm>,
        backend: impl Into<String>,
    ) -> Self {
        Self {
            algorithms: algorithms.into_iter().collect(),
            expected_digests: Vec::new(),
            affixes: Affixes::default(),
            backend: backend.into(),
        }
    }

    /// Adds further algorithms and expectations, as a call spells them.
    pub fn parse_more(mut self, algorithms: &[String], expected: &[String]) -> Result<Self, Error> {
        for name in algorithms {
            let algorithm = name
                .parse()
                .map_err(|why| Error::Invalid(format!("{why}")))?;
            self.algorithms.push(algorithm);
        }
        for text in expected {
            self.expected_digests.push(text.parse()?);
        }
        Ok(self)
    }

    /// The same, with these algorithms in place of its own.
    #[must_use]
    pub fn by(&self, algorithms: &[Algorithm]) -> Self {
        Self {
            algorithms: algorithms.into(),
            ..self.clone()
        }
    }

    /// Whether it expects nothing, and has nothing hashed around the message.
    pub fn is_plain(&self) -> bool {
        self.expected_digests.is_empty() && self.affixes.is_empty()
    }

    /// Where a new message starts. Algorithms that only an expectation names come last.
    pub fn start(&self) -> Result<Checkpoint, Error> {
        self.check_count()?;
        let first = self.algorithms[0];
        let mut others = self.algorithms[1..].to_vec();
        for needed in self.expected_digests.iter().map(ExpectedDigest::algorithm) {
            if needed != first && !others.contains(&needed) {
                others.push(needed);
            }
        }
        Checkpoint::start_with(first, &others)
    }

    /// A resumed message has exactly its checkpoint's algorithms, since no other saw the earlier data.
    fn check_checkpoint(&self, from: &Checkpoint) -> Result<(), Error> {
        self.check_count()?;
        from.check_algorithm(self.algorithms[0])?;
        let first = from.algorithm();
        let others = from.extra_algorithms();
        let expected = self.expected_digests.iter().map(ExpectedDigest::algorithm);
        let mut needed = self.algorithms[1..]
            .iter()
            .copied()
            .chain(expected.filter(|&algorithm| algorithm != first));
        let Some(lacking) = needed.find(|algorithm| !others.contains(algorithm)) else {
            return Ok(());
        };
        let others: Vec<_> = others.iter().map(ToString::to_string).collect();
        Err(Error::Invalid(format!(
            "the checkpoint lacks {lacking} as an extra algorithm: it has [{}] beside {first}; \
             name every algorithm when the message starts",
            others.join(", ")
        )))
    }

    fn check_count(&self) -> Result<(), Error> {
        match self.expected_digests.len() {
            0..=MAX_EXPECTED_DIGESTS => Ok(()),
            count => Err(Error::Invalid(format!(
                "a request can have {MAX_EXPECTED_DIGESTS} expected digests, not {count}"
            ))),
        }
    }

    /// Hashes one message that is all at hand.
    pub async fn hash<H: Hasher>(
        &self,
        hasher: &H,
        data: impl Segments,
    ) -> Result<Hashed, H::Error> {
        let sink = hasher.sink(self, &self.start()?)?;
        self.end(sink, self.prefix(), data).await
    }

    /// Hashes each item as a message of its own. The request must expect nothing.
    pub async fn hash_each<H: Hasher>(
        &self,
        hasher: &H,
        mut items: Vec<Bytes>,
    ) -> Result<HashedBatch, H::Error> {
        if !self.expected_digests.is_empty() {
            return Err(Error::Invalid("a batch takes no expected digests".into()).into());
        }
        let count = items.len();
        if !self.affixes.is_empty() {
            let prefix = self.affixes.prefix();
            let suffix = self.affixes.suffix();
            for item in &mut items {
                *item = [&prefix[..], item, &suffix].concat().into();
            }
        }
        let mut batch = hasher.hash_items(self, items).await?;
        self.leave_out_affixes(&mut batch.receipt, count);
        Ok(batch)
    }

    /// Begins a message that arrives in pieces.
    pub fn begin<H: Hasher>(&self, hasher: &H) -> Result<Message<H::Sink>, H::Error> {
        self.resume(hasher, &self.start()?)
    }

    /// Continues such a message from a checkpoint.
    pub fn resume<H: Hasher>(
        &self,
        hasher: &H,
        from: &Checkpoint,
    ) -> Result<Message<H::Sink>, H::Error> {
        self.check_checkpoint(from)?;
        let unsent_prefix = match from.is_start() {
            true => self.prefix(),
            false => from.check_prefix(&self.affixes.prefix()).map(|()| None)?,
        };
        Ok(Message {
            sink: hasher.sink(self, &from.clone().tied_to(&[]))?,
            request: self.clone(),
            unsent_prefix,
        })
    }

    /// Compares a finished message with each expectation.
    pub fn verify(&self, hashed: &Hashed) -> Result<(), Error> {
        for expected in &self.expected_digests {
            expected.compare(hashed.digest_by(expected.algorithm()))?;
        }
        Ok(())
    }

    fn prefix(&self) -> Option<Bytes> {
        Some(self.affixes.prefix()).filter(|prefix| !prefix.is_empty())
    }

    async fn end<S: Sink>(
        &self,
        sink: S,
        unsent_prefix: Option<Bytes>,
        data: impl Segments,
    ) -> Result<Hashed, S::Error> {
        let suffix = Some(self.affixes.suffix()).filter(|suffix| !suffix.is_empty());
        let mut hashed = sink
            .end(unsent_prefix.into_iter().chain(data).chain(suffix))
            .await?;
        self.leave_out_affixes(&mut hashed.receipt, 1);
        self.verify(&hashed)?;
        Ok(hashed)
    }

    /// They are in the digests of that many messages, and do not count in their size.
    fn leave_out_affixes(&self, receipt: &mut Receipt, message_count: usize) {
        let affix_bytes = (self.affixes.len() * message_count) as u64;
        receipt.size_bytes = receipt.size_bytes.saturating_sub(affix_bytes);
        receipt.affixes = self.affixes.clone();
    }
}

/// One message on its way. Dropping it cancels the work.
pub struct Message<S> {
    sink: S,
    request: Request,
    /// It goes out with the first write.
    unsent_prefix: Option<Bytes>,
}

impl<S: Sink> Message<S> {
    /// Appends data, and waits while too much is still unhashed.
    pub async fn write(&mut self, data: impl Segments) -> Result<(), S::Error> {
        let prefix = self.unsent_prefix.take();
        self.sink.append(prefix.into_iter().chain(data)).await
    }

    /// Appends data, ends the message, and compares it with any expected digests.
    pub async fn finish(self, data: impl Segments) -> Result<Hashed, S::Error> {
        self.request.end(self.sink, self.unsent_prefix, data).await
    }

    /// Stops, so that [`Request::resume`] can go on later or elsewhere.
    pub async fn suspend(mut self) -> Result<(Checkpoint, Receipt), S::Error> {
        if self.unsent_prefix.is_some() {
            self.write([]).await?;
        }
        let (checkpoint, mut receipt) = self.sink.pause().await?;
        let checkpoint = checkpoint.tied_to(&self.request.affixes.prefix());
        receipt.size_bytes = checkpoint.size_bytes();
        Ok((checkpoint, receipt))
    }
}
