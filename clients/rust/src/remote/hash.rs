//! One message that is all in memory.

use bytes::Bytes;
use hashlane_proto::v1::HashRequest;
use hashlane_types::{Hashed, Request};

use super::{
    convert, extras,
    server::{MESSAGE_BYTES, Remote},
    upload::RemoteUpload,
};
use crate::Error;

impl Remote {
    /// It adds no prefix or suffix.
    pub async fn hash(&self, request: &Request, data: Bytes) -> Result<Hashed, Error> {
        let start = request.start()?;
        if data.len() > MESSAGE_BYTES {
            let mut upload = RemoteUpload::new(self, request, &start);
            upload.write([data]).await?;
            return upload.finish().await;
        }
        let algorithms = start.extra_algorithms();
        let fields = HashRequest {
            algorithm: request.algorithms[0].to_string(),
            backend: request.backend.clone(),
            data,
            extra_algorithms: extras::to_strings(&algorithms),
            expected_digests: extras::to_strings(&request.expected_digests),
        };
        let attempt = || async { self.stub.clone().hash(fields.clone()).await };
        let reply = self.attempts().run(attempt).await?;
        let names = reply.extra_digests.iter().map(|extra| &extra.algorithm);
        let counts = (request.expected_digests.len(), reply.expected_digest_count);
        extras::check_answered(&algorithms, names, counts)?;
        let digest = convert::digest(&reply.digest)?;
        let mut receipt = convert::receipt!(reply);
        receipt.extra_digests = extras::of_message(&algorithms, &reply.extra_digests)?;
        Ok(Hashed { digest, receipt })
    }
}
