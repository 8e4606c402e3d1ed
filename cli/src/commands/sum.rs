//! `hashlane sum`.

use std::{
    io::{self, Write},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use anyhow::Result;
use hashlane_client::{Algorithm, Digest, Hashed, Options};

use crate::{
    input::{FileResult, Input, hash_input},
    ordered, output,
    setup::{ClientArgs, Session},
};

#[derive(clap::Args)]
pub struct Args {
    /// The files; - is standard input
    #[arg(default_value = "-", value_name = "FILE")]
    files: Vec<PathBuf>,

    /// sha512/256, sha512/T, sha512, sha384, sha256 or sha224
    #[arg(short, long, default_value = "sha512/256")]
    algorithm: Algorithm,

    /// auto, or a name from `hashlane backends`
    #[arg(long, default_value = "auto")]
    backend: String,

    #[command(flatten)]
    client: ClientArgs,
}

/// Below the usual limit of 1,024 open files.
const MAX_READERS: usize = 256;

/// How far a reader got with a file, ahead of its turn.
enum Early {
    Done(FileResult<Hashed>),
    /// A pipe may have several names, and its bytes belong to the first.
    Waiting(Input),
}

pub fn run(args: Args) -> Result<ExitCode> {
    let session = Arc::new(args.client.start()?);
    let options = Options::new(args.algorithm).on(args.backend);
    let readers = readers(&session)?;
    let hash = Arc::new(move |input| hash_input(&session, &options, input));

    let hash_early = hash.clone();
    let results = ordered::map(args.files.into_iter(), readers, move |path| {
        let early = match Input::open(&path) {
            Ok(input) if input.is_shared() => Early::Waiting(input),
            Ok(input) => Early::Done(hash_early(input)),
            Err(error) => Early::Done(Ok(Err(error))),
        };
        (early, path)
    });
    let mut all_read = true;
    for (early, path) in results {
        let result = match early {
            Early::Done(result) => result,
            Early::Waiting(input) => hash(input),
        };
        match result? {
            Ok(hashed) => io::stdout().write_all(&line(&hashed.digest, &path))?,
            Err(error) => {
                output::remark(output::about_file(&path, &error));
                all_read = false;
            }
        }
    }
    Ok(output::exit_code(all_read))
}

/// Two files for each lane: while one is being read, the other has data waiting.
fn readers(session: &Session) -> Result<usize> {
    let backends = session.runtime.block_on(session.client.backends())?;
    let lanes = backends
        .iter()
        .map(|backend| backend.lanes * backend.workers);
    Ok((2 * lanes.max().unwrap_or(1)).clamp(1, MAX_READERS))
}

/// As GNU's tools print it: a leading backslash says that the name has escapes.
fn line(digest: &Digest, path: &Path) -> Vec<u8> {
    let name = path.as_os_str().as_bytes();
    let escaped: Vec<u8> = (name.iter())
        .flat_map(|byte| match byte {
            b'\\' => br"\\",
            b'\n' => br"\n",
            b'\r' => br"\r",
            _ => std::slice::from_ref(byte),
        })
        .copied()
        .collect();
    let mark = if escaped == name { "" } else { "\\" };
    [format!("{mark}{digest}  ").as_bytes(), &escaped, b"\n"].concat()
}
