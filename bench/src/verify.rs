//! Verifications of files in memory, as Gligoroski and others measured them: our hash, and then
//! OpenSSL's check of a signature over the digest.

use anyhow::{Result, ensure};
use hashlane_cpu::CpuBackend;
use hashlane_hashes::{Algorithm, Backend, Job, reference};
use openssl::{
    ec::{EcGroup, EcKey},
    nid::Nid,
    pkey::PKey,
    pkey_ctx::PkeyCtx,
    rsa::Rsa,
};

use crate::clock::cpu_seconds;

#[derive(Clone, Copy, clap::ValueEnum)]
enum SignatureScheme {
    Rsa1536,
    Ecdsa192,
}

#[derive(clap::Args)]
pub struct Args {
    scheme: SignatureScheme,
    algorithm: Algorithm,
    file_bytes: usize,
    /// The files in each call of the backend
    at_once: usize,
    seconds: f64,
}

pub fn rate(args: &Args) -> Result<f64> {
    let key = match args.scheme {
        SignatureScheme::Rsa1536 => PKey::from_rsa(Rsa::generate(1536)?)?,
        SignatureScheme::Ecdsa192 => {
            let curve = EcGroup::from_curve_name(Nid::X9_62_PRIME192V1)?;
            PKey::from_ec_key(EcKey::generate(&curve)?)?
        }
    };
    // Each file has memory of its own, or the lanes would share their reads.
    let files = vec![vec![0x5a; args.file_bytes]; args.at_once];
    let mut context = PkeyCtx::new(&key)?;
    let mut signature = Vec::new();
    context.sign_init()?;
    context.sign_to_vec(&reference::hash(args.algorithm, &files[0]), &mut signature)?;
    context.verify_init()?;

    let backend = CpuBackend::new("auto")?;
    // Reading the clock takes about a microsecond.
    let calls_between_clocks = (1 << 20) / (args.at_once * (args.file_bytes + (1 << 14))) + 1;
    let start = cpu_seconds();
    let mut verified = 0;
    while cpu_seconds() - start < args.seconds {
        for _ in 0..calls_between_clocks {
            let jobs = files.iter().map(|file| Job::whole(args.algorithm, file));
            let mut jobs: Vec<_> = jobs.collect();
            backend.run(&mut jobs);
            for job in &jobs {
                let digest = args.algorithm.digest_of(&job.state);
                ensure!(context.verify(&digest, &signature)?, "a digest is wrong");
            }
            verified += jobs.len();
        }
    }
    Ok(verified as f64 / (cpu_seconds() - start))
}
