use bytes::Bytes;
#[cfg(feature = "engine")]
use hashlane_engine::Engine;
use hashlane_signing::{Prehash, Prehasher};
#[cfg(feature = "sources")]
use hashlane_storage::Source;
use hashlane_types::{BackendStatus, Checkpoint, Chunker, Hashed, HashedBatch, Objects, Wanted};

#[cfg(feature = "sources")]
use crate::own_sources::OwnSources;
use crate::{
    ChunkUpload, Connection, Description, Error, ObjectPages, Options, Upload,
    error::refuse_if,
    objects::Work,
    remote::{Remote, RemoteChunks, RemoteObjects, RemoteUpload},
    upload::Sink,
};

/// A way to hash. Clones share one connection or engine, and calls on them run side by side.
#[derive(Clone)]
pub struct Client {
    target: Target,
    #[cfg(feature = "sources")]
    sources: OwnSources,
}

#[derive(Clone)]
enum Target {
    #[cfg(feature = "engine")]
    Local(Engine),
    Remote(Box<Remote>),
}

impl Client {
    /// Connects to the server at `HOST:PORT`, `https://HOST:PORT` or `unix:PATH`.
    pub async fn connect(address: &str) -> Result<Self, Error> {
        Self::connect_with(address, &Connection::default()).await
    }

    /// Like [`connect`](Self::connect), with settings.
    pub async fn connect_with(address: &str, connection: &Connection) -> Result<Self, Error> {
        let remote = Remote::connect(address, connection).await?;
        Ok(Self::of(Target::Remote(Box::new(remote))))
    }

    /// Hashes in this process.
    #[cfg(feature = "engine")]
    pub fn in_process(engine: Engine) -> Self {
        Self::of(Target::Local(engine))
    }

    fn of(target: Target) -> Self {
        Self {
            target,
            #[cfg(feature = "sources")]
            sources: OwnSources::default(),
        }
    }

    /// Gives a client that hashes in this process a source of this name. A server has its own.
    #[cfg(feature = "sources")]
    pub fn with_source(mut self, name: &str, source: Source) -> Result<Self, Error> {
        let is_remote = matches!(self.target, Target::Remote(_));
        refuse_if(
            is_remote,
            "a server reads only the sources that it was started with",
        )?;
        self.sources.add(name, source);
        Ok(self)
    }

    /// Hashes one message of any length.
    pub async fn hash(&self, options: &Options, data: impl Into<Bytes>) -> Result<Hashed, Error> {
        if !options.affixes.is_empty() {
            let mut upload = Box::new(self.upload(options)?);
            Box::pin(upload.write(data)).await?;
            return Box::pin(upload.finish()).await;
        }
        let wanted = options.wanted();
        let start = wanted.start(options.algorithm)?;
        let hashed = match &self.target {
            #[cfg(feature = "engine")]
            Target::Local(engine) => {
                (engine
                    .resume(&start, &options.backend)?
                    .finish_with([data.into()]))
                .await?
            }
            Target::Remote(remote) => remote.hash(options, &start, data.into()).await?,
        };
        wanted.verify(&hashed)?;
        Ok(hashed)
    }

    /// Hashes each item as a message of its own. There may be any number of items, of any size.
    pub async fn hash_batch(
        &self,
        options: &Options,
        items: Vec<Bytes>,
    ) -> Result<HashedBatch, Error> {
        refuse_if(
            !options.expected_digests.is_empty(),
            "a batch takes no expected digests",
        )?;
        let (affixes, count) = (&options.affixes, items.len());
        let items = match affixes.is_empty() {
            true => items,
            false => items.into_iter().map(|item| affixes.around(item)).collect(),
        };
        let mut batch = match &self.target {
            #[cfg(feature = "engine")]
            Target::Local(engine) => {
                let Options {
                    algorithm,
                    backend,
                    extra_algorithms,
                    ..
                } = options;
                (engine.hash_batch_with(*algorithm, extra_algorithms, backend, items)).await?
            }
            Target::Remote(remote) => remote.hash_batch(options, items).await?,
        };
        batch.receipt.leave_out(affixes, count);
        Ok(batch)
    }

    /// The bytes that a signer must sign for one message, hashed on `auto`. For another backend or
    /// a message in pieces, hash with [`Options::for_signer`] and call [`Prehasher::encode`].
    pub async fn prehash(
        &self,
        prehasher: &Prehasher,
        data: impl Into<Bytes>,
    ) -> Result<Prehash, Error> {
        let hashed = self.hash(&Options::for_signer(prehasher), data).await?;
        Ok(prehasher.encode(&hashed)?)
    }

    /// [`upload`](Self::upload), under the name of the service's call.
    pub fn hash_stream(&self, options: &Options) -> Result<Upload, Error> {
        self.upload(options)
    }

    /// Begins a message that arrives in pieces. It survives a lost server without starting over.
    pub fn upload(&self, options: &Options) -> Result<Upload, Error> {
        self.resume(options, &options.wanted().start(options.algorithm)?)
    }

    /// Continues a message from where an upload was [suspended](Upload::suspend). It has exactly
    /// the checkpoint's algorithms, and the options may name no other.
    pub fn resume(&self, options: &Options, from: &Checkpoint) -> Result<Upload, Error> {
        from.check_algorithm(options.algorithm)?;
        options.wanted().check_checkpoint(from)?;
        let (from, prefix) = options.affixes.open(from)?;
        let sink = match &self.target {
            #[cfg(feature = "engine")]
            Target::Local(engine) => Sink::Local(engine.resume(&from, &options.backend)?),
            Target::Remote(remote) => {
                Sink::Remote(RemoteUpload::new(remote, options, &from).into())
            }
        };
        Ok(Upload::new(sink, options, prefix))
    }

    /// [`chunks`](Self::chunks), under the name of the service's call.
    pub fn chunk(
        &self,
        options: &Options,
        chunker: Chunker,
        whole_digest: bool,
    ) -> Result<ChunkUpload, Error> {
        self.chunks(options, chunker, whole_digest)
    }

    /// Begins a stream to cut into chunks. `whole_digest` asks for the digest of all of it too, which
    /// takes one serial pass. Only a stream without that survives a lost server.
    pub fn chunks(
        &self,
        options: &Options,
        chunker: Chunker,
        whole_digest: bool,
    ) -> Result<ChunkUpload, Error> {
        refuse_if(
            options.wanted() != Wanted::default() || !options.affixes.is_empty(),
            "chunks take no extra algorithms, expected digests or affixes",
        )?;
        Ok(match &self.target {
            #[cfg(feature = "engine")]
            Target::Local(engine) => ChunkUpload::local(engine.open_chunks(
                options.algorithm,
                &options.backend,
                chunker,
                whole_digest,
            )?),
            Target::Remote(remote) => {
                ChunkUpload::remote(RemoteChunks::new(remote, options, chunker, whole_digest))
            }
        })
    }

    /// Begins to hash objects where they lie, with no upload. There may be any number of paths.
    pub fn hash_objects(
        &self,
        options: &Options,
        mut objects: Objects,
    ) -> Result<ObjectPages, Error> {
        refuse_if(
            !options.expected_digests.is_empty(),
            "objects take no expected digests",
        )?;
        options.wanted().start(options.algorithm)?;
        objects.affixes = options.affixes.clone();
        objects.check()?;
        match &self.target {
            #[cfg(feature = "sources")]
            Target::Local(engine) => self.sources.hash(engine, options, objects),
            #[cfg(all(feature = "engine", not(feature = "sources")))]
            Target::Local(_) => Err(Error::new(
                crate::ErrorKind::NotFound,
                "to read a source in process, turn on the feature `sources`",
            )),
            Target::Remote(remote) => Ok(ObjectPages(Work::Remote(Box::new(RemoteObjects::new(
                remote, options, objects,
            ))))),
        }
    }

    /// The backends and the sources, in one call.
    pub async fn describe(&self) -> Result<Description, Error> {
        match &self.target {
            #[cfg(feature = "engine")]
            Target::Local(engine) => Ok(Description {
                backends: engine.backends(),
                #[cfg(feature = "sources")]
                sources: self.sources.names(),
                #[cfg(not(feature = "sources"))]
                sources: Vec::new(),
            }),
            Target::Remote(remote) => remote.description().await,
        }
    }

    /// The names of the sources that this client may use.
    pub async fn sources(&self) -> Result<Vec<String>, Error> {
        Ok(self.describe().await?.sources)
    }

    /// Every backend, available or not.
    pub async fn backends(&self) -> Result<Vec<BackendStatus>, Error> {
        Ok(self.describe().await?.backends)
    }
}
