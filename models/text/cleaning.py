"""Turn a Weibo post as written into sentences that a model can read.

>>> post = clean("轉發一下。太棒了😀 http://t.cn/x //@小风:#台风#来了")
>>> [(sentence.text, sentence.quoted) for sentence in post.sentences]
[('转发一下。', False), ('太棒了[嘿嘿]', False), ('//#台风#来了', True)]
>>> post.hashtags
('台风',)
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import emoji
from opencc import OpenCC

MAX_SENTENCES = 200
"""Past this many, neighbouring sentences are read as one."""

HAN = "\u3400-\u9fff"
_PICTURE = "\u2190-\u21ff\u2300-\u23ff\u25aa-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff"
_EMOTICON = rf"\[[{HAN}A-Za-z0-9_: ]{{1,24}}\]"
_LINK = r"(?i:https?://|www\.)[!-~]+?(?=//@|[^!-~]|$)"
_NAME = rf"@(?![{HAN}]{{16}})[\w\-·]{{1,30}}"  # no name is as long as 16 Chinese characters
_CHAIN = rf"//\s?(?:{_NAME}\s?[:：]?|[:：])"
_HASHTAG = r"[#＃]([^#＃\n\x01]{1,64})[#＃]"

# Links and hashtags are matched only so that no sentence ends inside one.
_BOUNDARY = re.compile(
    rf"{_LINK}|{_HASHTAG}|(?P<chain>{_CHAIN})"
    rf"|(?P<end>[。！？!?；\n]+(?:[。！？!?…”’」』】）)~～\s{_PICTURE}\ufe0f\u200d]|{_EMOTICON})*)"
)
_BREAK = "\x01"  # stands between sentences, so that the whole post is cleaned in one go
_INVISIBLE = re.compile(
    "[\x00\x02-\x08\x0b-\x1f\x7f\u200b-\u200f\u2060\ufe0e\ufe0f\ufeff\ufffd\ud800-\uf8ff]"
)
_PICTURES = re.compile(f"[{_PICTURE}][{_PICTURE}\ufe0f\u200d]{{0,15}}")
_CHAINS = re.compile(_CHAIN)
_FURNITURE = re.compile(
    rf"{_LINK}|(?:回复)?{_NAME}:?|\{{%|%\}}|\[超话\]|\[?组图共\d+张\]?"
    r"|o?网页链接|(?:展开|收起)全文[cd]?|(?:查看|分享)图片|评论配图|图片评论|显示地图"
    r"|(?<![^\s\x01/])(?:转发微博|转发|repost|原图)[。.]?(?![^\s\x01])"
    r"|(?:(?<=\s)[\w\-·]{1,20})?的(?:微博视频|秒拍视频|微博直播|微博投票)"
)
_SPACES = re.compile(r"\s+")
_HASHTAGS = re.compile(_HASHTAG)
_EMOTICONS = re.compile(_EMOTICON)
_HAN = re.compile(f"[{HAN}]")
_KANA = re.compile("[\u3041-\u30fa]")
_FOREIGN_WORD = re.compile(rf"[\u0e01-\u0e5b]{{2,5}}|[^\W\d_{HAN}]{{2,}}")
_simplify = OpenCC("t2s").convert


@dataclass(frozen=True, slots=True)
class Sentence:
    """Cleaned text with its span in the post as written. `quoted` marks a `//@` chain."""

    start: int
    end: int
    text: str
    quoted: bool


@dataclass(frozen=True, slots=True)
class CleanText:
    """A cleaned post. `body` is its prose: no hashtags, and no emoticons."""

    sentences: tuple[Sentence, ...]
    hashtags: tuple[str, ...]
    body: str
    chinese: bool
    """Whether there is anything that a Chinese model can judge."""


def fold(text: str) -> str:
    """Fold width, case and traditional characters."""
    return str(_simplify(unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).lower()))


def clean(text: str) -> CleanText:
    """Split into sentences, name the emoji, and drop links, @names and the site's own phrases."""
    spans, chain_start = _split(text)
    marked = text.replace(_BREAK, " ")
    marked = _BREAK.join([marked[start:end] for start, end in spans])
    marked = fold(_PICTURES.sub(lambda found: _name_emoji(found[0]), marked))
    marked = _SPACES.sub(" ", _FURNITURE.sub("", _CHAINS.sub("//", marked)))
    sentences = tuple(
        Sentence(start, end, part.strip(), start >= chain_start)
        for (start, end), part in zip(spans, marked.split(_BREAK), strict=True)
        if part.strip(" /")
    )
    hashtags = (_EMOTICONS.sub("", tag).strip() for tag in _HASHTAGS.findall(marked))
    prose, emoticons = _EMOTICONS.subn(" ", marked)
    return CleanText(
        sentences,
        tuple(dict.fromkeys(filter(None, hashtags))),
        _HASHTAGS.sub(" ", prose).replace(_BREAK, " ").strip(),
        _is_chinese(prose, emoticons),
    )


def strip_markup(text: str) -> str:
    """Give text as written, for a reader, without links, @names, emoticons and hashtag marks."""
    text = _FURNITURE.sub("", _CHAINS.sub(" ", _INVISIBLE.sub("", text)))
    text = _PICTURES.sub("", _EMOTICONS.sub("", text))
    return " ".join(_HASHTAGS.sub(_keep_if_inline, text).split())


def without_hashtags(text: str) -> str:
    """Remove every hashtag, words included."""
    return _HASHTAGS.sub(" ", text)


def prose_spans(text: str) -> list[tuple[int, int]]:
    """Give the stretches of the writer's own prose: those between links, labels and the like."""
    chain = _CHAINS.search(text)
    text = text[: chain.start()] if chain else text
    labels = (tag for tag in _HASHTAGS.finditer(text) if _keep_if_inline(tag) == " ")
    marks = [*labels, *_FURNITURE.finditer(text), *_INVISIBLE.finditer(text)]
    spans, start = [], 0
    for mark_start, mark_end in [*sorted(mark.span() for mark in marks), (len(text), len(text))]:
        if mark_start > start:
            spans.append((start, mark_start))
        start = max(start, mark_end)
    return spans


def written_hashtags(text: str) -> dict[str, str]:
    """Map each of a post's folded hashtags to its spelling as written."""
    return {fold(tag): tag for tag in map(strip_markup, _HASHTAGS.findall(text))}


def _keep_if_inline(tag: re.Match[str]) -> str:
    """Keep a hashtag that serves as a clause of its sentence; drop one that is a mere label."""
    before, after = tag.string[tag.start() - 1 : tag.start()], tag.string[tag.end() : tag.end() + 1]
    return tag[1] if before in set("，,【：") or after in set("，,。】") else " "


def _split(text: str) -> tuple[list[tuple[int, int]], int]:
    """Give the sentence spans, and where the repost chain starts."""
    cuts, chain_start = {0, len(text)}, len(text)
    for found in _BOUNDARY.finditer(text):
        if found.lastgroup == "end":
            cuts.add(found.end())
        elif found.lastgroup == "chain":
            cuts.add(found.start())
            chain_start = min(chain_start, found.start())
    ordered = sorted(cuts)
    if len(ordered) > MAX_SENTENCES:
        stride = len(ordered) // (MAX_SENTENCES - 1) + 1
        ordered = sorted({*ordered[::stride], chain_start, len(text)})
    return list(pairwise(ordered)) or [(0, 0)], chain_start


@lru_cache(maxsize=4096)
def _name_emoji(run: str) -> str:
    return emoji.demojize(run, delimiters=("[", "]"), language="zh")


_name_emoji(
    "😀"
)  # emoji fills its tables on first use, and a second thread would see them half full


def _is_chinese(prose: str, emoticons: int) -> bool:
    han = len(_HAN.findall(prose))
    foreign = len(_FOREIGN_WORD.findall(prose))
    if not han:
        return emoticons > 0 and foreign < 3
    if not foreign:
        return True
    kana = len(_KANA.findall(prose))
    return foreign <= 3 * han and not (kana > 3 and 2 * kana > han)
