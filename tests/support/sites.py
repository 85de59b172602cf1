"""A feed's server on loopback, and a sink that keeps what it is given."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlsplit
from xml.sax.saxutils import escape

from producers.feeds.sink import Receipt, UnconfirmedError


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.query = dict(parse_qsl(urlsplit(self.path).query))
        self.server.asked.append(self)
        answer = self.server.answer(self) if callable(self.server.answer) else self.server.answer
        status, headers, body = answer if isinstance(answer, tuple) else (200, {}, answer)
        body = json.dumps(body) if isinstance(body, dict | list) else body
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        try:
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)
        except ConnectionError:
            pass

    def log_message(self, *_):
        pass


@contextmanager
def site(answer=""):
    """`answer` is a body, or (status, headers, body), or a function from the request to either."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answer, server.asked = answer, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def rss(*items):
    entries = (
        "".join(f"<{tag}>{escape(str(value))}</{tag}>" for tag, value in item.items())
        for item in items
    )
    body = "".join(f"<item>{entry}</item>" for entry in entries)
    return f'<?xml version="1.0"?><rss version="2.0"><channel>{body}</channel></rss>'


class Bucket:
    """It fails after `room` more deliveries, if that is set."""

    def __init__(self):
        self.records, self.room = [], None

    def deliver(self, records):
        if self.room == 0:
            raise UnconfirmedError("the test says so")
        self.room = self.room and self.room - 1
        self.records += records
        return Receipt()

    def take(self):
        """Give each post since the last call, with its record's mode and place."""
        records, self.records = self.records, []
        return [json.loads(r.raw) | {"mode": r.mode.name, "place": r.place} for r in records]
