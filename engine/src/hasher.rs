//! The engine as the [`Hasher`] of a request.

use bytes::Bytes;
use hashlane_types::{
    Checkpoint, Error, ErrorKind, Hashed, HashedBatch, Hasher, Receipt, Request, Segments, Sink,
};

use crate::{Engine, Stream};

impl Hasher for Engine {
    type Error = Error;
    type Sink = Stream;

    fn sink(&self, request: &Request, from: &Checkpoint) -> Result<Stream, Error> {
        self.resume(from, &request.backend)
    }

    async fn hash_items(&self, request: &Request, items: Vec<Bytes>) -> Result<HashedBatch, Error> {
        let (first, others) = request
            .algorithms
            .split_first()
            .expect("it has an algorithm");
        self.hash_batch_with(*first, others, &request.backend, items)
            .await
    }

    fn is_busy(&self, error: &Error) -> bool {
        error.kind() == ErrorKind::LimitExceeded
    }
}

impl Sink for Stream {
    type Error = Error;

    fn append(&mut self, data: impl Segments) -> impl Future<Output = Result<(), Error>> + Send {
        self.write(data)
    }

    fn end(self, data: impl Segments) -> impl Future<Output = Result<Hashed, Error>> + Send {
        self.finish_with(data)
    }

    fn pause(self) -> impl Future<Output = Result<(Checkpoint, Receipt), Error>> + Send {
        self.suspend()
    }
}
