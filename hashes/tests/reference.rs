//! The reference against published digests, and the conformance suite against broken backends.

use hashlane_hashes::{
    Backend, BackendInfo, Family, FamilySupport, Job, RunCost, conformance, reference,
};

#[test]
fn reference_gives_the_published_digests() {
    let counting: Vec<u8> = (0..=255).collect();
    #[rustfmt::skip]
    let cases: [(&str, &[u8], &str); 9] = [
        ("sha512/256", &[b'a'; 111], "0239e429f98d0ed61ee8e2a7c30afe98c1c3a80ce5dff62a107e9c538f7632ce"),
        ("sha512/256", &[b'a'; 112], "9216b5303edb66504570bee90e48ea5beaa5e9fe9f760bbd3e0460559fc005f6"),
        ("sha512/8", b"abc", "c5"),
        ("sha512/12", b"abc", "1ac0"),
        ("sha512/104", b"abc", "456045a75a5d7e0ea4af09dfce"),
        ("sha512/160", b"abc", "0a74fe1b43eecbea62182658da8a68b8acef25bf"),
        ("sha512/255", b"abc", "1ac8d311ed8bc4af193e7e95d98d2133c181f27e0b96594d68597d96f945423c"),
        ("sha512/256-draft-primes", &counting, "4ff7ecb3e7c23b559974eba17a3d1a620504f18be2e472eac5c5cbf75b3b7550"),
        ("sha512/256-draft", &counting, "50a201a0449a061743e22f5c48eff1253ef8380002ae56552b8c57b60cce2f2e"),
    ];
    for (name, message, expected) in cases {
        let digest = reference::hash(name.parse().unwrap(), message);
        assert_eq!(digest.to_string(), expected, "{name}");
    }
}

/// The reference, after `tamper` has had its way with each job.
struct Tampered {
    info: BackendInfo,
    tamper: fn(usize, &mut Job<'_>),
}

impl Backend for Tampered {
    fn info(&self) -> &BackendInfo {
        &self.info
    }

    fn run(&self, jobs: &mut [Job<'_>]) -> RunCost {
        for (index, job) in jobs.iter_mut().enumerate() {
            let mut seen = job.clone();
            (self.tamper)(index, &mut seen);
            job.state = reference::run(&seen);
        }
        RunCost::default()
    }
}

fn conforms(tamper: fn(usize, &mut Job<'_>)) -> bool {
    let info = BackendInfo {
        name: "tampered".into(),
        kernel: "reference".into(),
        families: Family::all()
            .map(|family| FamilySupport::new(family, "reference", 4))
            .collect(),
        runs_on_caller: true,
        simulated: false,
        projected_bytes_per_second: None,
        whole_messages: None,
    };
    let backend = Tampered { info, tamper };
    conformance::CHECKS
        .iter()
        .all(|(_, check)| check(&backend).is_ok())
}

#[test]
fn the_reference_conforms() {
    assert!(conforms(|_, _| {}));
}

#[test]
fn the_suite_catches_the_classic_mistakes() {
    assert!(!conforms(|_, job| job.bytes_before &= 0xffff_ffff));
    assert!(!conforms(|_, job| job.bytes_before &= (1 << 61) - 1));
    assert!(!conforms(|_, job| job.last |= job.data.is_empty()));
    assert!(!conforms(|lane, job| job.state[7] ^= u64::from(lane == 3)));
    assert!(!conforms(|_, job| job.last &= job.data.len() != 239));
}

#[test]
fn every_state_survives_its_encoding() {
    for algorithm in hashlane_hashes::Algorithm::examples() {
        let family = algorithm.family();
        let state = reference::run(&Job::whole(algorithm, b"abc"));
        let bytes = family.encode(&state);
        assert_eq!(family.decode(&bytes), Some(state), "{algorithm}");
        assert_eq!(family.decode(&bytes[1..]), None);
    }
}
