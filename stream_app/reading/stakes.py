"""Whether a post speaks of what is at stake for a watch."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from models.figures.figure import Figure, group_key
from models.figures.numbers import NUMBER
from models.figures.vocabulary import GAP, any_of, blank_markup
from models.text.cleaning import prose_spans
from models.text.patterns import alternatives, fold_in_place

_READ = 600  # characters
_LONGEST_SPLIT = 12  # characters of a name that a number may stand inside
_CLAUSE = re.compile(rf"[^,。!?;\n【】{GAP}]+\??")
_NOT = re.compile(r"[无没未]\w{0,10}$|是否|有没有")
_NOT_SO = re.compile(r"(?:没有?|[无未])(?:人员?|受到|出现|发生)?$")
_ASKED = re.compile(r"[吗么?]\s*$")
_SUPPOSED = re.compile(any_of("standing", "supposing"))
_HARMED = (
    "死[亡者了伤] [\\d一二两三四五六七八九十多]人?[死伤] 身亡 伤亡 [受重轻打砍]伤 伤者"
    " [遇罹]难 遇[害袭险] 丧[生命] [去离]世 失[踪联] 被[困埋杀捕绑打骗扣劫] 遭绑"
    " 中[毒枪弹] 感染 确诊 送医 住院 溺[水亡] 坠[楼亡] 受害"
)
_PERSON = r"的?[男女]?(?:籍|人(?![民们])|公民|同胞|[游旅乘]客|留学生|[男女][子性])"
_INSIDE = rf"(?:的|的?有?(?:{NUMBER}|[多数几])[多余]?[名位个])[男女]?"


class Mention(NamedTuple):
    """A clause that names a stake, and whether it also reports harm."""

    stake: str
    span: tuple[int, int]
    harmed: bool


class _Stake(NamedTuple):
    written: str
    folded: str
    pattern: re.Pattern[str]


class Stakes:
    """Where a clause reports harm, a stake is also found by looser names.

    >>> stakes = Stakes(["法国公民", "本厂工人"])
    >>> texts = "死者中有法国游客", "本厂两名工人被困", "法国游客真多"
    >>> texts += "暂无法国公民伤亡", "提醒法国公民绕行"
    >>> [[mention.harmed for mention in stakes.mentions(text)] for text in texts]
    [[True], [True], [], [], [False]]
    """

    def __init__(self, stakes: Sequence[str], harms: Sequence[str] = ()) -> None:
        """`harms` are more words for what can befall a stake."""
        self._harmed = re.compile(alternatives(_HARMED, harms))
        self._stakes = {s: _Stake(s, fold_in_place(s), _pattern(fold_in_place(s))) for s in stakes}

    def __contains__(self, name: str) -> bool:
        return name in self._stakes

    def mentions(self, text: str) -> Iterator[Mention]:
        """Read the writer's own prose. A denial or a question is no mention."""
        folded = fold_in_place(text[:_READ]) if self._stakes else ""
        for stake in self._stakes.values():
            if stake.pattern.search(folded) and (found := [*self._find(stake, text, folded)]):
                yield max(found, key=lambda mention: mention.harmed)

    def named_in(self, figures: tuple[Figure, ...], text: str) -> tuple[Figure, ...]:
        """Give each figure that counts a stake the stake's own name for its group."""
        if not self._stakes:
            return figures
        return tuple(
            replace(figure, group=stake) if (stake := self._counted_by(figure, text)) else figure
            for figure in figures
        )

    def _counted_by(self, figure: Figure, text: str) -> str | None:
        for stake in self._stakes.values() if figure.group else ():
            if group_key(figure.group) == group_key(stake.written) or stake.folded in figure.group:
                return stake.written
            if stake.folded.endswith(figure.group):  # as in 本厂两名工人受伤
                found = self._find(stake, text, fold_in_place(text[:_READ]))
                if any(start <= figure.start < end for _, (start, end), _ in found):
                    return stake.written
        return None

    def _find(self, stake: _Stake, text: str, folded: str) -> Iterator[Mention]:
        body = blank_markup(folded, hashtags=False)
        for start, end in prose_spans(text[:_READ]) if stake.pattern.search(body) else ():
            for clause in _CLAUSE.finditer(body, start, end):
                named = stake.pattern.search(said := clause[0])
                if not named or _NOT.search(said, 0, named.start()) or _ASKED.search(said):
                    continue
                harm = self._harmed.search(said)
                if harm and _NOT_SO.search(said, 0, harm.start()):
                    continue
                harmed = bool(harm and not _SUPPOSED.search(said, 0, harm.start()))
                if harmed or stake.folded in said:
                    yield Mention(stake.written, clause.span(), harmed)


def _pattern(name: str) -> re.Pattern[str]:
    """Match a name whole, as a nationality's other names, or with a number inside it."""
    key, forms = group_key(name), [_whole(name)]
    if key != name:
        forms.append(re.escape(key) + _PERSON)
    if len(name) <= _LONGEST_SPLIT:
        cuts = (at for at in range(2, len(name) - 1) if not name[at].isascii())
        forms += [_whole(name[:at]) + _INSIDE + _whole(name[at:]) for at in cuts]
    return re.compile("|".join(forms))


def _whole(name: str) -> str:
    """A Latin name must not be part of a longer word."""
    before, after = ("" if not c.isascii() else "[a-z0-9]" for c in (name[:1], name[-1:]))
    return f"{before and f'(?<!{before})'}{re.escape(name)}{after and f'(?!{after})'}"
