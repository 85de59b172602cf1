"""Decide which channels get a message, inside the transaction that raises it."""

from collections.abc import Iterable, Sequence
from datetime import tzinfo

from msgspec.structs import replace

from stream_app.delivery.channel import SEVERITIES, Channel
from stream_app.delivery.message import Message
from stream_app.pipeline.windows import milliseconds, wall_time
from stream_app.store.outbox import Outbox, Transaction


def enqueue(
    connection: Transaction, channels: Sequence[Channel], messages: Iterable[Message], zone: tzinfo
) -> None:
    """Write a row for each channel that wants each message. Its times will read in `zone`."""
    if not channels:
        return
    now = wall_time()
    for message in messages:
        local = _in_zone(message, zone)
        for channel in channels:
            outbox = Outbox(connection, channel.name)
            if _wants(channel, message, outbox):
                outbox.add(local, now)


def _wants(channel: Channel, message: Message, outbox: Outbox) -> bool:
    if message.kind == "test":
        return True
    watched = channel.watches is None or message.watch in channel.watches
    if message.kind == "summary":
        return watched and message.rule in channel.summaries
    if message.status == "resolved":
        return outbox.first_news(message.subject) is not None
    ruled = channel.rules is None or message.rule in channel.rules
    grave = SEVERITIES.index(message.severity) >= SEVERITIES.index(channel.least_severity)
    if watched and ruled and grave:
        return True
    # A channel follows what it has heard of, even if the severity or the settings change.
    first = outbox.first_news(message.subject)
    return first is not None and first < milliseconds(message.at)


def _in_zone(message: Message, zone: tzinfo) -> Message:
    return replace(
        message,
        at=message.at.astimezone(zone),
        started_at=message.started_at.astimezone(zone),
        quotes=tuple(replace(quote, time=quote.time.astimezone(zone)) for quote in message.quotes),
    )
