//! Every algorithm. Names, `Describe`, metric labels, checksum tags and error messages come from here.

use crate::{
    families::{blake2b, blake3, crc, keccak, md5, sha1, sha2},
    row::{
        Length::{self, Chosen, Fixed},
        Lengths, Row,
        Start::{ByLength, Words},
        Strength::{Broken, Checksum},
    },
};

/// Under NIST's arc for hashes, 2.16.840.1.101.3.4.2.
macro_rules! nist {
    ($last:literal) => {
        &[0x60, 0x86, 0x48, 0x01, 0x65, 0x03, 0x04, 0x02, $last]
    };
}

const SHA2: &[&str] = &["sha", "sha-", "sha_", "sha2-", "sha2_", "sha-2-", ""];
const SHA3: &[&str] = &["sha3-", "sha3_", "sha-3-"];
const SHAKE: &[&str] = &["shake", "shake-", "shake_"];
const KECCAK: &[&str] = &["keccak", "keccak-", "keccak_"];
/// FIPS 180-4 §5.3.6.
const T: Lengths = Lengths {
    step: 1,
    max: 511,
    except: Some(384),
    own_rows: &["sha512/256", "sha512/224"],
};

const fn whole_bytes(max: u16, own_rows: &'static [&'static str]) -> Length {
    Chosen(Lengths {
        step: 8,
        max,
        except: None,
        own_rows,
    })
}

/// The rows of one family stand together.
#[cfg(not(feature = "candidates"))]
pub static REGISTRY: &[Row] = STANDARD;
/// The rows of one family stand together.
#[cfg(feature = "candidates")]
pub static REGISTRY: &[Row] = {
    use crate::candidates::{ROWS, joined};
    &joined::<{ STANDARD.len() + ROWS.len() }>(&[STANDARD, &ROWS])
};

#[rustfmt::skip]
const STANDARD: &[Row] = &[
    Row {
        start: Words(&sha2::SHA512_256_INITIAL),
        // Without a separator only shasum's two names count: "sha5122" is a slip, not SHA-512/2.
        prefixes: SHA2, endings: &["512256"], oid: nist!(6),
        known_answers: &[("abc", "53048e2681941ef99b2e29b76b4c7dabe4c2d0c634fc6d46e0e2f13107e7af23")],
        ..Row::new("sha512/256", sha2::SHA512, Fixed(256))
    },
    Row {
        start: Words(&sha2::SHA512_224_INITIAL),
        prefixes: SHA2, endings: &["512224"], oid: nist!(5),
        ..Row::new("sha512/224", sha2::SHA512, Fixed(224))
    },
    Row {
        start: Words(&sha2::SHA512_INITIAL),
        prefixes: SHA2, endings: &["512"], oid: nist!(3),
        // Its padding spills into a second block.
        known_answers: &[(
            "abcdefghbcdefghicdefghijdefghijkefghijklfghijklmghijklmn\
             hijklmnoijklmnopjklmnopqklmnopqrlmnopqrsmnopqrstnopqrstu",
            "8e959b75dae313da8cf4f72814fc143f8f7779c6eb9f7fa17299aeadb6889018\
             501d289e4900f7e4331b99dec4b5433ac7d329eeb6dd26545e96e55b874be909",
        )],
        ..Row::new("sha512", sha2::SHA512, Fixed(512))
    },
    Row {
        start: Words(&sha2::SHA384_INITIAL),
        prefixes: SHA2, endings: &["384"], oid: nist!(2),
        ..Row::new("sha384", sha2::SHA512, Fixed(384))
    },
    Row {
        start: ByLength(sha2::generated_initial_state),
        prefixes: SHA2, endings: &["512/T", "512-T", "512_T", "512tT"],
        ..Row::new("sha512/T", sha2::SHA512, Chosen(T))
    },
    // The drafts have one spelling each, so that nobody reaches them by accident.
    Row {
        start: ByLength(sha2::draft_initial_state), label: Some("sha512/T"),
        ..Row::new("sha512/T-draft", sha2::SHA512, Chosen(Lengths { own_rows: &[], ..T }))
    },
    Row {
        start: Words(&sha2::DRAFT_PRIMES_INITIAL), label: Some("sha512/T"),
        ..Row::new("sha512/256-draft-primes", sha2::SHA512, Fixed(256))
    },
    Row {
        start: Words(&sha2::SHA256_INITIAL),
        prefixes: SHA2, endings: &["256"], oid: nist!(1),
        known_answers: &[("abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad")],
        ..Row::new("sha256", sha2::SHA256, Fixed(256))
    },
    Row {
        start: Words(&sha2::SHA224_INITIAL),
        prefixes: SHA2, endings: &["224"], oid: nist!(4),
        known_answers: &[(
            "abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq",
            "75388b16512776cc5dba5da1fd890150b0c6455cb4f58b1952522525",
        )],
        ..Row::new("sha224", sha2::SHA256, Fixed(224))
    },
    Row {
        prefixes: SHA3, endings: &["224"], oid: nist!(7),
        known_answers: &[("abc", "e642824c3f8cf24ad09234ee7d3c766fc9a3a5168d0c94ad73b46fdf")],
        ..Row::new("sha3-224", keccak::SHA3_224, Fixed(224))
    },
    Row {
        prefixes: SHA3, endings: &["256"], oid: nist!(8),
        known_answers: &[("abc", "3a985da74fe225b2045c172d6bd390bd855f086e3e9d525b46bfe24511431532")],
        ..Row::new("sha3-256", keccak::SHA3_256, Fixed(256))
    },
    Row {
        prefixes: SHA3, endings: &["384"], oid: nist!(9),
        known_answers: &[(
            "abc",
            "ec01498288516fc926459f58e2c6ad8df9b473cb0fc08c2596da7cf0e49be4b2\
             98d88cea927ac7f539f1edf228376d25",
        )],
        ..Row::new("sha3-384", keccak::SHA3_384, Fixed(384))
    },
    Row {
        prefixes: SHA3, endings: &["512"], oid: nist!(10),
        known_answers: &[(
            "abc",
            "b751850b1a57168a5693cd924b6b096e08f621827444f70d884f5d0240d2712e\
             10e116e9192af3c91a7ec57647e3934057340b4cf408d5a56592f8274eec53f0",
        )],
        ..Row::new("sha3-512", keccak::SHA3_512, Fixed(512))
    },
    Row {
        prefixes: SHAKE, endings: &["128"], oid: nist!(11),
        known_answers: &[("abc", "5881092dd818bf5cf8a3ddb793fbcba74097d5c526a6d35f97b83351940f2cc8")],
        ..Row::new("shake128", keccak::SHAKE128, Fixed(256))
    },
    Row {
        prefixes: SHAKE, endings: &["128/BITS", "128-BITS"], label: Some("shake128"),
        ..Row::new("shake128/BITS", keccak::SHAKE128, whole_bytes(1024, &["shake128"]))
    },
    Row {
        prefixes: SHAKE, endings: &["256"], oid: nist!(12),
        known_answers: &[(
            "abc",
            "483366601360a8771c6863080cc4114d8db44530f8f1e1ee4f94ea37e78b5739\
             d5a15bef186a5386c75744c0527e1faa9f8726e462a12a4feb06bd8801e751e4",
        )],
        ..Row::new("shake256", keccak::SHAKE256, Fixed(512))
    },
    Row {
        prefixes: SHAKE, endings: &["256/BITS", "256-BITS"], label: Some("shake256"),
        ..Row::new("shake256/BITS", keccak::SHAKE256, whole_bytes(1024, &["shake256"]))
    },
    Row {
        prefixes: KECCAK, endings: &["256"],
        known_answers: &[("abc", "4e03657aea45a94fc7d47ba826c8d667c0d1e6e33a64a036ec44f58fa12d6c45")],
        ..Row::new("keccak-256", keccak::KECCAK_256, Fixed(256))
    },
    Row {
        prefixes: KECCAK, endings: &["512"],
        known_answers: &[(
            "abc",
            "18587dc2ea106b9a1563e32b3312421ca164c7f1f07bc922a9c83d77cea3a1e5\
             d0c69910739025372dc14ac9642629379540c17e2a65b19d77aa511a9d00bb96",
        )],
        ..Row::new("keccak-512", keccak::KECCAK_512, Fixed(512))
    },
    Row {
        start: Words(&sha1::INITIAL), strength: Broken, endings: &["sha-1", "sha_1"],
        known_answers: &[("abc", "a9993e364706816aba3e25717850c26c9cd0d89d")],
        ..Row::new("sha1", sha1::SHA1, Fixed(160))
    },
    Row {
        start: Words(&md5::INITIAL), strength: Broken,
        known_answers: &[("abc", "900150983cd24fb0d6963f7d28e17f72")],
        ..Row::new("md5", md5::MD5, Fixed(128))
    },
    Row {
        start: ByLength(blake2b::initial_state), tag: Some("BLAKE2b"),
        known_answers: &[(
            "abc",
            "ba80a53f981c4d0d6a2797b69f12f6e94c212f14685ac4b74b12bb6fdbffa2d1\
             7d87c5392aab792dc252d5de4533cc9518d38aa8dbf1925ab92386edd4009923",
        )],
        ..Row::new("blake2b", blake2b::BLAKE2B, Fixed(512))
    },
    Row {
        start: ByLength(blake2b::initial_state), tag: Some("BLAKE2b-#"), label: Some("blake2b"),
        endings: &["blake2b-BITS", "blake2b_BITS", "blake2bBITS"],
        ..Row::new("blake2b/BITS", blake2b::BLAKE2B, whole_bytes(512, &["blake2b"]))
    },
    Row {
        known_answers: &[("abc", "6437b3ac38465133ffb63b75273a8db548c558465d79db03fd359c6cd5bd9d85")],
        ..Row::new("blake3", blake3::BLAKE3, Fixed(256))
    },
    Row {
        strength: Checksum, endings: &["crc-32"], known_answers: &[("123456789", "cbf43926")],
        ..Row::new("crc32", crc::CRC32, Fixed(32))
    },
    Row {
        strength: Checksum, endings: &["crc-32c"], known_answers: &[("123456789", "e3069283")],
        ..Row::new("crc32c", crc::CRC32C, Fixed(32))
    },
    Row {
        strength: Checksum, endings: &["crc-64/nvme", "crc64-nvme", "crc-64nvme"],
        known_answers: &[("123456789", "ae8b14860a799888")],
        ..Row::new("crc64nvme", crc::CRC64NVME, Fixed(64))
    },
];
