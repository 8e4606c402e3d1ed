//! Folders, buckets and this machine's files, which the Rust client reads itself.

use std::{collections::BTreeMap, path::PathBuf};

use antidote::Mutex;
use hashlane_client::{BucketSettings, Client, Credentials, ErrorKind, ObjectPages, Source};
use hashlane_hashes::Quoted;
use hashlane_proto::{
    description,
    replies::ObjectReplies,
    v1::{self, ChunkRequest, HashObjectsRequest},
};
use prost::Message;
use pyo3::prelude::*;

use crate::{
    chunks::ChunksOfObject,
    error::Failure,
    exclusive::Exclusive,
    host::{Host, Owned},
    plan::Plan,
    work::Work,
};

/// The sources of one client.
#[pyclass(frozen, module = "hashlane._native")]
pub struct Sources {
    places: BTreeMap<String, PathBuf>,
    settings: BucketSettings,
    /// The client that has them. A forked child opens them again.
    opened: Mutex<Option<Owned<Client>>>,
}

impl Sources {
    fn client(&self, py: Python<'_>) -> Result<Client, Failure> {
        let host = Host::get(py)?;
        if let Some(Ok(client)) = self.opened.lock().as_mut().map(Owned::get) {
            return Ok(client.clone());
        }
        let runtime = (!self.places.is_empty())
            .then(|| host.runtime(py))
            .transpose()?;
        let client = py.detach(|| {
            let _entered = runtime.map(|runtime| runtime.enter());
            let mut client = host.client.clone();
            for (name, place) in &self.places {
                let source = Source::open(place, &self.settings).map_err(|error| {
                    let cause = hashlane_storage::cause(&error);
                    let message = format!("source {name}: {}: {cause}", place.display());
                    Failure::of_kind(ErrorKind::InvalidArgument, message)
                })?;
                client = client.with_source(name, source)?;
            }
            Ok::<_, Failure>(client)
        })?;
        *self.opened.lock() = Some(host.own(client.clone()));
        Ok(client)
    }

    fn check_has(&self, name: &str) -> Result<(), Failure> {
        if self.places.contains_key(name) {
            return Ok(());
        }
        let names: Vec<_> = self.places.keys().map(String::as_str).collect();
        let choices = match names[..] {
            [] => "name it in in_process(sources=...)".into(),
            _ => format!("choose {}", names.join(", ")),
        };
        let message = format!("unknown source {}; {choices}", Quoted(name));
        Err(Failure::of_kind(ErrorKind::NotFound, message))
    }
}

#[pymethods]
impl Sources {
    #[new]
    fn new(
        py: Python<'_>,
        places: BTreeMap<String, PathBuf>,
        instance_credentials: bool,
    ) -> Result<Self, Failure> {
        let mut settings = BucketSettings::default();
        if instance_credentials {
            settings.credentials = Credentials::Instance;
        }
        let sources = Self {
            places,
            settings,
            opened: Mutex::default(),
        };
        sources.client(py)?;
        Ok(sources)
    }

    /// The reply to `Describe`.
    fn describe(&self, py: Python<'_>) -> Result<Vec<u8>, Failure> {
        let engine = &Host::get(py)?.engine;
        let mut reply = description::of_engine(engine.backends(), engine.route());
        reply
            .sources
            .extend(self.places.iter().map(|(name, place)| {
                v1::Source {
                    name: name.clone(),
                    kind: if Source::is_address(place) {
                        "bucket"
                    } else {
                        "folder"
                    }
                    .into(),
                }
            }));
        Ok(reply.encode_to_vec())
    }

    /// Begins a `Chunk` call that names an object.
    fn chunks(&self, py: Python<'_>, request: &[u8]) -> Result<ChunksOfObject, Failure> {
        let fields = ChunkRequest::decode(request)?;
        self.check_has(&fields.source)?;
        ChunksOfObject::begin(py, &self.client(py)?, &fields)
    }

    /// Begins a `HashObjects` call. With a signer's plan, it computes what that asks for.
    #[pyo3(signature = (request, plan = None))]
    fn objects(
        &self,
        py: Python<'_>,
        request: &[u8],
        plan: Option<&Plan>,
    ) -> Result<Objects, Failure> {
        let mut fields = HashObjectsRequest::decode(request)?;
        self.check_has(&fields.source)?;
        if let Some(Plan(asked)) = plan {
            fields.algorithm = asked.options.algorithm.to_string();
            fields.data_prefix = asked.options.affixes.prefix();
            fields.data_suffix = asked.options.affixes.suffix();
        }
        Objects::begin(py, &self.client(py)?, fields)
    }
}

/// One `HashObjects` call.
#[pyclass(frozen, module = "hashlane._native")]
pub struct Objects(Exclusive<State>);

struct State {
    pages: Owned<ObjectPages>,
    replies: ObjectReplies,
    read_bytes: u64,
}

impl Objects {
    fn begin(py: Python<'_>, client: &Client, fields: HashObjectsRequest) -> Result<Self, Failure> {
        let host = Host::get(py)?;
        let _entered = host.runtime(py)?.enter();
        let request = fields.request()?;
        let objects = fields.into_objects()?;
        let state = State {
            replies: ObjectReplies::new(&request, &objects),
            pages: host.own(client.hash_objects(&request.into(), objects)?),
            read_bytes: 0,
        };
        Ok(Self(Exclusive::new(state)))
    }
}

#[pymethods]
impl Objects {
    /// A call whose paths are any of this machine's.
    #[staticmethod]
    fn of_machine(py: Python<'_>, request: &[u8], concurrency: usize) -> Result<Self, Failure> {
        let client = Host::get(py)?.client.clone().reading_at_most(concurrency);
        let client = client.with_source("", Source::this_machine())?;
        Self::begin(py, &client, HashObjectsRequest::decode(request)?)
    }

    /// Gives the next reply. The last has a summary.
    fn next_page(&self, py: Python<'_>) -> Result<Work, Failure> {
        let host = Host::get(py)?;
        let mut state = self.0.claim()?;
        let work = Work::new(host, async move {
            let State {
                pages,
                replies,
                read_bytes,
            } = &mut *state;
            let pages = pages.get()?;
            let reply = match pages.next_page().await? {
                Some(page) => replies.page(page),
                None => replies.last(pages.summary(), *read_bytes),
            };
            *read_bytes = reply.read_bytes;
            Ok(reply.encode_to_vec())
        });
        Ok(work.in_runtime(host.runtime(py)?))
    }
}
