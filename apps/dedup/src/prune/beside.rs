//! Finds the indexes that lie beside the named ones. casync's have no record in the store.

use std::{
    collections::{BTreeSet, HashSet},
    fs::{self, File},
    io::{self, Read},
    path::Path,
    sync::Arc,
};

use hashlane_storage::{Bucket, BucketListing, cause};

use crate::{
    Error, Index, Location, Network, error::unless_absent, location::MAX_INDEX_BYTES,
    staged::folder_of,
};

/// Gets each index, or the reason why something that seems to be one cannot be read.
pub type OnIndex<'a> = dyn FnMut(Location, Result<Index, Error>) + 'a;

/// A web server cannot be listed, so nothing is found there.
pub fn each_beside(named: &[Location], network: &Network, each: &mut OnIndex) -> Result<(), Error> {
    let known: HashSet<_> = named.iter().map(Location::absolute).collect();
    let mut folders = BTreeSet::new();
    let mut prefixes = HashSet::new();
    for place in named {
        match place {
            // A pipe lies beside nothing, and a link lies in two places.
            Location::Local(path) if path.is_file() => {
                let target = path.canonicalize().map_err(Error::at(path))?;
                let own_folder = folder_of(path).canonicalize().map_err(Error::at(path))?;
                folders.extend([own_folder, folder_of(&target).into()]);
            }
            Location::Bucket(address)
                if prefixes.insert(address.rsplit_once('/').map(|(prefix, _)| prefix)) =>
            {
                let (bucket, _) = place.object(network)?;
                each_in_bucket(Arc::new(bucket), &known, network, each)?;
            }
            _ => {}
        }
    }
    for folder in folders {
        each_in_folder(&folder, &known, network, each).map_err(|error| {
            Error::Unsafe(format!(
                "{}: {}, so it cannot be searched for other indexes; nothing was deleted",
                folder.display(),
                cause(&error)
            ))
        })?;
    }
    Ok(())
}

fn each_in_folder(
    folder: &Path,
    known: &HashSet<Vec<u8>>,
    network: &Network,
    each: &mut OnIndex,
) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let Some(found) = path.metadata().ok().filter(fs::Metadata::is_file) else {
            continue;
        };
        let is_named_so = has_index_extension(&path);
        if known.contains(path.as_os_str().as_encoded_bytes())
            || !(is_named_so || Index::may_take(found.len()))
        {
            continue;
        }
        // One that may not be read can only be told by its name.
        if starts_like_index(&path).unwrap_or(is_named_so) {
            let place = Location::Local(path);
            let index = place.read_index(network);
            each(place, index);
        }
    }
    Ok(())
}

fn starts_like_index(path: &Path) -> io::Result<bool> {
    let wanted = Index::start();
    let mut start = Vec::new();
    if let Some(file) = unless_absent(File::open(path))? {
        file.take(wanted.len() as u64).read_to_end(&mut start)?;
    }
    Ok(start == wanted)
}

fn each_in_bucket(
    bucket: Arc<Bucket>,
    known: &HashSet<Vec<u8>>,
    network: &Network,
    each: &mut OnIndex,
) -> Result<(), Error> {
    let unlistable = |error| Error::Request(format!("{}: {error}", bucket.address()));
    let mut listing = BucketListing::shallow(bucket.clone());
    while let Some(page) = network
        .runtime
        .block_on(listing.next_page())
        .map_err(unlistable)?
    {
        for object in page {
            let name = String::from_utf8_lossy(&object.name);
            let place = Location::Bucket(format!("{}/{name}", bucket.address()));
            if known.contains(&place.absolute()) {
                continue;
            }
            let is_index = has_index_extension(Path::new(&*name))
                || Index::may_take(object.size_bytes)
                    && network.wait(bucket.starts_with(&name, &Index::start()))?;
            if !is_index {
                continue;
            }
            let download = network.wait(bucket.download(&name, MAX_INDEX_BYTES));
            match download.and_then(|found| place.index_bytes(found)) {
                Ok(Some(bytes)) if bytes.starts_with(&Index::start()) => {
                    let index = Index::read(&bytes[..]);
                    let index = index.map_err(|error| Error::Index(place.to_string(), error));
                    each(place, index);
                }
                Ok(_) => {}
                Err(error) => each(place, Err(error)),
            }
        }
    }
    Ok(())
}

/// casync's, for a file and for a tree.
fn has_index_extension(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "caibx" || extension == "caidx")
}
