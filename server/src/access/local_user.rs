//! Asks the kernel which user of this machine is at the other end of a connection.

use std::{
    fs, io,
    net::SocketAddr,
    sync::{LazyLock, OnceLock},
};

use netlink_packet_core::{NLM_F_REQUEST, NetlinkHeader, NetlinkMessage, NetlinkPayload};
use netlink_packet_sock_diag::{
    SockDiagMessage,
    constants::{AF_INET, AF_INET6, IPPROTO_TCP, TCP_LISTEN},
    inet::{ExtensionFlags, InetRequest, InetResponseHeader, SocketId, StateFlags},
};
use netlink_sys::{Socket, protocols::NETLINK_SOCK_DIAG};
use rustix::{io::Errno, process::geteuid};

/// Asks for the socket that has the addresses, whichever it is.
const ANY_COOKIE: [u8; 8] = [0xff; 8];
const MAX_REPLY_BYTES: usize = 4096;
const DEFAULT_OVERFLOW_UID: u32 = 65534;

/// The user at the other end of one connection.
pub(crate) enum LocalUser {
    /// The kernel is asked only when a call needs the answer.
    Tcp {
        client: SocketAddr,
        server: SocketAddr,
        uid: OnceLock<u32>,
    },
    /// From the peer credentials of a Unix socket.
    Unix { uid: u32 },
}

/// Why a client does not count as the server's own user.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Stranger {
    #[error("the caller is another user")]
    OtherUser,
    #[error("the caller's user is unknown, because no process of this machine holds its socket")]
    NoOwner,
    #[error("the caller's user is unknown, because the server's user namespace may not map it")]
    Unmapped,
    #[error("the caller's user is unknown, because the kernel's sock_diag failed: {0}")]
    NoAnswer(#[from] io::Error),
}

impl LocalUser {
    pub fn of_tcp(client: SocketAddr, server: SocketAddr) -> Self {
        Self::Tcp {
            client,
            server,
            uid: OnceLock::new(),
        }
    }

    /// Succeeds only for the user that the server runs as.
    pub fn check_is_own(&self) -> Result<(), Stranger> {
        let uid = self.uid()?;
        if uid != geteuid().as_raw() {
            Err(Stranger::OtherUser)
        } else if Some(uid) == *UID_OF_UNMAPPED_USERS {
            Err(Stranger::Unmapped)
        } else {
            Ok(())
        }
    }

    /// A failure is not kept, since it may pass, as a lack of descriptors does.
    fn uid(&self) -> Result<u32, Stranger> {
        match self {
            Self::Unix { uid } => Ok(*uid),
            Self::Tcp {
                client,
                server,
                uid,
            } => match uid.get() {
                Some(known) => Ok(*known),
                None => owner(*client, *server).map(|found| *uid.get_or_init(|| found)),
            },
        }
    }
}

/// A user namespace shows all the users that it does not map as one. `None` if it maps them all.
static UID_OF_UNMAPPED_USERS: LazyLock<Option<u32>> = LazyLock::new(|| {
    let read = |path| fs::read_to_string(path).unwrap_or_default();
    let map = read("/proc/self/uid_map");
    if map.split_whitespace().eq(["0", "0", "4294967295"]) {
        return None;
    }
    let overflow_uid = read("/proc/sys/kernel/overflowuid").trim().parse();
    Some(overflow_uid.unwrap_or(DEFAULT_OVERFLOW_UID))
});

/// The user that made the client's socket.
fn owner(client: SocketAddr, server: SocketAddr) -> Result<u32, Stranger> {
    let socket = find_socket(client, server)?.ok_or(Stranger::NoOwner)?;
    // A socket that was closed has no inode, and its uid may read as root's. Where no connection
    // has the addresses, the kernel answers with any socket that listens on the client's port.
    if socket.inode == 0 || socket.state == TCP_LISTEN {
        return Err(Stranger::NoOwner);
    }
    Ok(socket.uid)
}

/// It never waits, because the kernel has answered by the time that `send` returns.
fn find_socket(client: SocketAddr, server: SocketAddr) -> io::Result<Option<InetResponseHeader>> {
    let kernel = Socket::new(NETLINK_SOCK_DIAG)?;
    kernel.set_non_blocking(true)?;
    // Once it is connected to the kernel, no process can send it an answer.
    kernel.connect(&netlink_sys::SocketAddr::new(0, 0))?;
    kernel.send(&request(client, server), 0)?;
    let mut reply = Vec::with_capacity(MAX_REPLY_BYTES);
    kernel.recv(&mut reply, 0)?;
    let reply = NetlinkMessage::deserialize(&reply).map_err(io::Error::other)?;
    match reply.payload {
        NetlinkPayload::InnerMessage(SockDiagMessage::InetResponse(found)) => {
            Ok(Some(found.header))
        }
        NetlinkPayload::Error(error) => match error.to_io() {
            error if Errno::from_io_error(&error) == Some(Errno::NOENT) => Ok(None),
            error => Err(error),
        },
        _ => Err(io::Error::other("its answer is not about a socket")),
    }
}

fn request(client: SocketAddr, server: SocketAddr) -> Vec<u8> {
    // The kernel files a connection between mapped addresses under IPv4.
    let source_address = client.ip().to_canonical();
    let request = InetRequest {
        family: if source_address.is_ipv4() {
            AF_INET
        } else {
            AF_INET6
        },
        protocol: IPPROTO_TCP,
        extensions: ExtensionFlags::empty(),
        states: StateFlags::all(),
        socket_id: SocketId {
            source_address,
            source_port: client.port(),
            destination_address: server.ip().to_canonical(),
            destination_port: server.port(),
            interface_id: 0,
            cookie: ANY_COOKIE,
        },
    };
    let mut header = NetlinkHeader::default();
    header.flags = NLM_F_REQUEST;
    let mut message = NetlinkMessage::new(header, SockDiagMessage::InetRequest(request).into());
    message.finalize();
    let mut bytes = vec![0; message.buffer_len()];
    message.serialize(&mut bytes);
    bytes
}

#[cfg(test)]
mod tests {
    use std::{
        io::Read,
        net::{Shutdown, TcpListener, TcpStream},
    };

    use super::*;

    /// The client's end, the server's end, and the user as the server sees it.
    fn connection() -> (TcpStream, TcpStream, LocalUser) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let (server, address) = listener.accept().unwrap();
        let user = LocalUser::of_tcp(address, server.local_addr().unwrap());
        (client, server, user)
    }

    #[test]
    fn a_client_that_has_only_stopped_sending_is_known() {
        let (client, _server, user) = connection();
        client.shutdown(Shutdown::Write).unwrap();
        user.check_is_own().unwrap();
    }

    #[test]
    fn a_closed_socket_is_nobodys_and_stays_so_in_time_wait() {
        let (client, mut server, user) = connection();
        drop(client);
        assert_eq!(server.read(&mut [0]).unwrap(), 0);
        assert!(matches!(user.check_is_own(), Err(Stranger::NoOwner)));
        drop(server);
        assert!(matches!(user.check_is_own(), Err(Stranger::NoOwner)));
    }

    #[test]
    fn a_listener_on_the_clients_port_is_not_the_client() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = "127.0.0.1:1".parse().unwrap();
        let user = LocalUser::of_tcp(listener.local_addr().unwrap(), server);
        assert!(matches!(user.check_is_own(), Err(Stranger::NoOwner)));
        drop(listener);
        assert!(matches!(user.check_is_own(), Err(Stranger::NoOwner)));
    }
}
