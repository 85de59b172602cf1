"""The `[results]` settings. Every command imports this, so it stays light."""

from typing import TYPE_CHECKING, Annotated, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr

from stream_app.errors import ServiceError

if TYPE_CHECKING:
    from stream_app.settings import Settings

Kind = Literal["posts", "events", "summaries", "alerts", "rejects"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9._-]{1,200}$")]
_Topic = Annotated[bool | _Name, Field(union_mode="left_to_right")]  # a variable's "false" is off


class ResultSettings(BaseModel):
    """Each kind takes a topic's name, true for the default name, or false."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    posts: _Topic = True
    events: _Topic = True
    summaries: _Topic = True
    alerts: _Topic = True
    rejects: _Topic = True
    least_event_posts: Annotated[int, Field(ge=1)] = 5
    lang: Literal["en", "zh"] = "en"

    _topics: dict[Kind, str] = PrivateAttr(default_factory=dict)

    def topics(self) -> dict[Kind, str]:
        """Give the topic of each kind of result that is published: none, before `publishing`."""
        return self._topics


def publishing(settings: Settings) -> Settings:
    """Give the settings of a Kafka worker. Only under these are results queued."""
    kafka, results = settings.kafka, settings.results.model_copy()
    results._topics = {
        kind: f"{kafka.group}.results.{kind}" if chosen is True else chosen
        for kind in KINDS
        if (chosen := getattr(results, kind))
    }
    for kind, topic in results.topics().items():
        if topic in (*kafka.inputs, kafka.enriched_topic):
            raise ServiceError(
                f"`results.{kind}` names {topic}, which the worker reads; choose another topic."
            )
    return settings.model_copy(update={"results": results})
