"""What a spreadsheet did to a column, which no single cell shows."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from producers.ids import is_blunt, is_long

_REMEMBERED = 20_000


@dataclass(slots=True)
class Signs:
    """Counts that start from a table's first rows and go on with the rest."""

    long_ids: int = 0
    round_ids: int = 0
    ids_shared: bool = False
    times: int = 0
    midnights: int = 0
    owners: dict[str, tuple[int, int]] = field(default_factory=dict)
    """The hashes of the first author and text under each recent id."""

    @classmethod
    def of(cls, sample: Iterable[tuple[str | None, object, bool]]) -> Self:
        """Take each row's id, its text, and whether its time is exactly midnight."""
        signs, ids, pairs = cls(), set(), set()
        for post_id, text, midnight in sample:
            signs.dateless(midnight)
            if post_id:
                signs.see(post_id)
                ids.add(post_id)
                pairs.add((post_id, text))
        signs.ids_shared = len(pairs) > max(2, 1.5 * len(ids))  # far more than edits explain
        return signs

    def see(self, post_id: str) -> bool:
        """Count an id, and say whether other posts may have it too."""
        if is_long(post_id):
            self.long_ids += 1
            self.round_ids += post_id[-1] == "0"
        return self.doubts(post_id)

    def is_taken(self, post_id: str, author: object, text: object) -> bool:
        """Whether another author had this id for another text, which no edit explains."""
        if len(self.owners) >= _REMEMBERED:
            self.owners.clear()
        own = hash(author), hash(text)
        first = self.owners.setdefault(post_id, own)
        return first[0] != own[0] and first[1] != own[1]

    def doubts(self, post_id: str) -> bool:
        """A tenth of true ids end in 0, and all that were cut to 15 digits."""
        if self.ids_shared or is_blunt(post_id):
            return True
        if post_id[-1] != "0" or not is_long(post_id):
            return False
        return self.round_ids == self.long_ids > 2 or self.round_ids > max(8, self.long_ids / 2)

    def dateless(self, midnight: bool) -> bool:
        """Count a time, and say whether it is a date that was given a clock of 00:00."""
        self.times += 1
        self.midnights += midnight
        return midnight and self.midnights >= max(6, self.times / 10)
