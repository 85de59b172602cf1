"""Make sure that Kafka answers, and has the topics that a command needs."""

import time
from collections.abc import Collection
from contextlib import closing, suppress
from typing import Any

from kafka import KafkaAdminClient, KafkaProducer
from kafka.errors import KafkaError, TopicAlreadyExistsError, for_code

from producers.broker import Broker
from producers.errors import InputError

WAIT_MS = 10_000
_APPEAR_SECONDS = 8
_REPLICAS = 3


class BrokerAwayError(InputError):
    """The client cannot tell an outage from a refused login."""


def ensure_topics(broker: Broker, topics: Collection[str]) -> None:
    """Create the missing topics, or raise InputError naming each one that is still missing."""
    options = broker.client_options() | {"bootstrap_timeout_ms": WAIT_MS}
    try:
        with KafkaAdminClient(**options, request_timeout_ms=WAIT_MS) as admin:
            if not (missing := _missing(admin, topics)):
                return
            refusal = _create(admin, broker, missing)
            with closing(KafkaProducer(**options, max_block_ms=200)) as producer:
                deadline = time.monotonic() + _APPEAR_SECONDS
                while missing and time.monotonic() < deadline:
                    _demand(producer, missing)
                    missing = _missing(admin, missing)
    except KafkaError as error:
        raise BrokerAwayError(
            f"Kafka at {broker.broker} does not answer or refuses the connection "
            f"({type(error).__name__}); check --broker, and TLS and SASL under [kafka]."
        ) from None
    if missing:
        raise InputError(
            f"Kafka lacks {', '.join(missing)} and would not create any of them "
            f"({refusal or 'timed out'}); create each topic, or grant access to it."
        )


def _missing(admin: Any, topics: Collection[str]) -> list[str]:
    found = {topic["name"] for topic in admin.describe_topics([*topics]) if topic["partitions"]}
    return [topic for topic in dict.fromkeys(topics) if topic not in found]


def _create(admin: Any, broker: Broker, topics: Collection[str]) -> str | None:
    """Give the name of the broker's refusal, if there is one."""
    try:
        replicas = broker.replicas or min(len(admin.describe_cluster()["brokers"]), _REPLICAS)
        shape = {"num_partitions": broker.partitions, "replication_factor": replicas}
        answer = admin.create_topics(dict.fromkeys(topics, shape), raise_errors=False)
    except KafkaError as error:
        return type(error).__name__
    errors = (for_code(topic["error_code"]) for topic in answer["topics"] if topic["error_code"])
    return next((error.__name__ for error in errors if error is not TopicAlreadyExistsError), None)


def _demand(producer: Any, topics: Collection[str]) -> None:
    """Wait a moment. A broker that refuses to create a topic may still make it on demand."""
    for topic in topics:
        with suppress(KafkaError):
            producer.partitions_for(topic)
