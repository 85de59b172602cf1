"""Make one attempt on one channel."""

import uuid
from datetime import UTC, datetime, tzinfo
from threading import Event

from producers.web import NoReplyError
from stream_app.delivery.channel import Channel, Kind
from stream_app.delivery.message import Message, Parcel
from stream_app.delivery.services.alertmanager import Alertmanager
from stream_app.delivery.services.chat import DingTalk, Feishu, Slack, WeCom
from stream_app.delivery.services.contract import Outcome, Service
from stream_app.delivery.services.webhook import Webhook
from stream_app.delivery.transport import post
from stream_app.errors import ServiceError

_SERVICES: dict[Kind, type[Service]] = {
    "webhook": Webhook,
    "dingtalk": DingTalk,
    "wecom": WeCom,
    "feishu": Feishu,
    "slack": Slack,
    "alertmanager": Alertmanager,
}


def service_for(channel: Channel) -> Service:
    """Raises ServiceError if the channel's variables are unset or wrong."""
    return _SERVICES[channel.kind](channel)


def send(service: Service, parcel: Parcel, seconds: float, abandon: Event) -> Outcome:
    try:
        return service.judge(post(service.request(parcel), seconds, abandon))
    except NoReplyError as error:
        return Outcome("unknown" if error.may_have_arrived else "failed", str(error))


def send_test(channel: Channel, zone: tzinfo = UTC, seconds: float = 10) -> Outcome:
    """Send a test message now, past routing, quiet hours and the outbox. It is tried once."""
    try:
        service = service_for(channel)
    except ServiceError as error:
        return Outcome("failed", str(error))
    now = datetime.now(zone)
    message = Message(
        id=f"test-{uuid.uuid4().hex}",
        kind="test",
        watch="windvane",
        rule="test",
        at=now,
        started_at=now,
        title=channel.name,
        body={"en": "This channel works. Nothing has happened.", "zh": "通道正常，这不是告警。"},
    )
    return send(service, Parcel(message.id, (message,)), seconds, Event())
