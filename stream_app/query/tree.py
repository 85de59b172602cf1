"""A parsed query. `str` gives it back with every grouping spelt out."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Keyword:
    """A word or a quoted phrase, folded, with single spaces."""

    text: str

    def __str__(self) -> str:
        return f"「{self.text}」" if '"' in self.text else f'"{self.text}"'


@dataclass(frozen=True, slots=True)
class AnyOf:
    parts: tuple[Query, ...]

    def __str__(self) -> str:
        return " OR ".join(map(_bracketed, self.parts))


@dataclass(frozen=True, slots=True)
class AllOf:
    parts: tuple[Query, ...]

    def __str__(self) -> str:
        return " AND ".join(map(_bracketed, self.parts))


@dataclass(frozen=True, slots=True)
class Not:
    part: Query

    def __str__(self) -> str:
        return f"NOT {_bracketed(self.part)}"


@dataclass(frozen=True, slots=True)
class Near:
    """One keyword of each group, with at most `gaps[i]` characters from group i's to the next."""

    groups: tuple[tuple[Keyword, ...], ...]
    gaps: tuple[int, ...]

    def __str__(self) -> str:
        first, *rest = (
            _bracketed(AnyOf(group) if group[1:] else group[0]) for group in self.groups
        )
        return first + "".join(f" NEAR/{n} {g}" for n, g in zip(self.gaps, rest, strict=True))


Query = Keyword | AnyOf | AllOf | Not | Near


def keywords(query: Query, wanted: bool = True) -> list[str]:
    """Give the keywords that count for a post or, if not `wanted`, those that count against it."""
    match query:
        case Keyword(text):
            return [text] if wanted else []
        case Not(part):
            return keywords(part, not wanted)
        case Near(groups):
            return [word.text for group in groups for word in group] if wanted else []
        case _:
            return [word for part in query.parts for word in keywords(part, wanted)]


def essentials(query: Query) -> set[str] | None:
    """Give keywords of which every match holds at least one, or None if a match needs none."""
    match query:
        case Keyword(text):
            return {text}
        case Not():
            return None
        case Near(groups):
            return {word.text for word in min(groups, key=len)}
        case AllOf(parts):
            return min(filter(None, map(essentials, parts)), key=len, default=None)
        case AnyOf(parts):
            each = [words for part in parts if (words := essentials(part))]
            return set().union(*each) if len(each) == len(parts) else None


def _bracketed(query: Query) -> str:
    return str(query) if isinstance(query, Keyword | Not) else f"({query})"
