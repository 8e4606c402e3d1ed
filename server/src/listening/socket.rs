//! Where a server listens, and a connection's bytes, whether by TCP, a Unix socket or TLS.

use std::{
    fmt,
    io::{self, IoSlice},
    net::{self, SocketAddr},
    os::unix,
    path::PathBuf,
    pin::{Pin, pin},
    task::{Context, Poll, ready},
};

use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::{TcpStream, UnixStream},
    task::yield_now,
};

use crate::access::LocalUser;

/// After reading this much, a connection lets the others on its thread have a turn.
const TURN_BYTES: usize = 512 * 1024;

pub(crate) trait Io: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Io for T {}
pub(crate) type Socket = Box<dyn Io>;

/// A connection that belongs to no thread yet.
pub(crate) enum AcceptedSocket {
    Tcp(net::TcpStream),
    Unix(unix::net::UnixStream),
}

impl AcceptedSocket {
    pub fn peer_address(&self) -> String {
        match self {
            Self::Tcp(socket) => socket
                .peer_addr()
                .map_or("unknown".into(), |address| address.to_string()),
            Self::Unix(_) => "unix".into(),
        }
    }

    /// Hands it to the runtime of this thread, and gives the user at its other end too.
    pub fn adopt(self) -> io::Result<(Socket, LocalUser)> {
        Ok(match self {
            Self::Tcp(socket) => {
                let user = LocalUser::of_tcp(socket.peer_addr()?, socket.local_addr()?);
                let socket = TcpStream::from_std(socket)?;
                (Box::new(FairSocket::new(socket)), user)
            }
            Self::Unix(socket) => {
                let socket = UnixStream::from_std(socket)?;
                let uid = socket.peer_cred()?.uid();
                (Box::new(FairSocket::new(socket)), LocalUser::Unix { uid })
            }
        })
    }
}

/// A socket that yields its thread after each `TURN_BYTES`.
struct FairSocket<S> {
    socket: S,
    turn_bytes: usize,
}

impl<S> FairSocket<S> {
    fn new(socket: S) -> Self {
        Self {
            socket,
            turn_bytes: 0,
        }
    }
}

impl<S: Io> AsyncRead for FairSocket<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let turn_bytes = std::mem::take(&mut self.turn_bytes);
        if turn_bytes >= TURN_BYTES {
            ready!(pin!(yield_now()).poll(context));
        }
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.socket).poll_read(context, buffer))?;
        self.turn_bytes = turn_bytes + (buffer.filled().len() - before);
        Poll::Ready(Ok(()))
    }
}

impl<S: Io> AsyncWrite for FairSocket<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.socket).poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.socket).poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.socket.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(context)
    }
}

/// Where a server listens.
#[derive(Clone, Debug)]
pub enum Address {
    /// Port 0 picks a free one.
    Tcp(SocketAddr),
    /// The file's permissions follow the umask.
    Unix(PathBuf),
}

impl Address {
    pub(crate) fn is_local(&self) -> bool {
        match self {
            Self::Tcp(address) => address.ip().to_canonical().is_loopback(),
            Self::Unix(_) => true,
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp(address) => address.fmt(f),
            Self::Unix(path) => write!(f, "unix:{}", path.display()),
        }
    }
}
