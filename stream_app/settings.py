"""Settings, from options, then `WINDVANE_*` variables, then a TOML file."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    FiniteFloat,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict
from pydantic_settings import SettingsError as EnvironmentValueError

from models.events.parameters import Parameters
from producers.broker import Broker
from producers.feeds.options import Feed
from stream_app.alerts.rules import Rules
from stream_app.console.options import ConsoleSettings
from stream_app.delivery.channel import Channel
from stream_app.errors import ServiceError
from stream_app.monitoring.options import HttpSettings
from stream_app.pipeline.windows import Calendar
from stream_app.reading.options import ReadingSettings
from stream_app.results.options import ResultSettings
from stream_app.review.options import ReviewSettings

DEFAULT_FILE = Path("windvane.toml")
_DEFAULTS = Parameters()

UserPath = Annotated[Path, AfterValidator(Path.expanduser)]
Weight = Annotated[float, Field(ge=0, le=1)]
KafkaName = Annotated[str, Field(pattern=r"^[A-Za-z0-9._-]{1,200}$")]


def _divides_a_day(hours: int) -> int:
    if hours < 1 or 24 % hours:
        raise ValueError("it must be 1, 2, 3, 4, 6, 8, 12 or 24")
    return hours


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Watch(_Section):
    """A named subject. With no query it takes every post."""

    name: Annotated[str, Field(pattern=r"^[\w-]{1,64}$")]
    query: str | None = None
    stakes: Annotated[
        tuple[Annotated[str, Field(pattern=r"^\S(.*\S)?$", max_length=200)], ...],
        Field(max_length=100),
    ] = ()


class TextSettings(_Section):
    """The user's own word lists, as UTF-8 files."""

    dictionaries: tuple[UserPath, ...] = ()
    stop_words: tuple[UserPath, ...] = ()


class Focus(_Section):
    """A concern that the user names. With a built-in focus's name, it adds to that one."""

    name: Annotated[str, Field(pattern=r"^\w[\w -]{0,63}$")]
    examples: Annotated[
        tuple[Annotated[str, Field(min_length=2, max_length=300)], ...],
        Field(min_length=1, max_length=200),
    ]
    match_above: Weight = 0.4


class TopicSettings(_Section):
    """What a refit draws on. `synonyms` maps a word to the one that it is read as."""

    horizon_hours: Annotated[int, Field(ge=1, le=8760)] = 168
    most_posts: Annotated[int, Field(ge=100, le=100_000)] = 4000
    most_topics: Annotated[int, Field(ge=2, le=200)] = 40
    synonyms: dict[str, str] = {}

    def folded_synonyms(self) -> dict[str, str]:
        from models.text.cleaning import fold

        return {fold(word): fold(same) for word, same in self.synonyms.items()}


class LexiconSettings(_Section):
    """The user's sentiment word lists. Those under `files` say what they are by name or header."""

    bundled: bool = True
    files: tuple[UserPath, ...] = ()
    positive: tuple[UserPath, ...] = ()
    negative: tuple[UserPath, ...] = ()
    degree: tuple[UserPath, ...] = ()
    negation: tuple[UserPath, ...] = ()
    thresholds: tuple[FiniteFloat, FiniteFloat] | None = None


class EventSettings(_Section):
    """The clusterer's parameters that a desk may want to move."""

    join_above: Weight = _DEFAULTS.join_above
    merge_above: Weight = _DEFAULTS.merge_above
    vector_weight: Weight = _DEFAULTS.vector_weight
    idle_hours: Annotated[float, Field(gt=0, le=8760)] = _DEFAULTS.idle_hours

    def parameters(self) -> Parameters:
        return Parameters(**self.model_dump())


class KafkaSettings(Broker):
    """`group` starts the name of each role's consumer group."""

    posts_topic: (
        KafkaName | Annotated[tuple[KafkaName, ...], Field(min_length=1, max_length=100)]
    ) = "windvane.posts"
    enriched_topic: KafkaName = "windvane.enriched"
    group: KafkaName = "windvane"
    session_seconds: Annotated[float, Field(ge=6, le=300)] = 30

    @property
    def inputs(self) -> list[str]:
        """The topics that posts are read from. `produce` writes to the first."""
        topics = self.posts_topic
        return [topics] if isinstance(topics, str) else [*dict.fromkeys(topics)]

    @model_validator(mode="after")
    def _is_no_loop(self) -> Self:
        if self.enriched_topic in self.inputs:
            raise ValueError("`enriched_topic` is also a topic of posts")
        return self


class Settings(BaseSettings):
    """Everything that can be set. Unknown keys are errors."""

    model_config = SettingsConfigDict(
        frozen=True, extra="forbid", env_prefix="WINDVANE_", env_nested_delimiter="__"
    )

    db: SecretStr = SecretStr("windvane.db")
    timezone: ZoneInfo = ZoneInfo("Asia/Shanghai")
    model: UserPath | None = None
    device: Annotated[str, Field(pattern=r"^(cpu|torch-cpu|cuda(:\d+)?)$")] = "cpu"
    threads: Annotated[int, Field(ge=1, le=256)] | None = None
    author_key: Annotated[SecretStr, Field(min_length=16)] | None = None
    watches: Annotated[tuple[Watch, ...], Field(min_length=1)] = (Watch(name="all"),)
    window_hours: Annotated[int, AfterValidator(_divides_a_day)] = 4
    foci: Annotated[tuple[Focus, ...], Field(max_length=100)] = ()
    text: TextSettings = TextSettings()
    topics: TopicSettings = TopicSettings()
    lexicon: LexiconSettings = LexiconSettings()
    events: EventSettings = EventSettings()
    alerts: Rules = Rules()
    reading: ReadingSettings = ReadingSettings()
    review: ReviewSettings = ReviewSettings()
    console: ConsoleSettings = ConsoleSettings()
    feeds: Annotated[tuple[Feed, ...], Field(max_length=200)] = ()
    kafka: KafkaSettings = KafkaSettings()
    results: ResultSettings = ResultSettings()
    http: HttpSettings = HttpSettings()
    retention_days: Annotated[int, Field(ge=2, le=36_500)] | None = None
    channels: Annotated[tuple[Channel, ...], Field(max_length=50)] = ()

    @field_validator("channels")
    @classmethod
    def _channels_fit(
        cls, channels: tuple[Channel, ...], info: ValidationInfo
    ) -> tuple[Channel, ...]:
        if len({channel.name for channel in channels}) < len(channels):
            raise ValueError("two channels have the same name")
        known = {watch.name for watch in info.data.get("watches", ())}
        for channel in channels:
            if unknown := set(channel.watches or ()) - known:
                raise ValueError(f"`{channel.name}` names `{min(unknown)}`, which is no watch")
        return channels

    @field_validator("retention_days")
    @classmethod
    def _refits_fit(cls, days: int | None, info: ValidationInfo) -> int | None:
        hours = info.data.get("topics", TopicSettings()).horizon_hours
        if days and 24 * days < hours:
            raise ValueError(
                f"refits read {hours} hours; raise it, or lower `topics.horizon_hours`"
            )
        return days

    @field_validator("alerts")
    @classmethod
    def _terms_fit(cls, rules: Rules, info: ValidationInfo) -> Rules:
        known = {watch.name for watch in info.data.get("watches", ())}
        if unknown := {name for term in rules.terms for name in term.watches or ()} - known:
            raise ValueError(f"a term names `{min(unknown)}`, which is no watch")
        return rules

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if len({watch.name for watch in self.watches}) < len(self.watches):
            raise ValueError("two watches have the same name")
        return self

    @model_validator(mode="after")
    def _queries_parse(self) -> Self:
        named = {f"The query of the watch `{w.name}`": w.query for w in self.watches}
        named |= {f"The query of term {n}": t.query for n, t in enumerate(self.alerts.terms, 1)}
        for subject, query in named.items():
            if query is not None:
                from stream_app.query.parser import parse  # it loads the character tables

                parse(query, subject)
        return self

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings  # the file's values arrive as init settings

    def watch_names(self, only: str | None = None) -> list[str]:
        """Give every watch's name, or just `only` if it is one."""
        names = [watch.name for watch in self.watches]
        if only is not None and only not in names:
            raise ServiceError(f"There is no watch `{only}`; the settings have {', '.join(names)}.")
        return [only] if only else names

    def queries(self) -> dict[str, str | None]:
        return {watch.name: watch.query for watch in self.watches}

    def calendar(self) -> Calendar:
        return Calendar(self.timezone, self.window_hours)

    def thread_count(self) -> int:
        """Give the threads to enrich with. Past four, Python's share of the work limits them."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return self.threads or min(cores or 1, 4)


def load_settings(
    file: Path | None = None, db: str | None = None, broker: str | None = None
) -> Settings:
    """Read `file`, or `windvane.toml` if there is one. Raises ServiceError naming the bad key."""
    if file is None and DEFAULT_FILE.is_file():
        file = DEFAULT_FILE
    try:
        settings = Settings(**(read_toml(file) if file else {}))
        kafka = settings.kafka.model_dump() | ({"broker": broker} if broker else {})
        changes = {"kafka": KafkaSettings(**kafka)} | ({"db": SecretStr(db)} if db else {})
    except ValidationError as error:
        raise ServiceError(explain(error, "setting", "docs/settings.md")) from None
    except EnvironmentValueError as error:
        raise ServiceError(f"A WINDVANE_ variable must hold JSON: {error}.") from None
    return settings.model_copy(update=changes)


def read_toml(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_user_text(file))
    except tomllib.TOMLDecodeError as error:
        raise ServiceError(f"{file} is not valid TOML: {error}.") from None


def read_user_text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ServiceError(f"{file} is not UTF-8; save it as UTF-8.") from None


def explain(error: ValidationError, kind: str, page: str) -> str:
    """Put the first fault in one sentence, without its value, which may be a secret."""
    fault = error.errors()[0]
    key = ".".join(map(str, fault["loc"])) or "watches"
    if fault["type"] == "extra_forbidden":
        return f"There is no {kind} `{key}`; {page} lists them."
    return f"The {kind} `{key}` is wrong ({fault['msg']}); see {page}."
