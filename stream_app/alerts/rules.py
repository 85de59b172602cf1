"""The settings of the alert rules. Every command imports this, so it stays light."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from stream_app.delivery.channel import Rule, Severity

_Words = Annotated[
    tuple[Annotated[str, Field(pattern=r"^\S.{0,38}\S$")], ...], Field(max_length=2000)
]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Term(_Section):
    """A query that is worth an alert once `authors` have matched it within an hour."""

    query: Annotated[str, Field(min_length=1, max_length=1000)]
    authors: Annotated[int, Field(ge=1, le=100_000)] = 1
    severity: Severity = "warning"
    watches: tuple[str, ...] | None = None


class Rules(_Section):
    """docs/alerts.md says what each does."""

    off: tuple[Rule, ...] = ()
    false_alarms_per_day: Annotated[float, Field(ge=1e-6, le=1000)] = 0.1
    least_authors: Annotated[int, Field(ge=2, le=100_000)] = 4
    critical_authors: Annotated[int, Field(ge=2, le=100_000)] = 10
    escalate_by: Annotated[float, Field(ge=1.5, le=1000)] = 4.0
    update_minutes: Annotated[float, Field(ge=0, le=1440)] = 10.0
    resolve_hours: Annotated[float, Field(ge=0.1, le=72)] = 3.0
    negative_rise: Annotated[float, Field(gt=0, lt=1)] = 0.25
    forecast_negative_share: Annotated[float, Field(gt=0, le=1)] = 0.6
    forecast_volume: Annotated[float, Field(gt=0, le=1e12)] | None = None
    silence_minutes: Annotated[float, Field(gt=0, le=10_080)] = 30.0
    grave_words: _Words = ()
    harm_words: _Words = ()
    link: Annotated[str, Field(pattern=r"^https?://\S{1,500}$")] | None = None
    terms: Annotated[tuple[Term, ...], Field(max_length=200)] = ()

    @model_validator(mode="after")
    def _terms_differ(self) -> Self:
        if len({term.query for term in self.terms}) < len(self.terms):
            raise ValueError("two terms have the same query")
        return self

    def queries(self) -> dict[str, str]:
        return {term.query: term.query for term in self.terms}

    def terms_of(self, watch: str) -> list[Term]:
        wanted = () if "term" in self.off else self.terms
        return [term for term in wanted if term.watches is None or watch in term.watches]
