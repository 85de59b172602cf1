"""TLS, SASL and the making of topics, through a gateway in front of the mock cluster."""

import json

import pytest

from producers.broker import Broker
from producers.errors import InputError
from producers.topics import ensure_topics
from tests.end_to_end.test_kafka import worker
from tests.support.commands import KEY, contents, tally, wait_until, windvane, write_lines
from tests.support.fleet import mock_cluster
from tests.support.gateway import PASSWORD, USER, certificate, gateway

TLS = {"ca_file": "broker.pem", "certificate_file": "client.pem", "key_file": "client.key"}
LOGIN = {"username": USER, "password": PASSWORD}


@pytest.fixture
def address():
    with mock_cluster("a:1", "b:1", "c:1") as (_, address):
        yield address


@pytest.mark.parametrize("login", [LOGIN, {}], ids=["SCRAM over TLS", "TLS alone"])
def test_every_client_reaches_a_secured_broker(address, login, demo_posts, monkeypatch):
    with gateway(address, tls=True, sasl=bool(login)) as secured:
        monkeypatch.setenv("WINDVANE_KAFKA", json.dumps({"broker": secured.address} | TLS | login))
        monkeypatch.setenv("WINDVANE_AUTHOR_KEY", KEY)
        windvane("produce", write_lines("posts.jsonl", demo_posts[:50]))
        with worker() as process:
            wait_until(lambda: tally("kafka.db") == 50, process)
            wait_until(lambda: not contents("kafka.db", ["results"])["results"], process)


def test_a_plain_password_travels_only_over_tls_unless_that_is_turned_off(address):
    assert Broker(**LOGIN, mechanism="PLAIN").client_options()["security_protocol"] == "SASL_SSL"
    with gateway(address, sasl=True) as bare:
        ensure_topics(Broker(broker=bare.address, **LOGIN, mechanism="PLAIN", tls=False), ["a"])


@pytest.mark.parametrize(
    "wrong", [{"password": "not the password"}, {"ca_file": "other.pem"}], ids=["password", "CA"]
)
def test_a_refused_connection_is_one_sentence_with_no_secret(address, wrong, monkeypatch):
    monkeypatch.setattr("producers.topics.WAIT_MS", 1500)
    certificate("other")
    with gateway(address, tls=True, sasl=True) as secured, pytest.raises(InputError) as refusal:
        ensure_topics(Broker(broker=secured.address, **TLS | LOGIN | wrong), ["a"])
    assert "TLS and SASL" in str(refusal.value)
    assert "password" not in str(refusal.value)


def test_missing_topics_are_created_with_no_more_replicas_than_brokers(address):
    with gateway(address, topics={"a": None}, creates=True) as open_handed:
        ensure_topics(Broker(broker=open_handed.address, partitions=5), ["a", "b", "c"])
    assert open_handed.topics == {"a": None, "b": (5, 1), "c": (5, 1)}


def test_topics_that_cannot_be_created_are_all_named(address, monkeypatch):
    monkeypatch.setattr("producers.topics._APPEAR_SECONDS", 1)
    with gateway(address, topics={"a": None}) as strict, pytest.raises(InputError) as refusal:
        ensure_topics(Broker(broker=strict.address), ["a", "b", "c"])
    assert "lacks b, c and" in str(refusal.value)
    assert "TopicAuthorizationFailed" in str(refusal.value)
