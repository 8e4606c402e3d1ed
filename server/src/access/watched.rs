//! A value made from files, and made again when their content changes. Reading them beats watching
//! them, since secret managers swap whole folders behind symbolic links.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::{Mutex, RwLock};

const MAX_FILE_BYTES: u64 = 1 << 20;

type Contents = Result<Vec<Vec<u8>>, String>;
type Parse<T> = fn(&[Vec<u8>]) -> Result<T, String>;

pub(super) struct Watched<T> {
    paths: Vec<PathBuf>,
    parse: Parse<T>,
    seen: Mutex<Contents>,
    value: RwLock<Arc<T>>,
}

impl<T> Watched<T> {
    pub fn load(paths: Vec<PathBuf>, parse: Parse<T>) -> Result<Self, String> {
        let contents = read_all(&paths);
        let value = parse(&contents.clone()?).map_err(|why| format!("{}: {why}", names(&paths)))?;
        Ok(Self {
            paths,
            parse,
            seen: Mutex::new(contents),
            value: RwLock::new(Arc::new(value)),
        })
    }

    pub fn get(&self) -> Arc<T> {
        self.value.read().clone()
    }

    /// Files that make no sense, such as a new certificate beside its old key, change nothing.
    pub fn reload(&self) {
        let contents = read_all(&self.paths);
        if std::mem::replace(&mut *self.seen.lock(), contents.clone()) == contents {
            return;
        }
        let files = names(&self.paths);
        match contents.and_then(|contents| (self.parse)(&contents)) {
            Ok(value) => {
                *self.value.write() = Arc::new(value);
                tracing::info!(files, "reloaded");
            }
            Err(error) => tracing::warn!(files, error, "cannot reload, and keeps what it had"),
        }
    }
}

fn read_all(paths: &[PathBuf]) -> Contents {
    (paths
        .iter()
        .map(|path| read(path).map_err(|why| format!("{}: {why}", path.display()))))
    .collect()
}

/// As UTF-8, whichever byte order mark an editor saved it with.
fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(MAX_FILE_BYTES + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(std::io::Error::other("it is larger than 1 MiB"));
    }
    let mut text = Vec::new();
    let mut decoder = encoding_rs_io::DecodeReaderBytes::new(&bytes[..]);
    decoder.read_to_end(&mut text)?;
    Ok(text)
}

fn names(paths: &[PathBuf]) -> String {
    let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    names.join(", ")
}
