"""Turn a feed's HTML into the text that a reader would see."""

import html
import re
from collections.abc import Mapping

from lxml.etree import HTMLParser

_HIDDEN = {"script", "style", "head", "template", "noscript", "video", "audio", "iframe", "svg"}
_BLOCKS = {
    *("article", "blockquote", "br", "dd", "div", "dt", "figcaption", "figure", "hr", "li", "p"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "ol", "pre", "section", "table", "tr", "ul"),
}
_TAG = re.compile(r"</[a-z][a-z0-9]*>|<(br|hr|p) ?/?>|<[a-z]+ +[a-z-]+=", re.IGNORECASE)
_ENTITY = re.compile(r"&(#\d{1,7}|#x[0-9a-f]{1,6}|[a-z]{2,8});", re.IGNORECASE)
_EMOTICON = re.compile(r"\[[^\[\]]{1,20}\]|[^\w\x00-\x7f]{1,12}")  # as Weibo names it, or an emoji
_SPACES = re.compile("[ \t\r\xa0\u2002]+")


def plain_text(written: str) -> str:
    """Read what may or may not be HTML. Plain text has brackets of its own, as in `a<b`."""
    if _TAG.search(written):
        return html_text(written)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), written)


def html_text(markup: str) -> str:
    """Keep the words, line breaks and emoticons.

    >>> html_text('<p>停水了<img alt="[泪]"><img alt="photo"></p><p>A &amp; B</p>')
    '停水了[泪]\\nA & B'
    """
    reader = _Reader()
    parser = HTMLParser(target=reader, encoding="utf-8")
    parser.feed(b"<body>" + markup.encode(errors="replace"))
    parser.close()
    lines = (_SPACES.sub(" ", line).strip() for line in "".join(reader.parts).split("\n"))
    return "\n".join(filter(None, lines))


class _Reader:
    """lxml calls it for each tag and run of text, and builds no tree."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self._hidden = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._hidden += tag in _HIDDEN
        if tag == "img" and _EMOTICON.fullmatch(alt := attributes.get("alt", "")):
            self.data(alt)
        elif tag in _BLOCKS:
            self.data("\n")

    def end(self, tag: str) -> None:
        self._hidden -= tag in _HIDDEN
        self.data("\n" if tag in _BLOCKS else " " if tag in ("td", "th") else "")

    def data(self, text: str) -> None:
        if not self._hidden:
            self.parts.append(text)

    def close(self) -> None:
        """lxml calls this at the end."""
