//! The rules that every client stream keeps: options first, an ending last, nothing after it.

use bytes::Buf;
use hashlane_engine::Checkpoint;
use hashlane_proto::requests::{algorithm_or, check_size, stream_start};
use hashlane_types::Request;
use tonic::Status;

use super::upload_request::{UploadRequest, is_changed};
use crate::{
    reading::{Reader, Rope},
    replying::status::from_engine,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Finish,
    Suspend,
}

pub(super) struct ClientStream<R> {
    pub reader: Reader,
    /// The first request, without its data.
    pub options: R,
    /// Its checkpoint, or else the start of its algorithm.
    pub from: Checkpoint,
    /// What those options ask for.
    pub request: Request,
    pub ending: Option<Ending>,
    first_data: Option<Rope>,
    size_bytes: u64,
}

impl<R: UploadRequest> ClientStream<R> {
    /// Reads the first request.
    pub async fn begin(mut reader: Reader) -> Result<Self, Status> {
        let (options, data): (R, _) = reader.next().await?.ok_or_else(unfinished)?;
        let default = options.default_algorithm();
        let (algorithm, resumed) = stream_start(options.algorithm(), options.checkpoint(), default)
            .map_err(from_engine)?;
        let request = options.request(algorithm).map_err(from_engine)?;
        let from = resumed
            .map_or_else(|| request.start(), Ok)
            .map_err(from_engine)?;
        Ok(Self {
            reader,
            ending: ending(&options)?,
            size_bytes: from.size_bytes(),
            options,
            from,
            request,
            first_data: Some(data),
        })
    }

    /// The next request's data. `None` means that the upload ended properly.
    /// Dropping the future loses nothing.
    pub async fn next(&mut self) -> Result<Option<Rope>, Status> {
        let data = match self.first_data.take() {
            Some(data) => Some(data),
            None => self.read().await?,
        };
        self.size_bytes += data.as_ref().map_or(0, Rope::remaining) as u64;
        let is_whole = self.ending == Some(Ending::Finish);
        check_size(
            self.size_bytes,
            self.options.expected_size_bytes(),
            is_whole,
        )
        .map_err(from_engine)?;
        Ok(data)
    }

    async fn read(&mut self) -> Result<Option<Rope>, Status> {
        let Some((request, data)) = self.reader.next::<R>().await? else {
            return self.ending.map(|_| None).ok_or_else(unfinished);
        };
        if self.ending.is_some() {
            return Err(Status::invalid_argument(
                "a request came after the one that ended the stream",
            ));
        }
        let algorithm = self.from.algorithm();
        let same_algorithm =
            algorithm_or(request.algorithm(), algorithm).map_err(from_engine)? == algorithm;
        let later = request.request(algorithm).map_err(from_engine)?;
        let first = &self.request;
        let changed = [
            ("algorithm", !same_algorithm),
            (
                "extra_algorithms",
                later.algorithms.len() > 1 && later.algorithms != first.algorithms,
            ),
            (
                "expected_digests",
                is_changed(&later.expected_digests, &first.expected_digests),
            ),
        ];
        let changed = changed
            .into_iter()
            .find_map(|(name, differs)| differs.then_some(name));
        if let Some(option) = changed.or_else(|| request.changed_option(&self.options)) {
            return Err(Status::invalid_argument(format!(
                "{option} changed in mid-stream; set it in the first request only"
            )));
        }
        self.ending = ending(&request)?;
        Ok(Some(data))
    }
}

fn ending(request: &impl UploadRequest) -> Result<Option<Ending>, Status> {
    match (request.finish(), request.suspend()) {
        (true, true) => Err(Status::invalid_argument("set finish or suspend, not both")),
        (true, false) => Ok(Some(Ending::Finish)),
        (false, suspend) => Ok(suspend.then_some(Ending::Suspend)),
    }
}

fn unfinished() -> Status {
    Status::invalid_argument(
        "the stream ended without finish; set finish on the last request to get a digest",
    )
}
