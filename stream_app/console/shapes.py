"""The pieces that views are made of."""

from collections.abc import Sequence
from typing import Annotated, Self

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field

from stream_app.store.schema import MEASURES

Limit = Annotated[int, Query(ge=1, le=200, description="The most items to give.")]
Offset = Annotated[int, Query(ge=0, le=1_000_000, description="The last page's `next`.")]


class View(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    @classmethod
    def of_record(cls, record: object, **given: object) -> Self:
        """Take from any record's attributes the fields that are not given."""
        taken = {name: getattr(record, name) for name in cls.model_fields if name not in given}
        return cls.model_validate(taken | given, from_attributes=True)


class Body(View):
    """What an action is sent. A misspelt field is refused, lest its default be taken instead."""

    model_config = ConfigDict(extra="forbid")


class Counts(View):
    """Posts, with the copies among them. Those of no sentiment are unscored."""

    posts: int = 0
    copies: int = 0
    negative: int = 0
    neutral: int = 0
    positive: int = 0

    @classmethod
    def of(cls, measures: Sequence[float]) -> Counts:
        """Read the first five of the store's `MEASURES`."""
        return Counts(**dict(zip(Counts.model_fields, map(int, measures), strict=False)))

    @property
    def scored(self) -> int:
        return self.negative + self.neutral + self.positive

    @property
    def unscored(self) -> int:
        return self.posts - self.scored

    @property
    def negative_share(self) -> float | None:
        return self.negative / self.scored if self.scored else None


class Voices(View):
    """Who is speaking. Posts that release 0.2.0 stored have no voice."""

    own: Counts
    """People in their own words."""
    news: int
    promotion: int
    copied: int

    @classmethod
    def of(cls, measures: Sequence[int]) -> Voices:
        sums = dict(zip(MEASURES, measures, strict=True))
        feelings = {name: sums[f"own_{name}"] for name in ("negative", "neutral", "positive")}
        return cls.model_validate(sums | {"own": Counts(posts=sums["own"], **feelings)})

    @property
    def posts(self) -> int:
        return self.own.posts + self.news + self.promotion + self.copied


class Paged[T](View):
    # Pydantic would look for docstrings wherever `Paged[X]` is written, and may fail to parse it.
    model_config = ConfigDict(use_attribute_docstrings=False)

    items: list[T]
    next: str | None = Field(None, description="The `cursor` of the next page, if there is one.")


def paged[T](items: Sequence[T], cursor: int, limit: int) -> Paged[T]:
    """Make a page from the items at `cursor`, of which one more than `limit` was asked for."""
    return Paged(items=[*items[:limit]], next=str(cursor + limit) if len(items) > limit else None)
