//! Where a store or an index is: on this machine, in a bucket, or on a web server.

use std::{
    fmt,
    fs::File,
    io,
    os::unix::ffi::OsStringExt,
    path::{self, Path, PathBuf},
    sync::Arc,
};

use bytes::Bytes;
use hashlane_storage::{BucketSettings, Download, Source, Web};
use rustix::io::Errno;
use tokio::runtime::Handle;

use crate::{
    Error, Index, IndexError, Readers,
    error::unless_absent,
    staged::folder_of,
    store::{BucketStore, Folder, ReadStore, Store, WebStore},
};

/// An index of 400 GiB in chunks of the default size. A server may send without end.
pub(crate) const MAX_INDEX_BYTES: u64 = 256 << 20;

/// How to reach buckets and web servers.
#[derive(Clone)]
pub struct Network {
    /// A web server gets only the time limits.
    pub settings: BucketSettings,
    /// It must have threads of its own.
    pub runtime: Handle,
}

impl Network {
    pub(crate) fn wait<T>(
        &self,
        request: impl Future<Output = Result<T, String>>,
    ) -> Result<T, Error> {
        self.runtime.block_on(request).map_err(Error::Request)
    }
}

/// What the user named. It is shown without any secret.
#[derive(Clone, Debug)]
pub enum Location {
    /// For an index, `-` is standard input.
    Local(PathBuf),
    /// `s3://BUCKET/KEY`.
    Bucket(String),
    /// `http://` or `https://`.
    Web(String),
}

impl Location {
    /// Refuses what is meant as an address, and is of no kind that we have.
    pub fn parse(path: &Path) -> Result<Self, Error> {
        let text = path.to_string_lossy();
        if text.starts_with("s3://") {
            Ok(Self::Bucket(text.into()))
        } else if Web::is_address(&text) {
            Ok(Self::Web(text.into()))
        } else if Source::is_address(path) {
            let shown = Web::shown(&text);
            Err(Error::Settings(format!(
                "{shown}: expected a folder, s3://BUCKET/PREFIX, or an http:// or https:// address"
            )))
        } else if is_ssh_style(&text) && !path.exists() {
            Err(Error::Settings(format!(
                "{text}: hashlane does not use ssh; mount it, or write ./{text} for a local path of that name"
            )))
        } else {
            Ok(Self::Local(path.into()))
        }
    }

    /// A store to read. It is not touched yet.
    pub fn open_to_read(&self, network: &Network) -> Result<Box<dyn ReadStore>, Error> {
        match self {
            Self::Web(address) => Ok(Box::new(WebStore::new(
                self.web(address, network)?,
                network.runtime.clone(),
            ))),
            _ => Ok(self.open(network)?),
        }
    }

    /// A store to change. It is not touched yet.
    pub fn open(&self, network: &Network) -> Result<Box<dyn Store>, Error> {
        match self {
            Self::Local(path) => Ok(Box::new(Folder::new(path))),
            Self::Bucket(address) => Ok(Box::new(BucketStore::new(
                self.bucket(address, network)?,
                network.runtime.clone(),
                network.settings.warn,
            ))),
            Self::Web(_) => Err(self.read_only()),
        }
    }

    /// Reads the index that is here.
    pub fn read_index(&self, network: &Network) -> Result<Index, Error> {
        self.read_index_if_present(network)?
            .ok_or_else(|| match self {
                Self::Local(path) => Error::File(path.clone(), Errno::NOENT.into()),
                _ => Error::Request(format!("{self}: there is no such index")),
            })
    }

    pub(crate) fn read_index_if_present(&self, network: &Network) -> Result<Option<Index>, Error> {
        let read = match self {
            Self::Local(path) if path.as_os_str() == "-" => Some(Index::read(io::stdin())),
            Self::Local(path) => {
                let file = unless_absent(File::open(path)).map_err(Error::at(path))?;
                file.map(Index::read)
            }
            _ => self.download(network)?.map(|bytes| Index::read(&bytes[..])),
        };
        read.transpose().map_err(|error| match (error, self) {
            (IndexError::Io(cause), Self::Local(path)) => Error::File(path.clone(), cause),
            (error, _) => Error::Index(self.to_string(), error),
        })
    }

    /// Who may read the index that is here.
    pub fn readers(&self) -> Readers {
        match self {
            Self::Local(path) if path.as_os_str() == "-" => Readers::at(Path::new("/dev/stdin")),
            Self::Local(path) => Readers::at(path),
            _ => Readers::Everyone,
        }
    }

    /// The same for each way to write a path, also once its file has gone.
    pub(crate) fn absolute(&self) -> Vec<u8> {
        let Self::Local(path) = self else {
            return self.to_string().into();
        };
        let folder = folder_of(path);
        let folder = folder.canonicalize().or_else(|_| path::absolute(folder));
        let name = path.file_name().unwrap_or_default();
        folder
            .unwrap_or_default()
            .join(name)
            .into_os_string()
            .into_vec()
    }

    pub(crate) fn file_name(&self) -> String {
        let shown = self.to_string();
        shown.rsplit('/').next().unwrap_or_default().into()
    }

    /// `None` if there is no such object, or the location is local.
    fn download(&self, network: &Network) -> Result<Option<Bytes>, Error> {
        let found = match self {
            Self::Local(_) => return Ok(None),
            Self::Bucket(_) => self.download_under_either_key(network)?,
            Self::Web(address) => {
                let web = self.web(address, network)?;
                network.wait(web.download("", MAX_INDEX_BYTES))?
            }
        };
        self.index_bytes(found)
    }

    /// Release 0.2 stored an index under an escaped key, if its name had unusual characters.
    fn download_under_either_key(&self, network: &Network) -> Result<Download, Error> {
        let (bucket, name) = self.object(network)?;
        let bucket = Arc::new(bucket);
        let download = |name: &str| network.wait(bucket.download(name, MAX_INDEX_BYTES));
        let found = download(name)?;
        // Without the right to list, a missing object is refused.
        if matches!(found, Download::Missing | Download::Refused(_))
            && let Some(escaped) = hashlane_storage::Bucket::escaped_name(name)
            && let old @ Download::Whole(_) = download(&escaped)?
        {
            (network.settings.warn)(&format!(
                "{self}: it is not found under that key, so the older key {}/{escaped} is read",
                bucket.address()
            ));
            return Ok(old);
        }
        Ok(found)
    }

    pub(crate) fn index_bytes(&self, found: Download) -> Result<Option<Bytes>, Error> {
        match found {
            Download::Whole(data) => Ok(Some(data)),
            Download::Missing => Ok(None),
            Download::TooLong => Err(Error::Request(format!(
                "{self}: it is over {} MiB, the limit for an index",
                MAX_INDEX_BYTES >> 20
            ))),
            Download::Refused(words) => Err(Error::Request(format!("{self}: {words}"))),
        }
    }

    /// The bucket that holds an index, and its name there.
    pub(crate) fn object(
        &self,
        network: &Network,
    ) -> Result<(hashlane_storage::Bucket, &str), Error> {
        let Self::Bucket(address) = self else {
            return Err(self.read_only());
        };
        let (folder, name) = address
            .rsplit_once('/')
            .filter(|(folder, name)| folder.len() > "s3://".len() && !name.is_empty())
            .ok_or_else(|| Error::Settings(format!("{self}: expected s3://BUCKET/KEY")))?;
        Ok((self.bucket(folder, network)?, name))
    }

    fn bucket(&self, address: &str, network: &Network) -> Result<hashlane_storage::Bucket, Error> {
        hashlane_storage::Bucket::open(address, &network.settings)
            .map_err(|cause| self.unusable(&cause))
    }

    pub(crate) fn web(&self, address: &str, network: &Network) -> Result<Web, Error> {
        Web::open(address, &network.settings).map_err(|cause| self.unusable(&cause))
    }

    fn read_only(&self) -> Error {
        self.unusable("a web server can only be read; name the folder or the bucket that it serves")
    }

    fn unusable(&self, cause: &str) -> Error {
        Error::Settings(format!("{self}: {cause}"))
    }
}

/// `user@host:path` or `host:path`, but not a time such as `backup-12:30`.
fn is_ssh_style(text: &str) -> bool {
    text.split_once(':').is_some_and(|(host, path)| {
        let is_time =
            !host.contains('@') && path.starts_with(|character: char| character.is_ascii_digit());
        !host.is_empty() && !host.contains('/') && !is_time
    })
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local(path) => path.display().fmt(f),
            Self::Bucket(address) => f.write_str(address),
            Self::Web(address) => f.write_str(&Web::shown(address)),
        }
    }
}
