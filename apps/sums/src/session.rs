//! Hashes one input, from a thread that may block.

use std::{cell::Cell, io, slice};

use hashlane_client::{BackendStatus, Client, ErrorKind, Hashed, Options};
use tokio::runtime::Runtime;

use crate::input::Input;

/// A client, and the runtime that drives it.
pub struct Session {
    /// Of a server, or of an engine in this process.
    pub client: Client,
    /// It must have threads of its own.
    pub runtime: Runtime,
}

/// The inner error concerns only this file, which is unreadable or too large for the backend. The
/// outer one is the service's, and would come again for the next file.
pub type FileResult<T> = Result<io::Result<T>, hashlane_client::Error>;

impl Session {
    /// Blocks the calling thread, so many files take many threads. `advance` gets each piece's size.
    pub fn hash_input(
        &self,
        options: &Options,
        input: Input,
        advance: impl Fn(usize),
    ) -> FileResult<Hashed> {
        let hashed = self.hash_each_way(slice::from_ref(options), input, advance)?;
        Ok(hashed.map(|mut hashed| hashed.remove(0)))
    }

    /// Reads the input once, and gives a result for each of `ways`, which all name one backend.
    pub(crate) fn hash_each_way(
        &self,
        ways: &[Options],
        input: Input,
        advance: impl Fn(usize),
    ) -> FileResult<Vec<Hashed>> {
        let read_bytes = Cell::new(0_usize);
        let hashed = self.send(ways, input, |size| {
            read_bytes.set(read_bytes.get().saturating_add(size));
            advance(size);
        });
        match hashed {
            Err(error)
                if error.kind() == ErrorKind::Unsupported
                    && read_bytes.get() > BackendStatus::MAX_WHOLE_MESSAGE_BYTES
                    && self.takes_only_whole_messages(&ways[0].backend) =>
            {
                Ok(Err(io::Error::new(io::ErrorKind::FileTooLarge, error)))
            }
            hashed => hashed,
        }
    }

    fn takes_only_whole_messages(&self, backend: &str) -> bool {
        let backends = self.runtime.block_on(self.client.backends());
        (backends.iter().flatten())
            .any(|it| it.whole_messages_only && it.name.eq_ignore_ascii_case(backend))
    }

    fn send(
        &self,
        ways: &[Options],
        mut input: Input,
        advance: impl Fn(usize),
    ) -> FileResult<Vec<Hashed>> {
        macro_rules! next_piece {
            () => {
                match input.read() {
                    Ok(piece) => {
                        advance(piece.len());
                        piece
                    }
                    Err(error) => return Ok(Err(error)),
                }
            };
        }
        let mut piece = next_piece!();
        let (client, mut hashed) = (&self.client, Vec::new());
        self.runtime.block_on(async {
            if input.has_ended() {
                for options in ways {
                    hashed.push(client.hash(options, piece.clone()).await?);
                }
                return Ok(Ok(hashed));
            }
            let uploads = ways.iter().map(|options| client.upload(options));
            let mut uploads = uploads.collect::<Result<Vec<_>, _>>()?;
            while !piece.is_empty() {
                for upload in &mut uploads {
                    upload.write(piece.clone()).await?;
                }
                // Freed first, so that the next piece can take its memory.
                drop(piece);
                piece = next_piece!();
            }
            for upload in uploads {
                hashed.push(upload.finish().await?);
            }
            Ok(Ok(hashed))
        })
    }
}
