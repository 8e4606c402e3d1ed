//! Extra algorithms, expected digests and affixes, in process and through a server that splits batches.

use std::{future::pending, sync::Arc, time::Duration};

use bytes::Bytes;
use hashlane_client::{
    Affixes, Algorithm, Chunker, Client, ErrorKind, ExpectedDigest, Options, Prehasher,
    SignerOptions,
};
use hashlane_cpu::CpuBackend;
use hashlane_engine::{Config, Engine};
use hashlane_server::{AccessFiles, Address, Limits, Server, Settings};
use sha2::{Digest, Sha256, Sha384, Sha512};

const MIB: usize = 1 << 20;
const SHA256: Algorithm = Algorithm::named("sha256");
const SHA384: Algorithm = Algorithm::named("sha384");
const SHA512: Algorithm = Algorithm::named("sha512");

async fn with_each_client(test: impl AsyncFn(Client, Options)) {
    let config = || Config::new(vec![Arc::new(CpuBackend::new("auto").unwrap())]);
    let folder = tempfile::tempdir().unwrap();
    let never = Duration::from_secs(600);
    let listen = Address::Unix(folder.path().join("socket"));
    let address = listen.to_string();
    let limits = Limits {
        max_batch_items: 2,
        max_message_bytes: MIB,
        max_buffered_bytes: 256 * MIB,
        max_connections: 4,
        max_streams: 16,
        idle_timeout: never,
        first_message_timeout: never,
    };
    let settings = Settings {
        limits,
        listen,
        access: AccessFiles::default(),
        grace_period: Duration::ZERO,
        metrics_listen: None,
        allow_unauthenticated: false,
        sources: Default::default(),
        allowed_hosts: Vec::new(),
    };
    let server = Server::bind(settings, config()).unwrap();
    let options = Options::new(SHA512).with_extra([SHA256]);
    let tests = async {
        let local = Client::in_process(Engine::start(config()).unwrap());
        test(local, options.clone()).await;
        test(Client::connect(&address).await.unwrap(), options).await;
    };
    tokio::select! {
        _ = server.run(async || pending().await) => panic!("the server stopped"),
        () = tests => {}
    }
}

fn data(len: usize) -> Bytes {
    (0..len).map(|at| (at % 253) as u8).collect()
}

fn sha384_of(data: &[u8]) -> ExpectedDigest {
    ExpectedDigest::new(SHA384, &Sha384::digest(data)).unwrap()
}

#[tokio::test]
async fn a_message_of_any_length_gets_each_digest() {
    with_each_client(async |client, options| {
        for data in [0, 129, 3 * MIB + 1].map(data) {
            let options = options.clone().expecting(sha384_of(&data));
            let hashed = client.hash(&options, data.clone()).await.unwrap();
            let by = |algorithm| hashed.digest_by(algorithm).unwrap().to_vec();
            assert_eq!(by(SHA512), Sha512::digest(&data)[..]);
            assert_eq!(by(SHA256), Sha256::digest(&data)[..]);
            assert_eq!(by(SHA384), Sha384::digest(&data)[..]);
        }
    })
    .await;
}

#[tokio::test]
async fn a_batch_that_is_split_keeps_its_extra_digests_in_order() {
    with_each_client(async |client, options| {
        let items = [0, 1, 2, 2 * MIB, 4, 5, 6].map(data);
        let hashed = client.hash_batch(&options, items.to_vec()).await.unwrap();
        let [extra] = &hashed.receipt.extra_digests[..] else {
            panic!("one extra algorithm was asked for");
        };
        let got: Vec<_> = extra.digests.iter().map(|digest| digest.to_vec()).collect();
        assert_eq!(got, items.map(|item| Sha256::digest(item).to_vec()));
    })
    .await;
}

#[tokio::test]
async fn expectations_are_compared_only_at_the_finish() {
    with_each_client(async |client, options| {
        let options = options.expecting(sha384_of(b"abc"));
        let mut upload = client.upload(&options).unwrap();
        upload.write("ab").await.unwrap();
        let checkpoint = upload.suspend().await.unwrap();
        for (rest, failure) in [("c", None), ("d", Some(ErrorKind::DataLoss))] {
            let mut upload = client.resume(&options, &checkpoint).unwrap();
            upload.write(rest).await.unwrap();
            assert_eq!(
                upload.finish().await.err().map(|error| error.kind()),
                failure
            );
        }
        let more = options.with_extra([Algorithm::named("md5")]);
        let refusal = client.resume(&more, &checkpoint).err().unwrap();
        assert_eq!(refusal.kind(), ErrorKind::InvalidArgument);
    })
    .await;
}

#[tokio::test]
async fn calls_that_cannot_answer_an_option_refuse_it() {
    with_each_client(async |client, options| {
        let chunks = client.chunks(&options, Chunker::default(), true);
        assert_eq!(chunks.err().unwrap().kind(), ErrorKind::InvalidArgument);
        let options = options.expecting(sha384_of(b""));
        let batch = client.hash_batch(&options, vec![Bytes::new()]).await;
        assert_eq!(batch.unwrap_err().kind(), ErrorKind::InvalidArgument);
    })
    .await;
}

#[tokio::test]
async fn affixes_are_hashed_and_not_counted() {
    with_each_client(async |client, plain| {
        let between = |prefix| plain.clone().between(Affixes::new(prefix, b">").unwrap());
        let options = between(b"<");
        let expected = Sha512::digest("<abc>");
        let hashed = client.hash(&options, "abc").await.unwrap();
        assert_eq!(
            (&*hashed.digest, hashed.receipt.size_bytes),
            (&*expected, 3)
        );
        let batch = client
            .hash_batch(&options, vec!["abc".into(); 3])
            .await
            .unwrap();
        assert_eq!(
            (&*batch.digests[2], batch.receipt.size_bytes),
            (&*expected, 9)
        );

        let from = client.upload(&options).unwrap().suspend().await.unwrap();
        assert_eq!(from.size_bytes(), 0);
        for other in [&plain, &between(b"[")] {
            assert_eq!(
                client.resume(other, &from).err().unwrap().kind(),
                ErrorKind::InvalidArgument
            );
        }
        let mut upload = client.resume(&options, &from).unwrap();
        upload.write("abc").await.unwrap();
        assert_eq!(*upload.finish().await.unwrap().digest, *expected);
    })
    .await;
}

#[tokio::test]
async fn a_prehasher_refuses_a_digest_without_its_prefix() {
    with_each_client(async |client, _| {
        let mut signer = SignerOptions::default();
        signer.public_key = data(1312).into();
        let prehasher =
            Prehasher::new("ml-dsa", Prehasher::default_algorithm("ml-dsa", ""), signer).unwrap();
        let encode = async |options| prehasher.encode(&client.hash(&options, "abc").await.unwrap());
        assert!(encode(Options::new(prehasher.algorithm())).await.is_err());
        assert!(encode(Options::for_signer(&prehasher)).await.is_ok());
    })
    .await;
}
