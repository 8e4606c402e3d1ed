"""An S3 server on loopback that misbehaves as a test tells it to. It checks no signature."""

import contextlib
import re
import socket
import struct
import threading
import time
import zlib
from collections import defaultdict, namedtuple
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote_plus, unquote, urlsplit
from xml.sax.saxutils import escape

from tests.support.script import Script

Request = namedtuple("Request", "method key query headers time")


class Scripts:
    """A script for each method. One may be replaced only once it has been used."""

    def __init__(self):
        self._by_method = defaultdict(Script)

    def __setitem__(self, method, actions):
        self._by_method[method].check_used(method)
        self._by_method[method] = Script(actions)

    def update(self, **actions_by_method):
        for method, actions in actions_by_method.items():
            self[method] = actions

    def take(self, method):
        return self._by_method[method].take(otherwise=serve)

    def check_used(self):
        for method, script in self._by_method.copy().items():
            script.check_used(method)


class MockBucket(ThreadingHTTPServer):
    """Each request takes the next action in `script[method]`. With none left it is served well.

    An action that no request took fails the test.

    A listing counts as the method LIST. The keys of `objects` are `/BUCKET/KEY`. The claims
    and marks of `dedup` are always served well, and are not among `requests`.
    """

    request_queue_size = 64

    def __init__(self, exchange=None):
        super().__init__(("127.0.0.1", 0), exchange or Exchange, bind_and_activate=False)
        # A fixed buffer keeps the kernel from swallowing an upload that the test reads slowly.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 128 << 10)
        self.server_bind()
        self.port = self.server_address[1]
        self.objects = {}
        self.times = defaultdict(float)
        self.before_each = lambda exchange: None
        self.requests = []
        self.script = Scripts()
        self.has_e_tags = True
        self.is_read_only = False
        self.has_conditions = True
        self.common_headers = {}
        self.keys_per_page = 1000
        self.closing = threading.Event()
        self.thread = threading.Thread(target=self.serve_forever, args=[0.01])

    def start(self):
        """Until now, the port has refused connections."""
        self.server_activate()
        self.thread.start()

    def __exit__(self, error_type, *_):
        self.closing.set()
        if self.thread.is_alive():
            self.shutdown()
        self.server_close()
        if not error_type:
            self.script.check_used()

    def e_tag(self, _key, data):
        return f'"{zlib.crc32(data)}"'

    def chunks(self):
        return {key: data for key, data in self.objects.items() if key.endswith(".cacnk")}

    def seen(self, method):
        return [request for request in self.requests if request.method == method]


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def act(self):
        target = urlsplit(self.path)
        self.key, self.query = unquote(target.path), dict(parse_qsl(target.query, True))
        method = "LIST" if "list-type" in self.query else self.command
        self.server.before_each(self)
        if "/.hashlane/" in self.key:
            serve(self)
            return
        request = Request(method, self.key, self.query, self.headers, time.monotonic())
        self.server.requests.append(request)
        action = self.server.script.take(method)
        action(self)

    do_HEAD = do_GET = do_PUT = do_POST = act

    def size(self):
        return int(self.headers.get("Content-Length", 0))

    def begin(self, status, body=b"", headers=None):
        """Sends the head of a reply, and returns the body that is still to be sent."""
        self.send_response(status)
        headers = {"Content-Length": len(body), **self.server.common_headers, **(headers or {})}
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        return b"" if self.command == "HEAD" else body

    def begin_download(self):
        return self.begin_listing() if "list-type" in self.query else self.begin_object()

    def begin_listing(self):
        """ListObjectsV2 without a delimiter. As on S3, a space is encoded as `+`."""
        bucket, query = self.key.rstrip("/") + "/", self.query
        last = bytes.fromhex(query.get("continuation-token", "")).decode()
        last = last or query.get("start-after", "")
        stored = {
            path.removeprefix(bucket): data for path, data in self.server.objects.copy().items()
        }
        keys = sorted(k for k in stored if k.startswith(query.get("prefix", "")) and k > last)
        page = keys[: min(self.server.keys_per_page, int(query.get("max-keys", 1000)))]
        is_encoded = query.get("encoding-type") == "url"
        xml = "<EncodingType>url</EncodingType>" * is_encoded
        xml += f"<IsTruncated>{str(page != keys).lower()}</IsTruncated>"
        if page != keys:
            xml += f"<NextContinuationToken>{page[-1].encode().hex()}</NextContinuationToken>"
        for key in page:
            modified = time.strftime("%FT%T.000Z", time.gmtime(self.server.times[bucket + key]))
            xml += (
                f"<Contents><Key>{quote_plus(key, '/') if is_encoded else escape(key)}</Key>"
                f"<LastModified>{modified}</LastModified>"
                f"<ETag>{escape(self.server.e_tag(bucket + key, stored[key]))}</ETag>"
                f"<Size>{len(stored[key])}</Size></Contents>"
            )
        return self.begin(200, f"<ListBucketResult>{xml}</ListBucketResult>".encode())

    def begin_object(self, more_headers=None):
        if (data := self.server.objects.get(self.key)) is None:
            return self.begin(404)
        headers = {"Last-Modified": self.date_time_string(0), **(more_headers or {})}
        if self.server.has_e_tags:
            headers["ETag"] = self.server.e_tag(self.key, data)
        if self.headers["If-Match"] not in (None, headers.get("ETag")):
            return self.begin(412)
        if not self.headers["Range"]:
            return self.begin(200, data, headers)
        first, last = self.headers["Range"].removeprefix("bytes=").split("-")
        start, end = int(first), min(int(last or len(data)) + 1, len(data))
        if start >= end:
            return self.begin(416)
        headers["Content-Range"] = f"bytes {start}-{end - 1}/{len(data)}"
        return self.begin(206, data[start:end], headers)

    def store(self, start=b""):
        data = start + self.rfile.read(self.size() - len(start))
        if self.server.is_read_only:
            self.begin(403)
        elif self.headers["If-None-Match"] and not self.server.has_conditions:
            self.begin(501)
        elif self.headers["If-None-Match"] and self.key in self.server.objects:
            self.begin(412)
        elif len(data) == self.size():
            self.server.objects[self.key], self.server.times[self.key] = data, time.time()
            self.begin(200, headers={"ETag": '"stored"'})

    def delete(self):
        keys = re.findall("<Key>(.*?)</Key>", self.rfile.read(self.size()).decode())
        for key in keys:
            self.server.objects.pop(f"{self.key.rstrip('/')}/{key}", None)
        xml = "".join(f"<Deleted><Key>{key}</Key></Deleted>" for key in keys)
        self.wfile.write(self.begin(200, f"<DeleteResult>{xml}</DeleteResult>".encode()))


def serve(exchange):
    if exchange.command == "PUT":
        exchange.store()
    elif exchange.command == "POST":
        exchange.delete()
    else:
        exchange.wfile.write(exchange.begin_download())


def refuse(status, code="", headers=None):
    def action(exchange):
        exchange.rfile.read(exchange.size())
        page = f"<Error><Code>{code}</Code></Error>".encode()
        exchange.wfile.write(exchange.begin(status, page, headers))

    return action


def redirect(port, status=307, path=None):
    """To the same path at another port, without the query."""

    def action(exchange):
        exchange.rfile.read(exchange.size())
        target = f"http://127.0.0.1:{port}{path or urlsplit(exchange.path).path}"
        exchange.begin(status, headers={"Location": target})

    return action


def close(exchange):
    exchange.close_connection = True


def reset(exchange):
    close(exchange)
    exchange.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    exchange.connection.close()


def hang(exchange):
    close(exchange)
    exchange.server.closing.wait()


def after(share, ending):
    """Transfers this share of the body, in either direction, and then does `ending`."""

    def action(exchange):
        if exchange.command == "PUT":
            exchange.rfile.read(int(exchange.size() * share))
        else:
            body = exchange.begin_download()
            exchange.wfile.write(body[: int(len(body) * share)])
        ending(exchange)

    return action


def slowly(seconds):
    """Spreads the first half of the body over this time, in either direction."""
    steps = int(seconds * 20)

    def action(exchange):
        def ticks():
            return (time.sleep(seconds / steps) for _ in range(steps))

        if exchange.command == "PUT":
            step = exchange.size() // 2 // steps
            exchange.store(b"".join(exchange.rfile.read(step) for _ in ticks()))
            return
        body = memoryview(exchange.begin_download())
        step = len(body) // 2 // steps
        for _ in ticks():
            exchange.wfile.write(body[:step])
            body = body[step:]
        exchange.wfile.write(body)

    return action
