"""Whether a post reports harm. First reports are neutral in tone, so sentiment cannot say."""

import re
import tomllib
from collections.abc import Iterable
from enum import IntEnum
from importlib.resources import files

from models.text.cleaning import fold

_READ = 300  # characters
_FIRST = re.compile(r"\[([^]]+)]|\\?.", re.DOTALL)  # a class or a character
_EMOTICON = r"\[[^\[\]]{1,12}\]"


class Harm(IntEnum):
    NONE = 0
    LESSER = 1
    GRAVE = 2


class HarmReader:
    """Reads by the lists in harm.toml, and by the user's own words.

    >>> texts = "商场传出枪声", "整个小区停电了", "今天消防演练，模拟火灾", "笑死我了，帅到爆炸"
    >>> [HarmReader().read(text).name for text in texts]
    ['GRAVE', 'LESSER', 'NONE', 'NONE']
    """

    def __init__(self, grave: Iterable[str] = (), lesser: Iterable[str] = ()) -> None:
        lists = tomllib.loads(files(__package__).joinpath("harm.toml").read_text("utf-8"))
        self._kinds = {kind: _any_of(words) for kind, words in lists["grave"].items()}
        self._grave = _any_of(" ".join(lists["grave"].values()), grave)
        self._lesser = _any_of(lists["other"]["lesser"], lesser)
        self._unreal = _any_of(lists["other"]["unreal"])
        self._figurative = _any_of(f"{lists['other']['figurative']} {_EMOTICON}")

    def read(self, text: str) -> Harm:
        literal = self._literal(text)
        grave = self._grave.search(literal)
        if not (grave or self._lesser.search(literal)) or self._unreal.search(literal):
            return Harm.NONE
        return Harm.GRAVE if grave else Harm.LESSER

    def incidents(self, text: str) -> set[str]:
        """Give the sorts of grave incident that a text names. Any of them has casualties."""
        literal = self._literal(text)
        return {kind for kind, words in self._kinds.items() if words.search(literal)} - {
            "casualties"
        }

    def _literal(self, text: str) -> str:
        return self._figurative.sub(" ", fold(text[:_READ]))


def _any_of(patterns: str, words: Iterable[str] = ()) -> re.Pattern[str]:
    """Look at the first character before trying each pattern, which is several times as fast."""
    branches = [*patterns.split(), *(re.escape(fold(word)) for word in words)]
    firsts = "".join(found[1] or found[0] for found in map(_FIRST.match, branches) if found)
    return re.compile(f"(?=[{firsts}])(?:{'|'.join(branches)})")
