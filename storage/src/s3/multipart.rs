//! Uploads an object that is too large to hold in memory.

use std::io::Read;

use object_store::{MultipartId, PutPayload, multipart::MultipartStore, path::Path};

use super::Bucket;

const LEAST_PART_BYTES: u64 = 16 << 20;
/// S3's limit.
const MOST_PARTS: u64 = 10_000;

impl Bucket {
    /// As `upload`, with one part in memory at a time. It blocks its thread while it reads.
    pub async fn upload_from(
        &self,
        name: &str,
        mut reader: impl Read,
        size_bytes: u64,
    ) -> Result<(), String> {
        let part_bytes = LEAST_PART_BYTES.max(size_bytes.div_ceil(MOST_PARTS));
        let mut parts = (0..size_bytes).step_by(part_bytes as usize).map(|start| {
            let mut part = vec![0; part_bytes.min(size_bytes - start) as usize];
            let read = reader.read_exact(&mut part);
            read.map(|()| part).map_err(|error| error.to_string())
        });
        if size_bytes <= part_bytes {
            let whole = parts.next().transpose()?.unwrap_or_default();
            return self.upload(name, whole).await;
        }
        let (s3, path) = (&self.clients.s3, self.path(name)?);
        let begun = self.retrier.run(async || s3.create_multipart(&path).await);
        let id = begun.await.map_err(|error| self.failure(&error))?;
        let sent = self.send_parts(&path, &id, parts).await;
        if sent.is_err() {
            // The service would go on charging for the parts.
            let _ = s3.abort_multipart(&path, &id).await;
        }
        sent
    }

    async fn send_parts(
        &self,
        path: &Path,
        id: &MultipartId,
        parts: impl Iterator<Item = Result<Vec<u8>, String>>,
    ) -> Result<(), String> {
        let s3 = &self.clients.s3;
        let mut sent = Vec::new();
        for (number, part) in parts.enumerate() {
            let part = PutPayload::from(part?);
            let put = async || s3.put_part(path, id, number, part.clone()).await;
            let put = self.retrier.run(put).await;
            sent.push(put.map_err(|error| self.failure(&error))?);
        }
        let complete = async || s3.complete_multipart(path, id, sent.clone()).await;
        let completed = self.retrier.run(complete).await;
        completed.map(drop).map_err(|error| self.failure(&error))
    }
}
