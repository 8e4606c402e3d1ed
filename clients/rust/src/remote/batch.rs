//! Splits any number of items into batches within the server's limits.

use std::mem;

use bytes::Bytes;
use hashlane_proto::{
    DIGEST_HEADER_BYTES,
    v1::{HashBatchRequest, Limits},
};
use hashlane_types::{ExtraDigests, Hashed, HashedBatch, Request};

use super::{convert, extras, server::Remote};
use crate::{Algorithm, Error, ErrorKind, error::older_release};

impl Remote {
    pub async fn hash_batch(
        &self,
        request: &Request,
        items: Vec<Bytes>,
    ) -> Result<HashedBatch, Error> {
        let limits = *self.limits.lock();
        let limits = match limits {
            Some(limits) => limits,
            None => self.current_limits().await?,
        };
        match self.hash_within(limits, request, &items).await {
            // The server may have been replaced by one with lower limits.
            Err(error) if error.kind() == ErrorKind::LimitExceeded && !error.is_transient() => {
                self.hash_within(self.current_limits().await?, request, &items)
                    .await
            }
            hashed => hashed,
        }
    }

    async fn current_limits(&self) -> Result<Limits, Error> {
        self.describe()
            .await?
            .limits
            .ok_or_else(|| convert::bad_reply("no limits"))
    }

    /// It makes at least one call, so that an empty batch has a receipt too.
    async fn hash_within(
        &self,
        limits: Limits,
        request: &Request,
        mut items: &[Bytes],
    ) -> Result<HashedBatch, Error> {
        request.start()?;
        let mut all: Option<HashedBatch> = None;
        loop {
            let part = match (fitting(items, request, limits), items.first()) {
                (0, Some(large)) => {
                    let Hashed { digest, receipt } = self.hash(request, large.clone()).await?;
                    HashedBatch {
                        digests: vec![digest],
                        receipt,
                    }
                }
                (count, _) => self.hash_part(request, &items[..count]).await?,
            };
            items = &items[part.digests.len()..];
            let so_far = match all.take() {
                Some(earlier) => join(earlier, part),
                None => part,
            };
            if items.is_empty() {
                return Ok(so_far);
            }
            all = Some(so_far);
        }
    }

    async fn hash_part(&self, request: &Request, items: &[Bytes]) -> Result<HashedBatch, Error> {
        let mut fields = HashBatchRequest {
            algorithm: request.algorithms[0].to_string(),
            backend: request.backend.clone(),
            extra_algorithms: extras::to_strings(&request.algorithms[1..]),
            ..Default::default()
        };
        fields.set_items(items);
        let attempt = || async { self.stub.clone().hash_batch(fields.clone()).await };
        let reply = self.attempts().run(attempt).await?;
        let names = reply.extra_digests.iter().map(|extra| &extra.algorithm);
        extras::check_answered(&request.algorithms[1..], names, (0, 0))?;
        if fields.is_packed() && reply.packed_digests.is_empty() {
            return Err(older_release("ignored packed_items"));
        }
        let convert_all = |algorithm: Algorithm, listed: &[Bytes], packed: &[u8]| {
            let size = algorithm.digest_bytes();
            if listed.len() * size + packed.len() != items.len() * size {
                return Err(convert::bad_reply("the wrong number of digests"));
            }
            let mut digests = Vec::with_capacity(items.len());
            for digest in listed
                .iter()
                .map(|digest| &digest[..])
                .chain(packed.chunks(size))
            {
                digests.push(convert::digest(digest)?);
            }
            Ok(digests)
        };
        let digests = convert_all(request.algorithms[0], &reply.digests, &reply.packed_digests)?;
        let mut receipt = convert::receipt!(reply);
        for (&algorithm, extra) in request.algorithms[1..].iter().zip(&reply.extra_digests) {
            let digests = convert_all(algorithm, &extra.digests, &extra.packed_digests)?;
            receipt
                .extra_digests
                .push(ExtraDigests { algorithm, digests });
        }
        Ok(HashedBatch { digests, receipt })
    }
}

fn join(mut earlier: HashedBatch, mut later: HashedBatch) -> HashedBatch {
    earlier.digests.append(&mut later.digests);
    let extras = earlier.receipt.extra_digests.iter_mut();
    for (all, part) in extras.zip(&mut later.receipt.extra_digests) {
        all.digests.append(&mut part.digests);
        mem::swap(all, part);
    }
    later.digests = earlier.digests;
    later.receipt.size_bytes += earlier.receipt.size_bytes;
    later.receipt.include(earlier.receipt);
    later
}

/// How many of the first items one request can hold.
fn fitting(items: &[Bytes], request: &Request, limits: Limits) -> usize {
    let each_digest = request
        .algorithms
        .iter()
        .map(|algorithm| algorithm.digest_bytes() + DIGEST_HEADER_BYTES);
    let most = limits.max_batch_digest_bytes as usize / each_digest.sum::<usize>();
    let mut bytes = 0;
    let fits = |item: &&Bytes| {
        bytes += item.len() as u64;
        bytes <= limits.max_message_bytes
    };
    items
        .iter()
        .take(most.min(limits.max_batch_items as usize))
        .take_while(fits)
        .count()
}
