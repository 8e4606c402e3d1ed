//! TCP and Unix sockets, behind one interface.

use std::{
    fs, io,
    net::SocketAddr,
    os::unix::{fs::FileTypeExt, net::UnixStream},
    path::Path,
    pin::pin,
    sync::Arc,
    time::Duration,
};

use tokio::{
    net::{TcpListener, TcpSocket, UnixListener},
    sync::{OwnedSemaphorePermit, Semaphore},
};

use super::socket::AcceptedSocket;
use crate::{Address, StartError};

/// The kernel lowers it to its own limit.
const BACKLOG: u32 = 4096;

pub(crate) struct Listener {
    kind: ListenerKind,
    /// With the port that it got.
    pub address: Address,
}

enum ListenerKind {
    Tcp(TcpListener),
    Unix(UnixListener),
}

impl Listener {
    pub fn bind(address: Address) -> Result<Self, StartError> {
        let bound = match &address {
            Address::Tcp(address) => bind_tcp(*address),
            Address::Unix(path) => bind_unix(path),
        };
        bound.map_err(|error| StartError::Listen(address, error))
    }

    /// Accepts connections until `stop` completes, and then gives the address up. `serve` keeps
    /// each one's permit for as long as it is open, and those beyond `limit` are closed at once.
    pub async fn serve(
        self,
        limit: usize,
        stop: impl Future<Output = ()>,
        serve: impl Fn(AcceptedSocket, OwnedSemaphorePermit),
    ) {
        let permits = Arc::new(Semaphore::new(limit));
        let mut stop = pin!(stop);
        loop {
            let accepted = tokio::select! {
                // Closing would reset the connections that wait to be accepted.
                biased;
                accepted = self.accept() => accepted,
                () = &mut stop => return,
            };
            match accepted {
                Ok(socket) => {
                    if let Ok(permit) = permits.clone().try_acquire_owned() {
                        serve(socket, permit);
                    }
                }
                Err(error) => {
                    // Usually the descriptors have run out, and an immediate retry would only spin.
                    tracing::warn!(%error, "cannot accept a connection");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
    }

    async fn accept(&self) -> io::Result<AcceptedSocket> {
        Ok(match &self.kind {
            ListenerKind::Unix(listener) => {
                AcceptedSocket::Unix(listener.accept().await?.0.into_std()?)
            }
            ListenerKind::Tcp(listener) => {
                let (socket, _) = listener.accept().await?;
                let _ = socket.set_nodelay(true);
                AcceptedSocket::Tcp(socket.into_std()?)
            }
        })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        if let Address::Unix(path) = &self.address {
            let _ = fs::remove_file(path);
        }
    }
}

fn bind_tcp(address: SocketAddr) -> io::Result<Listener> {
    let socket = match address {
        SocketAddr::V4(_) => TcpSocket::new_v4(),
        SocketAddr::V6(_) => TcpSocket::new_v6(),
    }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    let address = Address::Tcp(socket.local_addr()?);
    Ok(Listener {
        kind: ListenerKind::Tcp(socket.listen(BACKLOG)?),
        address,
    })
}

/// It replaces a socket that a killed server left behind, and no other file.
fn bind_unix(path: &Path) -> io::Result<Listener> {
    let is_socket = fs::symlink_metadata(path).is_ok_and(|file| file.file_type().is_socket());
    let is_dead = |error: io::Error| error.kind() == io::ErrorKind::ConnectionRefused;
    if is_socket && UnixStream::connect(path).is_err_and(is_dead) {
        fs::remove_file(path)?;
    }
    Ok(Listener {
        kind: ListenerKind::Unix(UnixListener::bind(path)?),
        address: Address::Unix(path.into()),
    })
}
