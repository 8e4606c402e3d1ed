//! Objects of a source in this process. The command line's tests cover those of a server.
#![cfg(feature = "sources")]

use std::{fs, sync::Arc};

use hashlane_client::{
    Algorithm, BucketSettings, Client, ErrorKind, HashedObject, ObjectFailure, Objects, Options,
    Source,
};
use hashlane_cpu::CpuBackend;
use hashlane_engine::{Config, Engine};
use sha2::{Digest, Sha256};

const FILES: [(&str, usize); 3] = [("a.txt", 0), ("a/b", 200_000), ("b", 3)];

async fn hash(objects: Objects) -> Result<Vec<HashedObject>, ErrorKind> {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("a")).unwrap();
    for (name, size) in FILES {
        fs::write(folder.path().join(name), vec![7; size]).unwrap();
    }
    let engine = Engine::start(Config::new(vec![Arc::new(
        CpuBackend::new("auto").unwrap(),
    )]));
    let source = Source::open(folder.path(), &BucketSettings::default()).unwrap();
    let client = Client::in_process(engine.unwrap())
        .with_source("data", source)
        .unwrap();
    assert_eq!(client.sources().await.unwrap(), ["data"]);

    let pages = client.hash_objects(&Options::new(Algorithm::SHA256), objects);
    let mut pages = pages.map_err(|error| error.kind())?;
    let mut all = Vec::new();
    while let Some(page) = pages.next_page().await.unwrap() {
        all.extend(page.objects);
    }
    assert_eq!(pages.summary().object_count, all.len() as u64);
    Ok(all)
}

#[tokio::test]
async fn a_listing_goes_on_from_any_name() {
    for (done, after) in ["", "a.txt", "a/b", "b"].into_iter().enumerate() {
        let results = hash(Objects::under("data", "").after(after)).await.unwrap();
        let got = results
            .into_iter()
            .map(|object| (object.path, object.outcome.unwrap().digests[0].to_vec()));
        let expected = FILES[done..]
            .iter()
            .map(|&(name, size)| (name.into(), Sha256::digest(vec![7; size]).to_vec()));
        assert_eq!(Vec::from_iter(got), Vec::from_iter(expected));
    }
}

#[tokio::test]
async fn a_bad_name_fails_alone_and_no_names_mean_no_objects() {
    let results = hash(Objects::named("data", ["../b", "a", "c", "b"]))
        .await
        .unwrap();
    let failures: Vec<_> = results
        .into_iter()
        .map(|object| object.outcome.err().map(|error| error.kind))
        .collect();
    let kinds = [
        ObjectFailure::Denied,
        ObjectFailure::Folder,
        ObjectFailure::Missing,
    ];
    assert_eq!(failures, [&kinds.map(Some)[..], &[None]].concat());
    assert_eq!(hash(Objects::named("data", [""; 0])).await, Ok(Vec::new()));
    assert_eq!(
        hash(Objects::under("other", "")).await,
        Err(ErrorKind::NotFound)
    );
}
