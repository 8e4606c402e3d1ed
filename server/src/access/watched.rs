//! A value made from files, and made again when their content changes. Reading them beats watching
//! them, since secret managers swap whole folders behind symbolic links.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::{Mutex, RwLock};

const MAX_FILE_BYTES: u64 = 1 << 20;

type Contents = Result<Vec<Vec<u8>>, String>;
type Parse<T> = dyn Fn(&[Vec<u8>]) -> Result<T, String> + Send + Sync;

pub(super) struct Watched<T> {
    sources: Vec<WatchedFile>,
    parse: Box<Parse<T>>,
    seen: Mutex<Contents>,
    value: RwLock<Arc<T>>,
}

impl<T> Watched<T> {
    pub fn load(
        paths: Vec<PathBuf>,
        parse: impl Fn(&[Vec<u8>]) -> Result<T, String> + Send + Sync + 'static,
    ) -> Result<Self, String> {
        let sources: Vec<_> = paths
            .into_iter()
            .map(WatchedFile::open)
            .collect::<Result<_, _>>()?;
        let contents = read_all(&sources);
        let value =
            parse(&contents.clone()?).map_err(|why| format!("{}: {why}", names(&sources)))?;
        Ok(Self {
            sources,
            parse: Box::new(parse),
            seen: Mutex::new(contents),
            value: RwLock::new(Arc::new(value)),
        })
    }

    pub fn get(&self) -> Arc<T> {
        self.value.read().clone()
    }

    /// Files that make no sense, such as a new certificate beside its old key, change nothing.
    /// Says whether their content was new.
    pub fn reload(&self) -> bool {
        let contents = read_all(&self.sources);
        let is_new = std::mem::replace(&mut *self.seen.lock(), contents.clone()) != contents;
        if is_new {
            self.parse_again();
        }
        is_new
    }

    /// For when something else that the parser reads has changed.
    pub fn parse_again(&self) {
        let files = names(&self.sources);
        let contents = self.seen.lock().clone();
        match contents.and_then(|contents| (self.parse)(&contents)) {
            Ok(value) => {
                *self.value.write() = Arc::new(value);
                tracing::info!(files, "reloaded");
            }
            Err(error) => tracing::warn!(files, error, "cannot reload, and keeps what it had"),
        }
    }
}

struct WatchedFile {
    path: PathBuf,
    /// What a pipe or a device gave. Reading it again would give nothing, or wait for ever.
    read_once: Option<Vec<u8>>,
}

impl WatchedFile {
    fn open(path: PathBuf) -> Result<Self, String> {
        let read_once = (!path.is_file()).then(|| read(&path)).transpose();
        let read_once = read_once.map_err(|why| format!("{}: {why}", path.display()))?;
        Ok(Self { path, read_once })
    }

    fn contents(&self) -> std::io::Result<Vec<u8>> {
        match &self.read_once {
            Some(contents) => Ok(contents.clone()),
            None if fs::metadata(&self.path)?.is_file() => read(&self.path),
            None => Err(std::io::Error::other("it is no longer a regular file")),
        }
    }
}

fn read_all(sources: &[WatchedFile]) -> Contents {
    let read = |source: &WatchedFile| {
        source
            .contents()
            .map_err(|why| format!("{}: {why}", source.path.display()))
    };
    sources.iter().map(read).collect()
}

/// Reads a file as UTF-8, whichever byte order mark an editor saved it with.
fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(MAX_FILE_BYTES + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(std::io::Error::other("it is larger than 1 MiB"));
    }
    let mut text = Vec::new();
    hashlane_storage::decode_text(&bytes[..]).read_to_end(&mut text)?;
    Ok(text)
}

fn names(sources: &[WatchedFile]) -> String {
    let names = sources.iter().map(|source| source.path.to_string_lossy());
    names.collect::<Vec<_>>().join(", ")
}
