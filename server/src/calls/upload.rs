//! The rules that every client stream keeps: options first, `finish` last, nothing after it.

use bytes::Buf;
use tonic::Status;

use super::upload_request::UploadRequest;
use crate::grpc::{Reader, Rope};

pub(super) struct Upload<R> {
    reader: Reader,
    /// The first request, without its data.
    pub options: R,
    first_data: Option<Rope>,
    size_bytes: u64,
    finished: bool,
}

impl<R: UploadRequest> Upload<R> {
    /// Reads the first request.
    pub async fn begin(mut reader: Reader) -> Result<Self, Status> {
        let (options, data): (R, _) = reader.next().await?.ok_or_else(unfinished)?;
        Ok(Self {
            reader,
            finished: options.finish(),
            options,
            first_data: Some(data),
            size_bytes: 0,
        })
    }

    /// The next request's data. `None` means that the upload is whole.
    pub async fn next(&mut self) -> Result<Option<Rope>, Status> {
        let data = match self.first_data.take() {
            Some(data) => Some(data),
            None => self.read().await?,
        };
        self.size_bytes += data.as_ref().map_or(0, Rope::remaining) as u64;
        match self.options.expected_size_bytes() {
            Some(expected)
                if self.size_bytes > expected || self.finished && self.size_bytes < expected =>
            {
                Err(Status::invalid_argument(format!(
                    "got {} bytes, but expected_size_bytes is {expected}",
                    self.size_bytes
                )))
            }
            _ => Ok(data),
        }
    }

    async fn read(&mut self) -> Result<Option<Rope>, Status> {
        match self.reader.next::<R>().await? {
            None if self.finished => Ok(None),
            None => Err(unfinished()),
            Some(_) if self.finished => Err(Status::invalid_argument(
                "a request came after the one with finish",
            )),
            Some((request, data)) => {
                if let Some(option) = request.changed_option(&self.options) {
                    return Err(Status::invalid_argument(format!(
                        "{option} changed in mid-stream; set it in the first request only"
                    )));
                }
                self.finished = request.finish();
                Ok(Some(data))
            }
        }
    }
}

fn unfinished() -> Status {
    Status::invalid_argument(
        "the stream ended without finish; set finish on the last request to get a digest",
    )
}
