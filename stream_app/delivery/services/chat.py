"""Group robots. Each gets plain text, which renders no image and hides no link's target."""

import base64
import hmac
import html
import time
from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar
from urllib.parse import urlencode, urlsplit

from msgspec.json import encode

from stream_app.delivery.message import Parcel
from stream_app.delivery.services.contract import Outcome, Reply, Request, Service
from stream_app.delivery.wording import parcel_text, shows_every_critical
from stream_app.pipeline.windows import wall_time

_TOO_FAST = "too many messages"
_TOO_LONG = Outcome("refused", "too long")


class _Chat(Service):
    def request(self, parcel: Parcel) -> Request:
        return self._carrying(parcel_text(parcel, self._lang, self._fits))

    def holds(self, digest: Parcel) -> bool:
        return shows_every_critical(digest, self._lang, self._fits)

    def _fits(self, text: str) -> bool:
        return len(self._carrying(text).body) <= 20_000

    @abstractmethod
    def _carrying(self, text: str) -> Request: ...


class _Coded(_Chat):
    """These answer HTTP 200 to a message that they refuse, with a code in the body."""

    code_key: ClassVar[str] = "errcode"
    codes: ClassVar[dict[int, Outcome]]

    def judge(self, reply: Reply) -> Outcome:
        outcome, code = super().judge(reply), reply.code(self.code_key)
        if outcome.delivered and code is None:
            return Outcome(
                "failed", f"HTTP {reply.status} with no `{self.code_key}`; check the URL"
            )
        if not code or outcome.verdict == "gone":
            return outcome
        if known := self.codes.get(code):
            error = f"code {code}, {known.error}"
            return replace(known, error=error, wait=max(known.wait, reply.wait()))
        verdict = "failed" if outcome.delivered else outcome.verdict
        return Outcome(verdict, f"HTTP {reply.status}, code {code}", reply.wait())


class DingTalk(_Coded):
    gap = 3.2
    codes: ClassVar = {
        310000: Outcome("failed", "the signature, keyword or IP address is not accepted"),
        460101: _TOO_LONG,
        **dict.fromkeys((410100, 130101), Outcome("failed", _TOO_FAST, wait=600)),
        **dict.fromkeys(range(430101, 430105), Outcome("refused", "content or link refused")),
    }

    def _carrying(self, text: str) -> Request:
        url = urlsplit(self.url)
        if self._secret:
            stamp = wall_time()
            sign = _signature(self._secret, f"{stamp}\n{self._secret}")
            signed = urlencode({"timestamp": stamp, "sign": sign})
            url = url._replace(query=f"{url.query}&{signed}".lstrip("&"))
        return Request(url.geturl(), encode({"msgtype": "text", "text": {"content": text}}))


class WeCom(_Coded):
    gap = 3.2
    codes: ClassVar = {40058: _TOO_LONG, 45009: Outcome("failed", _TOO_FAST, wait=60)}

    def _fits(self, text: str) -> bool:
        return len(text.encode()) <= 2048

    def _carrying(self, text: str) -> Request:
        return Request(self.url, encode({"msgtype": "text", "text": {"content": text}}))


class Feishu(_Coded):
    gap = 0.65
    code_key = "code"
    codes: ClassVar = {
        19021: Outcome("failed", "the signature is not accepted; check the secret and the clock"),
        19024: Outcome("failed", "the keyword is missing; make it Windvane"),
        11232: Outcome("failed", _TOO_FAST, wait=10),
    }

    def _carrying(self, text: str) -> Request:
        body = {"msg_type": "text", "content": {"text": text}}
        if self._secret:
            stamp = str(int(time.time()))
            body |= {"timestamp": stamp, "sign": _signature(f"{stamp}\n{self._secret}", "")}
        return Request(self.url, encode(body))


class Slack(_Chat):
    gap = 1.1

    def _fits(self, text: str) -> bool:
        return len(html.escape(text, quote=False)) <= 3000

    def _carrying(self, text: str) -> Request:
        plain = dict.fromkeys(("mrkdwn", "link_names", "unfurl_links", "unfurl_media"), False)
        return Request(self.url, encode({"text": html.escape(text, quote=False), **plain}))


def _signature(key: str, message: str) -> str:
    return base64.b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()
