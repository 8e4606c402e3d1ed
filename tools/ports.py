"""Loopback ports that are kept for a server which has yet to start."""

import socket


def reserve_port(port: int = 0) -> socket.socket:
    """While this is open the kernel gives its port to nobody, but a server may listen on it."""
    reservation = socket.socket()
    try:
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reservation.bind(("127.0.0.1", port))
    except OSError:
        reservation.close()
        raise
    return reservation
