"""Whether a post speaks of what is at stake for a watch."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from models.figures.figure import Figure, group_key
from models.text.cleaning import fold, prose_spans, without_hashtags

_READ = 600  # characters
_CLAUSE = re.compile(r"[^，,。！!？?；;\n【】]+[？?]?")
_NOT = re.compile(r"[无没未]\w{0,10}$|是否|有没有")
_ASKED = re.compile(r"[吗么？?]\s*$")
_HARMED = (
    "死[亡者了伤]|[\\d一二两三四五六七八九十多]人?[死伤]|身亡|伤亡|[受重轻打砍]伤|伤者|[遇罹]难|遇[害袭险]|丧[生命]"
    "|[去离]世|失[踪联]|被[困埋杀捕绑打骗扣劫]|遭绑|中[毒枪弹]|感染|确诊|送医|住院|溺[水亡]|坠[楼亡]|受害"
)
_PERSON = r"的?[男女]?(?:籍|人(?![民们])|公民|同胞|[游旅乘]客|留学生|[男女][子性])"


class Mention(NamedTuple):
    """A clause that names a stake, and whether it also reports harm."""

    stake: str
    span: tuple[int, int]
    harmed: bool


class Stakes:
    """A nationality is also found by its other names, where the clause reports harm.

    >>> stakes = Stakes(["法国公民"])
    >>> texts = "死者中有法国游客", "法国游客真多", "暂无法国公民伤亡", "提醒法国公民绕行"
    >>> [[mention.harmed for mention in stakes.mentions(text)] for text in texts]
    [[True], [], [], [False]]
    """

    def __init__(self, stakes: Sequence[str], harms: Sequence[str] = ()) -> None:
        """`harms` are more words for what can befall a stake."""
        self._harmed = re.compile("|".join([_HARMED, *(re.escape(fold(word)) for word in harms)]))
        self._stakes = [(stake, fold(stake), group_key(stake)) for stake in stakes]
        self._patterns = [
            re.compile(_whole(name) + (f"|{re.escape(key)}{_PERSON}" if key != name else ""))
            for _, name, key in self._stakes
        ]

    def mentions(self, text: str) -> Iterator[Mention]:
        """Read the writer's own prose. A denial or a question is no mention."""
        folded = fold(text[:_READ]) if self._stakes else ""
        for (stake, name, _), pattern in zip(self._stakes, self._patterns, strict=True):
            if pattern.search(folded) and (found := [*self._find(text, stake, name, pattern)]):
                yield max(found, key=lambda mention: mention.harmed)

    def counted_by(self, figure: Figure, text: str) -> str | None:
        """Give the stake that a figure counts."""
        group, key = figure.group, group_key(figure.group)
        for stake, name, own_key in self._stakes if group else ():
            if key == own_key or name in group or (name.endswith(group) and name in fold(text)):
                return stake
        return None

    def _find(self, text: str, stake: str, name: str, named: re.Pattern[str]) -> Iterator[Mention]:
        for start, end in prose_spans(text[:_READ]):
            for clause in _CLAUSE.finditer(text, start, end):
                found = named.search(said := fold(without_hashtags(clause[0])))
                if found and not _NOT.search(said, 0, found.start()) and not _ASKED.search(said):
                    harmed = bool(self._harmed.search(said))
                    if harmed or name in said:
                        yield Mention(stake, clause.span(), harmed)


def _whole(name: str) -> str:
    """A Latin name must not be part of a longer word."""
    before, after = ("" if not c.isascii() else "[a-z0-9]" for c in (name[:1], name[-1:]))
    return f"{before and f'(?<!{before})'}{re.escape(name)}{after and f'(?!{after})'}"
