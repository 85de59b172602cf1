import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.encoder.reader import Reader
from producers.post import parse_post
from stream_app.errors import ServiceError
from stream_app.pipeline.records import MAX_MESSAGE_BYTES, pack, unpack
from stream_app.settings import Settings

POST = {"text": "台风来了", "created_at": "2025-08-19 10:00", "author": "a-real-name"}


def test_no_raw_author_leaves_enrich(enrich):
    [batch] = enrich(
        [POST, POST | {"text": "走了"}, POST | {"created_at": "?"}, b'{"author": "a-real-name"']
    )
    assert b"a-real-name" not in b"".join(pack(batch))
    assert len({entry.post.author for entry in batch.entries}) == 1
    assert [reject.cause for reject in batch.rejects] == ["bad_time", "bad_json"]
    assert batch.entries[0].post.id != parse_post(POST, Settings().timezone).id


def test_nan_as_pandas_writes_it_is_a_missing_value(enrich):
    nan = float("nan")
    [batch] = enrich([POST | {"id": nan, "text": text} for text in ("台风", "暴雨", nan)])
    assert len({entry.post.key for entry in batch.entries}) == 2
    assert [reject.cause for reject in batch.rejects] == ["no_text"]


@given(
    st.lists(
        st.none() | st.binary() | st.text(st.characters()).map(lambda t: POST | {"text": t}),
        min_size=1,
    )
)
def test_every_record_is_a_post_or_a_reject_and_survives_the_wire(enrich, records):
    [batch] = enrich(records)
    assert len(batch.entries) + len(batch.rejects) == len(records)
    assert [unpack(message) for message in pack(batch)] == [batch]


def test_large_batches_are_split_in_order_under_the_size_limit(enrich):
    longest = [POST | {"text": f"{n:02}" + "台风来了。" * 3999} for n in range(14)]
    [batch] = enrich([*longest, None, POST | {"text": "😭" * 19_000}])
    messages = list(pack(msgspec.structs.replace(batch, unmatched=5)))
    parts = [unpack(message) for message in messages]
    assert len(messages) > 1
    assert max(map(len, messages)) <= MAX_MESSAGE_BYTES
    assert tuple(entry for part in parts for entry in part.entries) == batch.entries
    assert [reject.cause for part in parts for reject in part.rejects] == ["tombstone", "oversized"]
    assert sum(part.unmatched for part in parts) == 5


def test_a_batch_from_a_newer_release_is_not_mistaken_for_rubbish():
    with pytest.raises(ServiceError, match="upgrade"):
        unpack(msgspec.msgpack.encode({"format": 2}))


def test_a_post_that_breaks_a_model_is_rejected_alone(enrich, monkeypatch):
    read = Reader.read

    def fragile(self, posts):
        if any("毒药" in post.body for post in posts):
            raise IndexError("毒药")
        return read(self, posts)

    monkeypatch.setattr(Reader, "read", fragile)
    texts = "早上好", "一颗毒药", "晚上好"
    [batch] = enrich([{"id": text, "text": text, "created_at": "2025-03-01"} for text in texts])
    assert [entry.post.id for entry in batch.entries] == ["早上好", "晚上好"]
    assert [(reject.id, reject.cause) for reject in batch.rejects] == [("一颗毒药", "model_failed")]
    assert batch.unmatched == 0


def test_a_model_that_fails_on_everything_rejects_nothing(enrich, monkeypatch):
    monkeypatch.setattr(Reader, "read", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        enrich([{"text": "早上好", "created_at": "2025-03-01"}])
