"""Stand-ins for HTTP/2 proxies. They write raw frames, to fail as grpcio's server cannot."""

import contextlib
import socket
import threading
import time

import grpc

from tests.support.script import Script

DATA, HEADERS, RST_STREAM, SETTINGS, PING, GOAWAY, WINDOW_UPDATE = 0, 1, 3, 4, 6, 7, 8
END_STREAM = ACK = 1
END_HEADERS = 4
NO_ERROR, INTERNAL_ERROR, REFUSED_STREAM, CANCEL, ENHANCE_YOUR_CALM = 0, 2, 7, 8, 11
INITIAL_WINDOW_SIZE = 4
PREFACE_BYTES = 24
GRPC = {":status": "200", "content-type": "application/grpc"}


def frame(kind, flags, stream, body=b""):
    return len(body).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4) + body


def frames(file):
    while len(head := file.read(9)) == 9:
        yield head[3], head[4], int.from_bytes(head[5:]), file.read(int.from_bytes(head[:3]))


def headers(stream, fields, flags=0):
    """Each field is a literal, so that HPACK needs no state."""
    block = b"".join(
        b"\0%c%s%c%s" % (len(name), name.encode(), len(value), value.encode())
        for name, value in fields.items()
    )
    return frame(HEADERS, END_HEADERS | flags, stream, block)


def goaway(stream):
    """Disowns the call, by naming the stream before it as the last."""
    return frame(GOAWAY, 0, 0, max(stream - 2, 0).to_bytes(4) + NO_ERROR.to_bytes(4))


def reset(code):
    return lambda stream: frame(RST_STREAM, 0, stream, code.to_bytes(4))


def page(status):
    fields = {":status": str(status), "content-type": "text/html"}

    def answer(stream):
        # grpcio loses the status of a page that comes before it has asked for the headers.
        time.sleep(0.05)
        return headers(stream, fields) + frame(DATA, END_STREAM, stream, b"<html>")

    return answer


def no_trailers(stream):
    return headers(stream, GRPC) + frame(DATA, END_STREAM, stream)


def trailers_without_status(stream):
    return headers(stream, GRPC) + headers(stream, {"other": "1"}, END_STREAM)


def hang_up(_stream):
    raise ConnectionAbortedError


def status(code, message, **trailers):
    fields = GRPC | {"grpc-status": str(code.value[0]), "grpc-message": message}
    fields |= {name.replace("_", "-"): value for name, value in trailers.items()}
    return lambda stream: headers(stream, fields, END_STREAM)


def reply(message, code=grpc.StatusCode.OK):
    body = b"\0" + len(message).to_bytes(4) + message
    return lambda stream: (
        headers(stream, GRPC)
        + frame(DATA, 0, stream, body)
        + headers(stream, {"grpc-status": str(code.value[0])}, END_STREAM)
    )


class Listener:
    """Runs `serve` on a thread for each connection to a free loopback port."""

    def __enter__(self):
        self._sockets = [socket.create_server(("127.0.0.1", 0))]
        self.address = f"127.0.0.1:{self._sockets[0].getsockname()[1]}"
        self.spawn(self._accept)
        return self

    def __exit__(self, *_):
        for each in self._sockets:
            with each, contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def spawn(self, work, *arguments):
        def run():
            with contextlib.suppress(OSError):
                work(*arguments)

        threading.Thread(target=run, daemon=True).start()

    def own(self, connection):
        self._sockets.append(connection)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection

    def _accept(self):
        while True:
            self.spawn(self._serve_and_close, self.own(self._sockets[0].accept()[0]))

    def _serve_and_close(self, client):
        with client, client.makefile("rb") as file:
            self.serve(client, file)


class Answering(Listener):
    """Gives each call the next answer, and fails the test if any answer or call is left over."""

    def __init__(self, *answers):
        self.calls = 0
        self._answers = Script(answers)
        self._had_extra_call = False

    def __exit__(self, error_type, *_):
        super().__exit__()
        if not error_type:
            self._answers.check_used()
            assert not self._had_extra_call, "a call came after the last answer"

    def _refuse_extra_call(self, stream):
        self._had_extra_call = True
        return status(grpc.StatusCode.FAILED_PRECONDITION, "the mock has no more answers")(stream)

    def serve(self, client, file):
        file.read(PREFACE_BYTES)
        client.sendall(
            frame(SETTINGS, 0, 0, INITIAL_WINDOW_SIZE.to_bytes(2) + (1 << 30).to_bytes(4))
        )
        for kind, flags, stream, body in frames(file):
            if kind in (SETTINGS, PING) and not flags & ACK:
                client.sendall(frame(kind, ACK, 0, body if kind == PING else b""))
            elif kind == DATA and body:
                client.sendall(frame(WINDOW_UPDATE, 0, 0, len(body).to_bytes(4)))
            elif kind == HEADERS:
                answer = self._answers.take(otherwise=self._refuse_extra_call)
                self.calls += 1
                client.sendall(answer(stream))


class Retiring(Listener):
    """Passes on so many calls of each connection, and answers the next with GOAWAY."""

    def __init__(self, upstream, calls):
        host, port = upstream.split(":")
        self._upstream, self._last = (host, int(port)), 2 * calls - 1
        self.disowned = 0

    def serve(self, client, file):
        server, lock = self.own(socket.create_connection(self._upstream)), threading.Lock()

        def send(encoded):
            with lock:
                client.sendall(encoded)

        def copy_replies():
            with server.makefile("rb") as replies:
                for parts in frames(replies):
                    send(frame(*parts))

        self.spawn(copy_replies)
        server.sendall(file.read(PREFACE_BYTES))
        for kind, flags, stream, body in frames(file):
            if stream <= self._last:
                server.sendall(frame(kind, flags, stream, body))
            elif kind == DATA and body:
                send(frame(WINDOW_UPDATE, 0, 0, len(body).to_bytes(4)))
            elif kind == HEADERS and stream == self._last + 2:
                self.disowned += 1
                send(goaway(stream))
