"""Whether a post tells of a wrong, and how serious a complaint it makes."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from models.concerns.sensitive import SENSITIVE_FOCI, sensitive_scores
from models.text.patterns import alternatives, fold_in_place

_READ = 400  # characters
_SIGNS = {"ignored": 1.0, "reported": 1.0, "pleading": 1.0, "firsthand": 0.75}
SERIOUS = 2.8
_MERE_TALK = 2.5
_BY_KINDS = (0.0, 1.0, 1.5, 2.0)
_APPEAL = SENSITIVE_FOCI.index("appealing-to-authorities")
_DOUBT = SENSITIVE_FOCI.index("questioning-institutions")


class WrongReader:
    """Reads by the lists in wrongs.toml. `words` name more wrongs."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        lists = tomllib.loads(files(__package__).joinpath("wrongs.toml").read_text("utf-8"))
        kinds = [*map(alternatives, lists["wrongs"].values()), alternatives("", words)]
        self._kinds = [re.compile(kind) for kind in kinds if kind]
        self._any = re.compile("|".join(filter(None, kinds)))
        self._signs = {name: re.compile(alternatives(lists["signs"][name])) for name in _SIGNS}
        self._fiction = re.compile(alternatives(lists["signs"]["fiction"]))
        pressing = (sign.pattern for name, sign in self._signs.items() if name != "firsthand")
        self._aggrieved = re.compile("|".join([self._any.pattern, *pressing]))

    def wrongs(self, text: str) -> list[str]:
        """Give the words for wrongs in what a post says itself.

        >>> WrongReader().wrongs("宿舍又停水了//@小风:我们这里停电")
        ['停水']
        """
        return self._any.findall(_own(text))

    def is_aggrieved(self, text: str) -> bool:
        """Say whether a post names a wrong, or speaks of reporting one or of being ignored."""
        return bool(self._aggrieved.search(_own(text)))

    def cues(self, text: str) -> list[str]:
        """Give the words to look for when quoting a complaint."""
        signs = (sign.findall(_own(text)) for sign in self._signs.values())
        return [*self.wrongs(text), *(word for words in signs for word in words)]

    def seriousness(
        self, texts: Sequence[str], negatives: Sequence[int | None]
    ) -> NDArray[np.float64]:
        """Score posts. One that is not negative, and presses nobody, scores 0.

        About one point each comes from a kind of wrong, a sign in wrongs.toml, an appeal to an
        authority, doubt of an institution, and a negative tone. A post is `SERIOUS` only if it
        presses somebody about a wrong, or tells of a report that was ignored, and is no story.
        """
        margins = sensitive_scores(texts, negatives)
        scores = np.zeros(len(texts))
        for at, (text, negative) in enumerate(zip(map(_own, texts), negatives, strict=True)):
            tone, signs = (negative or 0) / 1000, self._signs_in(text)
            presses = signs - {"firsthand"} or margins[at, [_APPEAL, _DOUBT]].max() > 0
            if presses or tone >= 0.5 or margins[at].max() > 0:
                kinds = sum(bool(kind.search(text)) for kind in self._kinds)
                foci = np.clip(margins[at, [_APPEAL, _DOUBT]] / 4 + 0.5, 0, 1).sum()
                scores[at] = _BY_KINDS[min(kinds, 3)] + sum(map(_SIGNS.__getitem__, signs))
                scores[at] += foci + tone
                serious = presses and (kinds or signs >= {"ignored", "reported"})
                if not serious or self._fiction.search(text):
                    scores[at] = min(scores[at], _MERE_TALK)
        return scores.round(3)

    def _signs_in(self, text: str) -> set[str]:
        return {name for name, sign in self._signs.items() if sign.search(text)}


def _own(text: str) -> str:
    return fold_in_place(text[:_READ].partition("//@")[0])
