"""A loopback proxy that adds a delay to each request, as a distant server would."""

import contextlib
import socket
import threading
import time
from collections.abc import Iterator
from socketserver import BaseRequestHandler, ThreadingTCPServer

PIECE_BYTES = 1 << 20


def _pass_on(source: socket.socket, target: socket.socket, delay_seconds: float) -> None:
    target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with contextlib.suppress(OSError):
        while piece := source.recv(PIECE_BYTES):
            time.sleep(delay_seconds)
            target.sendall(piece)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)


@contextlib.contextmanager
def slow_link(port: int, delay_seconds: float) -> Iterator[str]:
    """Gives its own address. It is for requests without a body, which come in one piece."""

    class Link(BaseRequestHandler):
        def handle(self) -> None:
            with socket.create_connection(("127.0.0.1", port)) as server:
                replies = threading.Thread(target=_pass_on, args=(server, self.request, 0))
                replies.start()
                _pass_on(self.request, server, delay_seconds)
                replies.join()

    class Server(ThreadingTCPServer):
        daemon_threads = True
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Link) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_address[1]}"
        finally:
            proxy.shutdown()
