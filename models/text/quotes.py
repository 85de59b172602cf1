"""Short quotations, each an unbroken piece of a post as written."""

import re
from collections.abc import Collection

from models.text.cleaning import HAN, prose_spans

QUOTE_LENGTH = 70
_READ = 400  # characters
_CLAUSE = re.compile(r"[^，,。！!？?；;\n【】|｜]+[，,。！!？?；;”」]*")
_EDGE = r"(?:[\s\W_](?<![\[“\"「《(（#＃])|\[[^\[\]]{1,24}\])+"
_LEADING = re.compile(_EDGE)
_TRAILING = re.compile(r"(?:[\s，,、：:；;/|~～-]|\[[^\[\]]{1,24}\]){0,40}(?:\[[^\[\]]{0,24})?$")
_SUBSTANCE = re.compile(rf"[{HAN}]|[A-Za-z]{{2,}}")
_EMOTICON = re.compile(r"\[[^\[\]]{1,24}\]")


def quotation(text: str, words: Collection[str]) -> str:
    """Give the run of clauses that holds the most of `words`, or '' if the post has no prose.

    >>> quotation("#暴雨# 早上好！车库进水了，没人管[怒] http://t.cn/x //@小风:收到", ["车库"])
    '早上好！车库进水了，没人管'
    """
    best, best_score = "", (0, 0)
    for start, end in prose_spans(text[: _READ + 100]):
        clauses = list(_CLAUSE.finditer(text, start, min(end, _READ)))
        reached = 0
        for at, first in enumerate(clauses):
            if at and clauses[at - 1][0][-1] in "，," and reached > at:
                continue  # a quotation reads best from the start of its sentence
            reached = at + 1
            while reached < len(clauses) and _joins(text, first, clauses[reached]):
                reached += 1
            run = text[
                first.start() : min(clauses[reached - 1].end(), first.start() + QUOTE_LENGTH)
            ]
            lower = run.lower()
            whole = len(first[0]) <= QUOTE_LENGTH
            score = sum(word in lower for word in words) + whole, min(len(run), QUOTE_LENGTH // 3)
            if score > best_score:
                best, best_score = run, score
    leading = _LEADING.match(best)
    return _TRAILING.sub("", best[leading.end() if leading else 0 :])


def quotation_at(text: str, start: int, end: int) -> str:
    """Give a span of a post with as many of the clauses around it as fit, within its sentence.

    >>> quotation_at("突发！据警方通报，事故已致2人死亡，原因在查。详情见后", 13, 17)
    '据警方通报，事故已致2人死亡，原因在查。'
    """
    end = min(end, start + QUOTE_LENGTH)
    stretches = (span for span in prose_spans(text[: end + 100]) if span[0] <= start < span[1])
    low, high = next(stretches, (start, end))  # a repost's chain has none
    clauses = list(_CLAUSE.finditer(text, max(low, start - 2 * QUOTE_LENGTH), max(high, end)))
    for clause in reversed([clause for clause in clauses if clause.start() < start]):
        if end - clause.start() > QUOTE_LENGTH or not _runs_on(clause, start):
            break
        start = clause.start()
    for clause in (clause for clause in clauses if clause.end() > end):
        inside = clause.start() < end
        if clause.end() - start > QUOTE_LENGTH or not (inside or text[end - 1] in "，,"):
            break
        end = clause.end()
    leading = _LEADING.match(text, start, end)
    return _TRAILING.sub("", text[leading.end() if leading else start : end])


def substance(quote: str) -> int:
    """Count the characters, or foreign words, that say something."""
    return len(_SUBSTANCE.findall(_EMOTICON.sub("", quote)))


def _runs_on(clause: re.Match[str], place: int) -> bool:
    return clause.end() > place or (clause.end() == place and clause[0][-1] in "，,")


def _joins(text: str, first: re.Match[str], last: re.Match[str]) -> bool:
    return last.end() - first.start() <= QUOTE_LENGTH and text[last.start() - 1] not in "\n【】|｜"
