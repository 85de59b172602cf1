"""Loopback servers that enforce each service's published contract, and can be made to misbehave.

with Endpoint("dingtalk") as robot:
    settings = Settings(channels=[robot.channel()])
    robot.script("hang", 500)  # the next two requests; later ones are judged as usual
    ...
    assert "枪击" in robot.texts()[0]
"""

import base64
import hashlib
import hmac
import json
import re
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from urllib.parse import parse_qs, urlsplit

KINDS = ("webhook", "dingtalk", "wecom", "feishu", "slack", "alertmanager")
CHATS = ("dingtalk", "wecom", "feishu", "slack")
TOKEN = "token-in-the-url"
SECRET = "whsec_" + base64.b64encode(b"a secret for the tests only").decode()

MARKUP = re.compile(r"<[@!#/\w]|@\w|\]\(|\*\w|~\w|`")
"""What pages people, or is not shown as written, on at least one of the services."""

_RATES = {  # requests, in seconds
    "dingtalk": [(20, 60)],
    "wecom": [(20, 60)],
    "feishu": [(100, 60), (5, 1)],
    "slack": [(1, 1)],
}
_TOO_FAST = {
    "dingtalk": (200, {"errcode": 410100}),
    "wecom": (200, {"errcode": 45009}),
    "feishu": (200, {"code": 11232}),
    "slack": (429, "rate_limited", {"Retry-After": "1"}),
}
_ACCEPTED = {
    "webhook": (200, ""),
    "dingtalk": (200, {"errcode": 0, "errmsg": "ok"}),
    "wecom": (200, {"errcode": 0, "errmsg": "ok"}),
    "feishu": (200, {"code": 0, "msg": "success"}),
    "slack": (200, "ok"),
    "alertmanager": (200, ""),
}


@dataclass(frozen=True)
class Received:
    path: str
    headers: dict
    raw: bytes
    at: float

    @property
    def json(self):
        return json.loads(self.raw.decode())


class Endpoint:
    """`requests` holds all that came, and `accepted` those that were taken.

    `breaches` holds the answers to those that broke the contract. DingTalk also refuses any text
    with one of the `banned` words. Rate limits follow `clock`, and signatures the real time.
    """

    def __init__(self, kind, clock=time.time):
        self.kind, self._clock = kind, clock
        self.requests, self.accepted, self.breaches, self.banned = [], [], [], []
        self._script, self._closing = deque(), Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.endpoint = self
        tail = f"/{TOKEN}" if kind == "alertmanager" else f"/send?access_token={TOKEN}"
        self.url = f"http://127.0.0.1:{self._server.server_port}{tail}"

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def channel(self, **settings):
        """Give the `[[channels]]` table that points here."""
        secret = {} if self.kind in ("wecom", "slack") else {"secret": SECRET}
        return {"name": self.kind, "kind": self.kind, "url": self.url, **secret, **settings}

    def script(self, *answers):
        """Queue answers: a status, (status, body[, headers]), "hang", "drip" or "flood"."""
        self._script.extend(answers)

    def recover(self):
        self._script.clear()

    def texts(self):
        """Give what a person would read, for each accepted request."""
        return [self._text(request.json) for request in self.accepted]

    def events(self):
        """Give a webhook's accepted events, with digests unfolded."""
        bodies = [request.json for request in self.accepted]
        return [
            e for b in bodies for e in (b["data"]["messages"] if b["type"] == "digest" else [b])
        ]

    def _text(self, body):
        match self.kind:
            case "dingtalk" | "wecom":
                return body["text"]["content"]
            case "feishu":
                return body["content"]["text"]
            case "alertmanager":
                return "\n".join(text for alert in body for text in alert["annotations"].values())
        return body.get("text", "")

    def _answer(self, path, headers, raw):
        request = Received(path, headers, raw, self._clock())
        self.requests.append(request)
        if self._script:
            return self._script.popleft()
        if breach := self._too_fast(request) or getattr(self, f"_check_{self.kind}")(request):
            self.breaches.append(breach)
            return breach
        if self.kind == "dingtalk" and any(word in raw.decode() for word in self.banned):
            return 200, {"errcode": 430104}
        self.accepted.append(request)
        return _ACCEPTED[self.kind]

    def _too_fast(self, request):
        for most, seconds in _RATES.get(self.kind, ()):
            if sum(request.at - other.at < seconds for other in self.requests) > most:
                return _TOO_FAST[self.kind]
        return None

    def _check_dingtalk(self, request):
        query = {key: value for key, [value] in parse_qs(urlsplit(request.path).query).items()}
        stamp = query.get("timestamp", "0")
        signed = query.get("sign") == _sign(SECRET.encode(), f"{stamp}\n{SECRET}".encode())
        if query.get("access_token") != TOKEN or not signed or _stale(int(stamp) / 1000, 3600):
            return 200, {"errcode": 310000}
        if len(request.raw) > 20_000:
            return 200, {"errcode": 460101}
        return None if request.json["msgtype"] == "text" else (200, {"errcode": 400105})

    def _check_wecom(self, request):
        too_long = len(self._text(request.json).encode()) > 2048
        return (200, {"errcode": 40058}) if too_long else None

    def _check_feishu(self, request):
        stamp = request.json.get("timestamp")
        signed = request.json.get("sign") == _sign(f"{stamp}\n{SECRET}".encode(), b"")
        if not signed or not isinstance(stamp, str) or _stale(int(stamp), 3600):
            return 200, {"code": 19021}
        return (400, {"code": 9499}) if len(request.raw) > 20_000 else None

    def _check_slack(self, request):
        return None if 0 < len(self._text(request.json)) <= 3000 else (400, "invalid_payload")

    def _check_webhook(self, request):
        name, stamp = request.headers["webhook-id"], request.headers["webhook-timestamp"]
        key = base64.b64decode(SECRET.removeprefix("whsec_"))
        signature = "v1," + _sign(key, f"{name}.{stamp}.".encode() + request.raw)
        if request.headers.get("webhook-signature") != signature or _stale(int(stamp), 300):
            return 401, ""
        if "." in name or not {"type", "timestamp", "data"} <= request.json.keys():
            return 400, ""
        return (413, "") if len(request.raw) >= 20_000 else None

    def _check_alertmanager(self, request):
        if request.path != f"/{TOKEN}/api/v2/alerts":
            return 404, ""
        if request.headers.get("authorization") != f"Bearer {SECRET}":
            return 401, ""
        return None if all(alert["labels"]["alertname"] for alert in request.json) else (400, "")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        endpoint = self.server.endpoint
        raw = self.rfile.read(int(self.headers["content-length"]))
        headers = {name.lower(): value for name, value in self.headers.items()}
        with suppress(ConnectionError):
            match endpoint._answer(self.path, headers, raw):
                case "hang":
                    endpoint._closing.wait()
                case "drip":
                    self._for_ever(b"HTTP/1.1 200 OK\r\nX-Slow: ", b"z", 0.05)
                case "flood":
                    self._for_ever(b"HTTP/1.1 500 Oops\r\n\r\n", b"z" * 65_536, 0.001)
                case int(status):
                    self._reply(status, "")
                case answer:
                    self._reply(*answer)

    def log_message(self, *_):
        pass

    def _for_ever(self, start, piece, pause):
        self.wfile.write(start)
        while not self.server.endpoint._closing.wait(pause):
            self.wfile.write(piece)

    def _reply(self, status, body, headers=None):
        raw = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(raw), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(raw)


def _sign(key, message):
    return base64.b64encode(hmac.new(key, message, hashlib.sha256).digest()).decode()


def _stale(stamp, seconds):
    return abs(time.time() - stamp) > seconds
