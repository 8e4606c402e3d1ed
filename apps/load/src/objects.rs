//! The files that `HashObjects` calls name, and their right digests.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Write},
    iter,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use walkdir::WalkDir;

use crate::{CallAlgorithms, Sizes, message::Payload, oracle};

/// What one call may name.
const MAX_PATHS: usize = 10_000;
/// The files that are written for a case have about this much together, unless one is larger.
const SCRATCH_BYTES: usize = 64 << 20;

/// A source of the servers, and a folder here that has the same files.
pub struct MirroredSource {
    /// What the servers call it.
    pub name: String,
    /// Where the right answers come from.
    pub folder: PathBuf,
    /// Whether it is an empty folder, in which files of the plan's sizes are to be written.
    pub is_scratch: bool,
}

pub(crate) struct SourceObject {
    pub path: String,
    pub size_bytes: usize,
    /// With several algorithms, they are joined.
    pub digest: Bytes,
}

impl MirroredSource {
    /// Up to `most` files, and at least one.
    pub(crate) fn objects(
        &self,
        algorithms: CallAlgorithms,
        sizes: &Sizes,
        most: usize,
    ) -> Result<Vec<SourceObject>> {
        let most = most.min(MAX_PATHS);
        let paths = match self.is_scratch {
            true => self
                .write(sizes, most)
                .context("cannot write files to hash")?,
            false => self.first_files(most)?,
        };
        let object = |path: String| {
            let file = self.folder.join(&path);
            let read = || -> io::Result<_> {
                let digests = algorithms.iter().map(|&algorithm| digest(algorithm, &file));
                Ok((
                    fs::metadata(&file)?.len(),
                    digests.collect::<io::Result<Vec<_>>>()?,
                ))
            };
            let (size_bytes, digests) = read().with_context(|| file.display().to_string())?;
            Ok(SourceObject {
                path,
                size_bytes: size_bytes as usize,
                digest: digests.concat().into(),
            })
        };
        paths.into_iter().map(object).collect()
    }

    fn write(&self, sizes: &Sizes, most: usize) -> io::Result<Vec<String>> {
        let count = (SCRATCH_BYTES / sizes.mean().max(1)).clamp(1, most);
        let write = |number| {
            let mut message = Payload::numbered(number, sizes.draw_bytes(number));
            let path = format!("{}-{number}", message.len);
            let mut file = File::create(self.folder.join(&path))?;
            message.try_for_each(|piece| file.write_all(&piece))?;
            Ok(path)
        };
        (0..count).map(write).collect()
    }

    fn first_files(&self, most: usize) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        for entry in WalkDir::new(&self.folder).sort_by_file_name() {
            let entry = entry?;
            let path = entry.path().strip_prefix(&self.folder)?.to_str();
            paths.extend(
                path.filter(|_| entry.file_type().is_file())
                    .map(String::from),
            );
            if paths.len() == most {
                break;
            }
        }
        ensure!(!paths.is_empty(), "{} has no files", self.folder.display());
        Ok(paths)
    }
}

fn digest(algorithm: hashlane_hashes::Algorithm, path: &Path) -> io::Result<Bytes> {
    let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
    let mut failure = None;
    let pieces = iter::from_fn(|| {
        let piece = file
            .fill_buf()
            .map_err(|error| failure = Some(error))
            .ok()?;
        let piece = Bytes::copy_from_slice(piece);
        file.consume(piece.len());
        (!piece.is_empty()).then_some(piece)
    });
    let digest = oracle::digest(algorithm, pieces);
    failure.map_or(Ok(digest), Err)
}
