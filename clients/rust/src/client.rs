#[cfg(feature = "sources")]
use std::{collections::BTreeMap, sync::Arc};

use bytes::Bytes;
#[cfg(feature = "engine")]
use hashlane_engine::Engine;
#[cfg(feature = "sources")]
use hashlane_files::{
    ChunkJob, ChunkedObject, FileCutter, ServerPages, SharedReaders, SourceJob, SourceServer,
};
use hashlane_signing::{Prehash, Prehasher};
#[cfg(feature = "sources")]
use hashlane_storage::Source;
use hashlane_types::{
    BackendStatus, Checkpoint, Chunker, Cutter, Cutting, Hashed, HashedBatch, Hasher, Objects,
    PackedBatch, Request,
};

use crate::{
    ChunkUpload, Connection, Error, ObjectChunks, ObjectPages, Options, Upload,
    error::refuse_if,
    object_chunks::Origin,
    objects::PageSource,
    remote::{Remote, RemoteChunks, RemoteObjectChunks, RemoteObjects, RemoteUpload},
    upload::ClientSink,
};

/// A way to hash. Clones share one connection or engine, and calls on them run side by side.
#[derive(Clone)]
pub struct Client {
    target: Target,
    /// Those of a client that hashes in its own process, and the readers that they share.
    #[cfg(feature = "sources")]
    sources: BTreeMap<String, Source>,
    #[cfg(feature = "sources")]
    readers: SharedReaders,
}

/// What a server, or an engine in this process, has to offer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Description {
    /// Every backend, available or not.
    pub backends: Vec<BackendStatus>,
    /// The names of the sources that this client may use.
    pub sources: Vec<String>,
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
            sources: BTreeMap::new(),
            #[cfg(feature = "sources")]
            readers: SharedReaders::default(),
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
        self.sources.insert(name.into(), source);
        Ok(self)
    }

    /// Has a job on a source of this process read no more than this many files at once.
    #[cfg(feature = "sources")]
    #[must_use]
    pub fn reading_at_most(mut self, file_count: usize) -> Self {
        // Each job has one reader of its own.
        self.readers = self.readers.at_most(file_count.saturating_sub(1));
        self
    }

    /// Hashes one message of any length.
    pub async fn hash(&self, options: &Options, data: impl Into<Bytes>) -> Result<Hashed, Error> {
        let request = options.request();
        match &self.target {
            // A bare message needs no stream.
            Target::Remote(remote) if request.affixes.is_empty() => {
                let hashed = remote.hash(&request, data.into()).await?;
                request.verify(&hashed)?;
                Ok(hashed)
            }
            _ => Box::pin(request.hash(self, [data.into()])).await,
        }
    }

    /// Hashes each item as a message of its own. There may be any number of items, of any size.
    pub async fn hash_batch(
        &self,
        options: &Options,
        items: Vec<Bytes>,
    ) -> Result<HashedBatch, Error> {
        options.request().hash_each(self, items).await
    }

    /// As [`hash_batch`](Self::hash_batch), for items that are only borrowed, such as the rows of a
    /// column. In process the CPU hashes them on this thread, so give it a few thousand at a time.
    pub async fn hash_rows(&self, options: &Options, rows: &[&[u8]]) -> Result<PackedBatch, Error> {
        let request = options.request();
        #[cfg(feature = "engine")]
        if let Target::Local(engine) = &self.target
            && let Some(batch) = engine.hash_rows(&request, rows)?
        {
            return Ok(batch);
        }
        let mut rest = Bytes::from(rows.concat());
        let items = rows.iter().map(|row| rest.split_to(row.len())).collect();
        Ok(Box::pin(request.hash_each(self, items)).await?.into())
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
        options.request().begin(self).map(Upload)
    }

    /// Continues a message from where an upload was [suspended](Upload::suspend). It has exactly
    /// the checkpoint's algorithms, and the options may name no other.
    pub fn resume(&self, options: &Options, from: &Checkpoint) -> Result<Upload, Error> {
        options.request().resume(self, from).map(Upload)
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
        self.chunk_sink(&options.cutting(chunker, whole_digest)?)
    }

    /// As [`chunks`](Self::chunks), for an object that is cut where it lies, with no upload.
    pub fn chunk_object(
        &self,
        options: &Options,
        chunker: Chunker,
        whole_digest: bool,
        source: &str,
        path: impl Into<Vec<u8>>,
    ) -> Result<ObjectChunks, Error> {
        let cutting = options.cutting(chunker, whole_digest)?;
        let name = path.into();
        refuse_if(
            source.is_empty() || name.is_empty(),
            "the source's name or the path is empty",
        )?;
        Ok(ObjectChunks(match &self.target {
            #[cfg(feature = "sources")]
            Target::Local(engine) => {
                let object = ChunkedObject::new(self.source(source)?, name.clone());
                let ranges = FileCutter::<Self>::useful_ranges(&engine.backends());
                let cutter = FileCutter::new(self.clone(), cutting, ranges);
                Origin::Local(Box::new(ChunkJob::new(cutter, object, Arc::new(()))), name)
            }
            #[cfg(all(feature = "engine", not(feature = "sources")))]
            Target::Local(_) => return Err(no_sources()),
            Target::Remote(remote) => Origin::Remote(Box::new(RemoteObjectChunks::new(
                remote, &cutting, source, name,
            ))),
        }))
    }

    #[cfg(feature = "sources")]
    fn source(&self, name: &str) -> Result<Source, Error> {
        self.sources.get(name).cloned().ok_or_else(|| {
            let name = hashlane_hashes::Quoted(name);
            let message = format!("unknown source {name}; add it with with_source");
            Error::new(crate::ErrorKind::NotFound, message)
        })
    }

    /// Begins to hash objects where they lie, with no upload. There may be any number of paths.
    pub fn hash_objects(&self, options: &Options, objects: Objects) -> Result<ObjectPages, Error> {
        self.begin_objects(options.request(), objects)
    }

    fn begin_objects(&self, request: Request, objects: Objects) -> Result<ObjectPages, Error> {
        objects.check_for(&request)?;
        Ok(ObjectPages(match &self.target {
            #[cfg(feature = "sources")]
            Target::Local(engine) => {
                let source = self.source(&objects.source)?;
                PageSource::Local(Box::new(SourceJob::new(
                    engine.clone(),
                    &engine.backends(),
                    request,
                    source,
                    objects,
                    self.readers.clone(),
                    Arc::new(()),
                )?))
            }
            #[cfg(all(feature = "engine", not(feature = "sources")))]
            Target::Local(_) => return Err(no_sources()),
            Target::Remote(remote) => {
                PageSource::Remote(Box::new(RemoteObjects::new(remote, request, objects)))
            }
        }))
    }

    /// The backends and the sources, in one call.
    pub async fn describe(&self) -> Result<Description, Error> {
        match &self.target {
            #[cfg(feature = "engine")]
            Target::Local(engine) => Ok(Description {
                backends: engine.backends(),
                #[cfg(feature = "sources")]
                sources: self.sources.keys().cloned().collect(),
                #[cfg(not(feature = "sources"))]
                sources: Vec::new(),
            }),
            Target::Remote(remote) => {
                let (backends, sources) = remote.backends_and_sources().await?;
                Ok(Description { backends, sources })
            }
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

#[cfg(all(feature = "engine", not(feature = "sources")))]
fn no_sources() -> Error {
    let message = "to read a source in process, turn on the feature `sources`";
    Error::new(crate::ErrorKind::NotFound, message)
}

#[doc(hidden)]
impl Cutter for Client {
    type Chunks = ChunkUpload;

    fn chunk_sink(&self, cutting: &Cutting) -> Result<ChunkUpload, Error> {
        Ok(match &self.target {
            #[cfg(feature = "engine")]
            Target::Local(engine) => ChunkUpload::local(engine.chunk_sink(cutting)?),
            Target::Remote(remote) => ChunkUpload::remote(RemoteChunks::new(remote, cutting)),
        })
    }
}

#[doc(hidden)]
impl Hasher for Client {
    type Error = Error;
    type Sink = ClientSink;

    fn sink(&self, request: &Request, from: &Checkpoint) -> Result<ClientSink, Error> {
        Ok(match &self.target {
            #[cfg(feature = "engine")]
            Target::Local(engine) => ClientSink::Local(engine.sink(request, from)?),
            Target::Remote(remote) => {
                ClientSink::Remote(RemoteUpload::new(remote, request, from).into())
            }
        })
    }

    async fn hash_items(&self, request: &Request, items: Vec<Bytes>) -> Result<HashedBatch, Error> {
        match &self.target {
            #[cfg(feature = "engine")]
            Target::Local(engine) => Ok(engine.hash_items(request, items).await?),
            Target::Remote(remote) => remote.hash_batch(request, items).await,
        }
    }

    /// A call to a server has had its retries.
    fn is_busy(&self, error: &Error) -> bool {
        !matches!(self.target, Target::Remote(_)) && error.kind() == crate::ErrorKind::LimitExceeded
    }
}

#[cfg(feature = "sources")]
#[doc(hidden)]
impl SourceServer for Client {
    fn is_remote(&self) -> bool {
        matches!(self.target, Target::Remote(_))
    }

    fn pages(&self, request: &Request, objects: Objects) -> Result<ServerPages<Error>, Error> {
        let pages = self.begin_objects(request.clone(), objects)?;
        Ok(Box::pin(futures_util::stream::try_unfold(
            pages,
            |mut pages| async {
                let page = pages.next_page().await?;
                Ok(page.map(|page| ((page, pages.summary()), pages)))
            },
        )))
    }
}
