//! The public calls, in process and through a server with low limits. It must go on compiling as it
//! is, since programs are written against them.

use std::{future::pending, sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::FutureExt;
use hashlane_client::{
    Algorithm, Checkpoint, Chunker, Client, Connection, Error, ErrorKind, Options, Prehasher,
    SignerOptions,
};
use hashlane_cpu::CpuBackend;
use hashlane_engine::{Config, Engine};
use hashlane_server::{AccessFiles, Address, Limits, Server, Settings};
use sha2::{Digest, Sha512, Sha512_256};
use tempfile::TempDir;

const MIB: usize = 1 << 20;

fn config() -> Config {
    Config::new(vec![Arc::new(CpuBackend::new("auto").unwrap())])
}

async fn clients(folder: &TempDir) -> [Client; 2] {
    let listen = Address::Unix(folder.path().join("socket"));
    let address = listen.to_string();
    let settings = Settings {
        listen,
        metrics_listen: None,
        limits: Limits {
            max_message_bytes: MIB / 4,
            max_batch_items: 3,
            max_streams: 100,
            max_connections: 10,
            max_buffered_bytes: 1024 * MIB,
            first_message_timeout: Duration::from_secs(60),
            idle_timeout: Duration::from_secs(60),
        },
        access: AccessFiles::default(),
        allow_unauthenticated: false,
        sources: Default::default(),
        allowed_hosts: Vec::new(),
        grace_period: Duration::ZERO,
    };
    let server = Server::bind(settings, config()).unwrap();
    tokio::task::spawn_local(server.run(async || pending().await));
    let mut connection = Connection::default();
    connection.retries = 0;
    connection.token = Some("unused".into());
    connection.tls_ca = None;
    connection.tls_client_cert_and_key = None;
    [
        Client::in_process(Engine::start(config()).unwrap()),
        Client::connect_with(&address, &connection).await.unwrap(),
    ]
}

fn with_each_client(test: impl AsyncFn(Client, Options)) {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let folder = TempDir::new().unwrap();
    tokio::task::LocalSet::new().block_on(&runtime, async {
        for client in clients(&folder).await {
            test(client, Options::new(Algorithm::SHA512_256).on("cpu")).await;
        }
    });
}

fn data(len: usize) -> Bytes {
    (0..len).map(|at| (at % 251) as u8).collect()
}

#[test]
fn a_batch_may_have_any_number_of_items_of_any_size() {
    with_each_client(async |client, options| {
        for sizes in [
            &[][..],
            &[0, 1, 2, 3, MIB / 4, 5, MIB, MIB / 8, MIB / 8, 1, MIB],
        ] {
            let items: Vec<_> = sizes.iter().copied().map(data).collect();
            let batch = client.hash_batch(&options, items.clone()).await.unwrap();
            let digests: Vec<_> = batch.digests.iter().map(|digest| digest.to_vec()).collect();
            let expected: Vec<_> = items
                .iter()
                .map(|item| Sha512_256::digest(item).to_vec())
                .collect();
            assert_eq!(digests, expected);
            assert_eq!(batch.receipt.size_bytes, sizes.iter().sum::<usize>() as u64);
            assert_eq!(batch.receipt.backends_used, ["cpu"]);
        }
    });
}

#[test]
fn a_write_that_is_dropped_still_counts() {
    with_each_client(async |client, options| {
        let message = data(20 * MIB);
        let mut upload = client.upload(&options).unwrap();
        for part in message.chunks(10 * MIB) {
            upload.write(message.slice_ref(part)).now_or_never();
        }
        assert_eq!(
            *upload.finish().await.unwrap().digest,
            Sha512_256::digest(&message)[..]
        );
    });
}

#[test]
fn an_upload_resumes_from_stored_bytes() {
    with_each_client(async |client, options| {
        let mut upload = client.upload(&options).unwrap();
        upload.write("ab").await.unwrap();
        let stored = upload.suspend().await.unwrap().to_bytes();
        let mut rest = client
            .resume(&options, &Checkpoint::from_bytes(&stored).unwrap())
            .unwrap();
        rest.write("c").await.unwrap();
        let hashed = rest.finish().await.unwrap();
        assert_eq!(*hashed.digest, Sha512_256::digest("abc")[..]);
        assert_eq!(
            (hashed.receipt.algorithm, hashed.receipt.size_bytes),
            (options.algorithm, 3)
        );
    });
}

#[test]
fn chunks_cover_the_stream() {
    with_each_client(async |client, options| {
        let message = data(2500);
        let chunker = Chunker::new("fixed", 0, 1000, 0).unwrap();
        let mut upload = client.chunks(&options, chunker, true).unwrap();
        let mut chunks = upload.write(message.clone()).await.unwrap();
        let (rest, summary) = upload.finish().await.unwrap();
        chunks.extend(rest);
        assert_eq!((chunks.len(), summary.chunk_count), (3, 3));
        for chunk in chunks {
            let part = &message[chunk.offset as usize..][..chunk.size_bytes as usize];
            assert_eq!(*chunk.digest, Sha512_256::digest(part)[..]);
        }
        assert_eq!(*summary.digest.unwrap(), Sha512_256::digest(&message)[..]);
    });
}

#[test]
fn a_digest_becomes_a_signers_input() {
    with_each_client(async |client, _| {
        let mut signer = SignerOptions::default();
        signer.curve = "P-256".into();
        let prehasher = Prehasher::new("ecdsa", Algorithm::SHA512, signer).unwrap();
        let hashed = client
            .hash(&Options::new(prehasher.algorithm()), "abc")
            .await;
        let prehash = prehasher.encode(&hashed.unwrap()).unwrap();
        assert_eq!(prehash.signer_input, Sha512::digest("abc")[..32]);

        let other = client.hash(&Options::default(), "abc").await.unwrap();
        let of_equal_size = Prehasher::new("ecdsa", Algorithm::SHA256, SignerOptions::default());
        let refusal = Error::from(of_equal_size.unwrap().encode(&other).unwrap_err());
        assert_eq!(refusal.kind(), ErrorKind::InvalidArgument);
    });
}

#[test]
fn a_curve_chooses_its_usual_hash() {
    with_each_client(async |client, _| {
        let mut signer = SignerOptions::default();
        signer.curve = "P-256".into();
        let algorithm = Prehasher::algorithm_for("ecdsa", &signer);
        let prehasher = Prehasher::new("ecdsa", algorithm, signer).unwrap();
        let prehash = client.prehash(&prehasher, "abc").await.unwrap();
        assert_eq!(prehash.signer_input, sha2::Sha256::digest("abc")[..]);
    });
}

#[test]
fn an_unknown_backend_is_refused_with_the_known_ones() {
    with_each_client(async |client, options| {
        let error = client.hash(&options.on("gpu"), "").await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        assert!(
            error
                .to_string()
                .contains(&client.backends().await.unwrap()[0].name)
        );
    });
}

#[test]
fn each_call_is_offered_under_the_services_name() {
    with_each_client(async |client, options| {
        let mut upload = client.hash_stream(&options).unwrap();
        upload.write("abc").await.unwrap();
        let hashed = upload.finish().await.unwrap();
        assert_eq!(*hashed.digest, Sha512_256::digest("abc")[..]);

        let mut upload = client.chunk(&options, Chunker::default(), true).unwrap();
        upload.write("abc").await.unwrap();
        let (_, summary) = upload.finish().await.unwrap();
        assert_eq!(*summary.digest.unwrap(), Sha512_256::digest("abc")[..]);

        let prehasher = Prehasher::new("ecdsa", Algorithm::SHA512, SignerOptions::default());
        let prehash = client.prehash(&prehasher.unwrap(), "abc").await.unwrap();
        assert_eq!(prehash.signer_input, Sha512::digest("abc")[..]);

        let description = client.describe().await.unwrap();
        assert_eq!(description.backends[0].name, "cpu");
        assert!(description.sources.is_empty());
    });
}
