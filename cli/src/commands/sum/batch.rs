//! Hashes small files together. One call fills the lanes, and costs one wake-up for them all.

use std::cmp::Reverse;

use bytes::Bytes;
use hashlane_client::{Algorithm, Client, Digest, Error, ErrorKind, Options};

/// The digests of each file, in the order of its algorithms.
pub async fn digests(
    client: &Client,
    backend: &str,
    files: &[(&[Algorithm], &Bytes)],
) -> Result<Vec<Vec<Digest>>, Error> {
    let mut wanted: Vec<_> = (files.iter().enumerate())
        .flat_map(|(file, (algorithms, _))| algorithms.iter().map(move |&it| (it, file)))
        .collect();
    // Neighbours share the lanes, and those of like size leave none idle at the end.
    wanted.sort_by_key(|&(_, file)| Reverse(files[file].1.len()));

    let mut found = vec![Vec::new(); files.len()];
    while let Some(&(algorithm, _)) = wanted.first() {
        let chosen: Vec<_> = (wanted.extract_if(.., |(other, _)| *other == algorithm)).collect();
        let items: Vec<_> = (chosen.iter().map(|&(_, file)| files[file].1.clone())).collect();
        let digests = hash_all(client, &Options::new(algorithm).on(backend), &items).await?;
        for ((_, file), digest) in chosen.into_iter().zip(digests) {
            found[file].push((algorithm, digest));
        }
    }
    let in_order = found.into_iter().zip(files).map(|(mut own, (order, _))| {
        own.sort_by_key(|(algorithm, _)| order.iter().position(|other| other == algorithm));
        own.into_iter().map(|(_, digest)| digest).collect()
    });
    Ok(in_order.collect())
}

/// A server may allow fewer items in a batch, so a refused one is sent again in halves.
async fn hash_all(
    client: &Client,
    options: &Options,
    items: &[Bytes],
) -> Result<Vec<Digest>, Error> {
    let (mut digests, mut most) = (Vec::with_capacity(items.len()), items.len());
    let mut rest = items;
    while !rest.is_empty() {
        let (part, later) = rest.split_at(most.min(rest.len()));
        match client.hash_batch(options, part.to_vec()).await {
            Ok(hashed) => {
                digests.extend(hashed.digests);
                rest = later;
            }
            Err(error) if error.kind() == ErrorKind::Exhausted && part.len() > 1 => {
                most = part.len() / 2;
            }
            Err(error) => return Err(error),
        }
    }
    Ok(digests)
}
