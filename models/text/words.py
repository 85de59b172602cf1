"""Content words, by the Rust port of jieba."""

import re
from collections.abc import Iterable
from importlib.resources import files
from itertools import chain

from models.text.cleaning import HAN, CleanText, fold

_WORD = re.compile(rf"[{HAN}]|[^\W\d_]\w|\d\d")
_ENTRY = re.compile(r"(.+?)(?:\s+(\d{1,12}))?(?:\s+[a-z]+)?")
_SITE_WORDS = ("微博", "超话")  # jieba lacks them, and would glue each to a neighbour: 微博去


class Segmenter:
    """Cuts cleaned text into words, leaving out stop words and punctuation.

    `dictionary` holds lines in jieba's format, `word [frequency] [part of speech]`.
    `stop_words` add to the bundled list.

    >>> Segmenter(dictionary=["雲帆一號"]).words("台风云帆一号已经在沿海登陆了!")
    ('台风', '云帆一号', '沿海', '登陆')
    """

    def __init__(self, dictionary: Iterable[str] = (), stop_words: Iterable[str] = ()) -> None:
        import rjieba  # it loads its dictionary, which most commands do not need

        self._jieba = rjieba.Jieba()
        for line in chain(_SITE_WORDS, dictionary):
            if entry := _ENTRY.fullmatch(fold(line).strip()):
                self._jieba.add_word(entry[1], int(entry[2] or 0) or None, None)
        bundled = files("models.text").joinpath("stop_words.txt").read_text(encoding="utf-8")
        self._stop_words = frozenset([*bundled.split(), *(fold(w).strip() for w in stop_words)])

    def words(self, text: str) -> tuple[str, ...]:
        """Give the content words of cleaned text, in order."""
        words = self._jieba.cut(text)
        stop_words, is_word = self._stop_words, _WORD.search
        return tuple([word for word in words if word not in stop_words and is_word(word)])

    def post_words(self, post: CleanText) -> tuple[str, ...]:
        """Give the words of a post's hashtags, then those of its body."""
        return self.words(" ".join([*post.hashtags, post.body]))
