"""Whether a post states a figure, or only asks about it, denies it or recalls it."""

import re

from models.figures.figure import Standing
from models.figures.vocabulary import any_of

_REACH = 60  # characters
_SENTENCE_START = re.compile(r"(?s).*[。!?;\n【】]")
_CLAUSE_START = re.compile(r"(?s).*[,:\x01]")
_CLAUSE = re.compile(r"[^,。!?;:\n【】\x01]*")
_QUESTION = re.compile(r"[\w、 ]{0,8}(?:\?|[吗么](?!\w))|的情况下|的话")
_YEAR = re.compile(r"(?<!\d)(19\d\d|20\d\d)年(\d+月\d+[日号])?")
_PRESENT = re.compile("截[至止]|以来|累计|目前|此次|这次|本次|今[天日晨晚年]|昨[天日晚]|刚刚|最新")
_NOT = re.compile(r"(?:(?<!是)不是|并非|而非|并没有|没有|并未)(?:造成|导致)?$")
_FOUND = re.compile(r"(?:人员|者)?(?:均|都|已经?|全部|被)+(?:找到|获救|救出|取得联系)")
_SUPPOSING, _UNREAL, _EARLIER, _CORRECTING, _HEARSAY, _DENYING, _PAST = (
    re.compile(any_of("standing", name))
    for name in ("supposing", "unreal", "earlier", "correcting", "hearsay", "denying", "past")
)


def standing(folded: str, start: int, end: int, year: int | None) -> Standing:
    """Judge the figure at `start:end` by its clause and sentence. `year` is the post's."""
    sentence = _after(_SENTENCE_START, folded[max(0, start - _REACH) : start])
    clause = _after(_CLAUSE_START, sentence)
    after = folded[end : end + _REACH]
    if _is_denied(sentence, clause, after):
        return Standing.DENIED
    if _QUESTION.match(after) or _SUPPOSING.search(clause) or _UNREAL.search(sentence):
        return Standing.ASKED
    if folded.startswith("有没有", max(start - 1, 0)):
        return Standing.ASKED
    past = _is_past(sentence, year) or (_EARLIER.search(clause) and not _PRESENT.search(clause))
    found = folded.endswith(("失联", "失踪"), start, end) and _FOUND.match(after)
    return Standing.RECALLED if past or found else Standing.STATED


def _after(boundary: re.Pattern[str], text: str) -> str:
    found = boundary.match(text)
    return text[found.end() :] if found else text


def _is_denied(sentence: str, clause: str, after: str) -> bool:
    if _CORRECTING.search(clause):
        return False
    rest = found[0] if (found := _CLAUSE.match(after)) else ""
    return bool(
        _NOT.search(clause)
        or _DENYING.search(clause + rest)
        or _CORRECTING.search(rest)
        or (_HEARSAY.search(clause) and _DENYING.search(after))
        or (_EARLIER.search(clause) and _CORRECTING.search(after))
    )


def _is_past(sentence: str, year: int | None) -> bool:
    """A year is past if it is before the post's. If that is unknown, only a full date is not."""
    marks = [found.end() for found in _PAST.finditer(sentence)]
    marks += [
        found.end()
        for found in _YEAR.finditer(sentence)
        if (int(found[1]) < year if year else not found[2])
    ]
    return bool(marks) and not _PRESENT.search(sentence, max(marks))
