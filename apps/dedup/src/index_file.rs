//! An index on its way to its name, which another index may hold.

use std::{fs, io, os::unix::fs::MetadataExt, path::Path};

use hashlane_storage::{Presence, PutOutcome};

use crate::{Entry, Error, Index, Location, Network, Readers, new_file::NewFile};

/// Without `force`, an index that is already there must turn out to be the same one. So a run can
/// always be repeated, and a wrong name still fails at the first chunk that differs.
pub struct IndexFile<'a> {
    place: &'a Location,
    network: &'a Network,
    /// Unless the index goes to a bucket.
    local: Option<(NewFile, &'a Path)>,
    force: bool,
    existing: Option<Index>,
}

impl<'a> IndexFile<'a> {
    /// Fails now, and not after hours of input, if the place cannot take the index.
    pub fn prepare(
        place: &'a Location,
        network: &'a Network,
        force: bool,
        readers: Readers,
    ) -> Result<Self, Error> {
        let local = match place {
            Location::Local(path) if fs::metadata(path).is_ok_and(|found| !found.is_file()) => {
                let cause = io::Error::other("an index must be a regular file");
                return Err(Error::File(path.into(), cause));
            }
            Location::Local(path) => {
                let file = NewFile::begin(path, readers).map_err(Error::at(path))?;
                Some((file, &**path))
            }
            _ if place
                .to_string()
                .contains(|letter: char| letter.is_ascii_control()) =>
            {
                let problem = "the key of an index may have no control character";
                return Err(Error::Settings(problem.into()));
            }
            _ => place.object(network).map(|_| None)?,
        };
        let existing = match force {
            true => None,
            false => read_existing(place, network)?,
        };
        Ok(Self {
            place,
            network,
            local,
            force,
            existing,
        })
    }

    /// `None` stands for the end of the index.
    pub fn check(&self, position: usize, entry: Option<&Entry>) -> Result<(), Error> {
        match &self.existing {
            Some(index) if index.entries.get(position) != entry => Err(taken(self.place)),
            _ => Ok(()),
        }
    }

    /// The index that `publish` would destroy. One behind a link lives on under its other name.
    pub fn doomed(&self) -> Option<Index> {
        let is_linked = |(_, path): &(_, &Path)| {
            let found = path.symlink_metadata();
            found.is_ok_and(|found| found.is_symlink() || found.nlink() > 1)
        };
        if !self.force || self.local.as_ref().is_some_and(is_linked) {
            return None;
        }
        read_existing(self.place, self.network).ok().flatten()
    }

    pub fn publish(mut self, index: &Index) -> Result<(), Error> {
        let is_written = match self.local.take() {
            Some((file, path)) => self.write(file, index).map_err(Error::at(path))?,
            None => self.upload(index)?,
        };
        // Read it again, since another writer may have come in between.
        match is_written || read_existing(self.place, self.network)?.as_ref() == Some(index) {
            true => Ok(()),
            false => Err(taken(self.place)),
        }
    }

    /// Returns false if the name is taken.
    fn write(&self, file: NewFile, index: &Index) -> io::Result<bool> {
        index.write(file.file())?;
        match self.force {
            true => file.replace(self.network.settings.warn).map(|()| true),
            false => file.create(),
        }
    }

    /// Returns false if the name is taken.
    fn upload(&self, index: &Index) -> Result<bool, Error> {
        let (bucket, name) = self.place.object(self.network)?;
        // Not every service can refuse to overwrite.
        if !self.force && self.network.wait(bucket.look(name))? != Presence::Missing {
            return Ok(false);
        }
        let upload = bucket.try_upload(name, index.to_bytes(), !self.force);
        match self.network.wait(upload)? {
            PutOutcome::Denied => Err(Error::Request(format!(
                "{}: these keys may not write it",
                self.place
            ))),
            upload => Ok(upload == PutOutcome::Done),
        }
    }
}

fn read_existing(place: &Location, network: &Network) -> Result<Option<Index>, Error> {
    place
        .read_index_if_present(network)
        .map_err(|error| match error {
            Error::Index(..) => taken(place),
            error => error,
        })
}

fn taken(place: &Location) -> Error {
    Error::IndexExists(place.to_string().into())
}
