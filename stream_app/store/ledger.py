"""What track reads and writes inside its transaction."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

from msgspec import json
from msgspec.structs import astuple, replace
from sqlalchemy import Connection, Select, bindparam, case, delete, select, update

from models.events.single_pass import Changes, PostFeatures
from stream_app.errors import ServiceError
from stream_app.pipeline.records import Counts, EnrichedPost, Entry, Reject
from stream_app.pipeline.windows import DAY, Calendar, Job, Windows, wall_time
from stream_app.store import schema
from stream_app.store.bulk import VALUES, StoredRow, matching, upsert
from stream_app.store.rollups import add_to_rollups
from stream_app.store.schema import (
    COUNTERS,
    DROPPED,
    HAS_TEXT,
    centroids,
    events,
    facts,
    lots,
    memberships,
    posts,
    watches,
)

_POST_FIELDS = EnrichedPost.__struct_fields__
_GROW_LOT = (
    update(lots)
    .where(lots.c.watch == bindparam("w"), lots.c.start == bindparam("day"))
    .where(lots.c.stored == bindparam("today"))
    .values(after=b"")
)


@dataclass(frozen=True)
class WatchRow:
    """A watch's place in its stream. `model` has made its vectors since post `model_since`."""

    id: int
    sequence: int
    model: str
    model_since: int
    watermark: int
    lanes: str


class Ledger:
    """Writes through one open transaction."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def key_fingerprint(self) -> str | None:
        query = select(facts.c.value).where(facts.c.name == "author_key")
        fingerprint: str | None = self.connection.scalar(query)
        return fingerprint

    def check_key(self, fingerprint: str) -> None:
        """Record the first author key, and refuse any other."""
        upsert(self.connection, facts, [("author_key", fingerprint)])
        if self.key_fingerprint() != fingerprint:
            raise ServiceError(
                "This store's authors were hashed with another key; "
                "give every process the store's own `author_key`."
            )

    def lock_watch(self, name: str) -> WatchRow:
        """Read a watch's row, making it if need be, and hold it until the transaction ends."""
        columns = (watches.c[field.name] for field in fields(WatchRow))
        query = select(*columns).where(watches.c.name == name).with_for_update()
        if (row := self.connection.execute(query).first()) is None:
            zeros = ("sequence", "model_since", "watermark", *COUNTERS)
            new = (name, "", "{}", *[0] * len(zeros))
            upsert(self.connection, watches, [new], columns=("name", "model", "lanes", *zeros))
            row = self.connection.execute(query).one()
        return WatchRow(*row)

    def save_watch(self, watch: WatchRow) -> None:
        self.connection.execute(update(watches).where(watches.c.id == watch.id), asdict(watch))

    def windows(self, watch: int) -> Windows:
        query = select(schema.windows.c.state).where(schema.windows.c.watch == watch)
        return json.decode(self.connection.scalar(query) or "{}", type=Windows)

    def save_windows(self, watch: int, windows: Windows, jobs: Sequence[Job]) -> None:
        state = json.encode(windows).decode()
        upsert(self.connection, schema.windows, [(watch, state)], "replace")
        upsert(self.connection, schema.jobs, [(watch, *job) for job in jobs])

    def add_counts(self, watch: int, counts: Counts) -> None:
        sums = {name: watches.c[name] + count for name, count in asdict(counts).items()}
        self.connection.execute(update(watches).where(watches.c.id == watch).values(sums))

    def add_rejects(self, rejects: Sequence[Reject]) -> list[Reject]:
        """Store the rejects not yet stored, and give them."""
        new, key = {reject.key: reject for reject in rejects}, schema.rejects.c.key
        for row in matching(self.connection, select(key).where(key.in_(VALUES)), [*new]):
            del new[row.key]
        rows = [astuple(reject) for reject in new.values()]
        upsert(self.connection, schema.rejects, rows, columns=Reject.__struct_fields__)
        return [*new.values()]

    def add_posts(self, watch: int, entries: Sequence[Entry]) -> list[Entry]:
        """Store the posts not yet stored, and give the entries that are new to the watch."""
        stored, members = self._stored(watch, entries)
        fresh: list[Entry] = []
        new, shared = [], {}
        for entry in entries:
            post = entry.post
            key = stored.get(post.key) or stored.get(post.text_key) or stored.get(entry.alias)
            if key is None:
                key = stored[post.key] = stored[post.text_key] = post.key
                new.append(astuple(post))
            elif key in members:
                continue
            else:
                shared[key] = len(fresh)
            members.add(key)
            fresh.append(entry)
        # In key order, so that two trackers whose watches share posts seldom deadlock.
        if upsert(self.connection, posts, sorted(new), columns=_POST_FIELDS) < len(new):
            return self.add_posts(watch, entries)  # another tracker has just stored some
        # Where another watch stored the post first, its version stands, and a restart will see it.
        for row in self._matching(select(*posts.c[_POST_FIELDS]), "key", list(shared)):
            entry, post = fresh[shared[row.key]], EnrichedPost(*row)
            if not post.id:
                post = self._revived(post, entry.post)
            if post.model != entry.post.model:
                post = replace(post, vector=b"")
            fresh[shared[row.key]] = replace(entry, post=post)
        return fresh

    def add_changes(
        self,
        watch: int,
        first: int,
        batch: Sequence[EnrichedPost],
        changes: Changes,
        voices: Sequence[str],
        calendar: Calendar,
    ) -> None:
        """Record the events that the posts from number `first` joined, and what became of them."""
        assigned = zip(batch, changes.events, changes.copies, map(str, voices), strict=True)
        members = [
            (watch, sequence, post.key, event or None, copy, voice)
            for sequence, (post, event, copy, voice) in enumerate(assigned, first)
        ]
        upsert(self.connection, memberships, members)
        self._add_to_lots(watch, first, batch, calendar)
        add_to_rollups(self.connection, watch, batch, changes, voices, calendar)
        self.save_events(watch, changes)

    def save_events(self, watch: int, changes: Changes) -> None:
        connection = self.connection
        live = [(watch, c.id, c.id, c.first_seen, c.last_seen, None, None) for c in changes.changed]
        ended = [
            (watch, e.id, e.id, e.first_seen, e.last_seen, e.sequence, e.into or None)
            for e in changes.ended
        ]
        upsert(connection, events, live + ended, "replace")
        upsert(connection, centroids, [(watch, c.id, c.state) for c in changes.changed], "replace")
        if ended:
            gone = delete(centroids).where(
                centroids.c.watch == watch, centroids.c.event == bindparam("gone")
            )
            connection.execute(gone, [{"gone": ending.id} for ending in changes.ended])
        if merges := [{"gone": e.id, "into": e.into} for e in changes.ended if e.into]:
            moved = update(events).where(
                events.c.watch == watch, events.c.root == bindparam("gone")
            )
            connection.execute(moved.values(root=bindparam("into")), merges)

    def retire_all(self, watch: int, sequence: int) -> None:
        live = select(centroids.c.event).where(centroids.c.watch == watch)
        retired = update(events).where(events.c.watch == watch, events.c.id.in_(live))
        self.connection.execute(retired.values(ended=sequence))
        for table in (centroids, schema.choruses, schema.dossiers):
            self.connection.execute(delete(table).where(table.c.watch == watch))

    def centroids(self, watch: int) -> Iterator[bytes]:
        query = select(centroids.c.state).where(centroids.c.watch == watch)
        yield from self.connection.scalars(query)

    def recent_posts(
        self, watch: int, after: int, model: str
    ) -> tuple[list[PostFeatures], list[bool]]:
        """Give the watch's posts after a sequence number, and which are copies.

        A vector from another model is left out. A post without its text passes for a copy, which
        teaches the clusterer nothing.
        """
        post, vector = posts.c, case((posts.c.model == model, posts.c.vector), else_=b"")
        query = (
            select(post.created_at, post.words, post.hashtags, vector, post.fingerprint)
            .add_columns((memberships.c.copy | ~HAS_TEXT).label("copy"))
            .join_from(memberships, posts, post.key == memberships.c.post)
            .where(memberships.c.watch == watch, memberships.c.sequence > after)
            .order_by(memberships.c.sequence)
        )
        rows = self.connection.execute(query).all()
        return [PostFeatures(*row[:-1]) for row in rows], [row.copy for row in rows]

    def recent_texts(self, watch: int, after: int) -> list[str]:
        query = (
            select(posts.c.text)
            .join_from(memberships, posts, posts.c.key == memberships.c.post)
            .where(memberships.c.watch == watch, memberships.c.sequence > after)
        )
        return list(self.connection.scalars(query.order_by(memberships.c.sequence)))

    def _revived(self, stub: EnrichedPost, whole: EnrichedPost) -> EnrichedPost:
        """Give a post its text again, for a watch that is new to it."""
        values = {name: getattr(whole, name) for name in (*DROPPED, "model")}
        self.connection.execute(update(posts).where(posts.c.key == stub.key).values(values))
        return replace(stub, **values)

    def _add_to_lots(
        self, watch: int, first: int, batch: Sequence[EnrichedPost], calendar: Calendar
    ) -> None:
        today, last = wall_time() // DAY * DAY, first + len(batch) - 1
        days = set(map(calendar.day, {calendar.hour(post.created_at) for post in batch}))
        rows = [(watch, start, today, end, first, last, b"") for start, end in sorted(days)]
        if upsert(self.connection, lots, rows) < len(rows):
            grown = [{"w": watch, "day": day.start, "today": today, "last": last} for day in days]
            self.connection.execute(_GROW_LOT, grown)

    def _stored(
        self, watch: int, entries: Sequence[Entry]
    ) -> tuple[dict[bytes, bytes], set[bytes]]:
        """Map both keys of each known post to its `key`, and give those that the watch has."""
        stored, members = {}, set()
        joined = (memberships.c.watch == watch) & (memberships.c.post == posts.c.key)
        query = select(posts.c.key, posts.c.text_key, memberships.c.sequence)
        query = query.outerjoin_from(posts, memberships, joined)
        for column in ("key", "text_key"):
            values = [getattr(entry.post, column) for entry in entries]
            if column == "text_key":
                values += [entry.alias for entry in entries if entry.alias]
            for key, text_key, sequence in self._matching(query, column, values):
                stored[key] = stored[text_key] = key
                if sequence is not None:
                    members.add(key)
        return stored, members

    def _matching(
        self, query: Select[*tuple[Any, ...]], column: str, values: Sequence[bytes]
    ) -> Iterator[StoredRow]:
        query = query.where(posts.c[column].in_(VALUES))
        return matching(self.connection, query, values)
