"""The queue of window jobs."""

from sqlalchemy import Connection, bindparam, delete, func, select

from stream_app.pipeline.windows import Job
from stream_app.store.schema import (
    fits,
    gripes,
    jobs,
    labels,
    review_items,
    review_posts,
    subject_hours,
    summaries,
    topics,
    watches,
)


class JobQueue:
    """Works through one open transaction."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def heads(self) -> list[tuple[str, int, Job]]:
        """Give the name, the id and the next job of each watch that has one."""
        rows = self._connection.execute(_HEADS)
        return [(name, watch, Job(*job)) for name, watch, *job in rows]

    def waiting(self) -> int:
        return self._connection.scalar(select(func.count()).select_from(jobs)) or 0

    def sequences(self) -> dict[str, int]:
        """Give the number of each watch's latest post."""
        rows = self._connection.execute(select(watches.c.name, watches.c.sequence))
        return {row.name: row.sequence for row in rows}

    def holds(self, watch: int, job: Job) -> bool:
        return self._connection.scalar(_HELD, {"w": watch, "n": job.number}) is not None

    def finish(self, watch: int, job: Job) -> bool:
        """Take a job off the queue. False means that another process has done it."""
        return self._connection.execute(_FINISH, {"w": watch, "n": job.number}).rowcount == 1

    def stale_drafts(self, watch: int, job: Job) -> int | None:
        """Give the start of the earliest draft that a job must not build on."""
        cutoff = job.cutoff if job.partial else -1
        start: int | None = self._connection.scalar(_STALE, {"w": watch, "cutoff": cutoff})
        return start

    def withdraw_drafts(self, watch: int, job: Job) -> None:
        """Delete what drafts worked out, so that the results never depend on when they ran.

        Their summaries stay until they are replaced.
        """
        if self._connection.scalar(_HELD.with_for_update(), {"w": watch, "n": job.number}) is None:
            return
        if (start := self.stale_drafts(watch, job)) is not None:
            for table, drafted in (
                (labels, labels.c.post >= start.to_bytes(6)),
                (subject_hours, subject_hours.c.hour >= start),
                (topics, topics.c.fitted > start),
                (fits, fits.c.end > start),
                (gripes, gripes.c.post >= start.to_bytes(6)),
                (review_items, review_items.c.listed_at > start),
                (review_posts, review_posts.c.added_at > start),
            ):
                self._connection.execute(delete(table).where(table.c.watch == watch, drafted))


_NEXT = jobs.alias()
_HEADS = (
    select(watches.c.name, watches.c.id, *jobs.c[Job._fields])
    .join_from(watches, jobs, jobs.c.watch == watches.c.id)
    .where(
        jobs.c.number
        == select(func.min(_NEXT.c.number)).where(_NEXT.c.watch == watches.c.id).scalar_subquery()
    )
    .order_by(watches.c.name)
)
_THE_JOB = jobs.c.watch == bindparam("w"), jobs.c.number == bindparam("n")
_HELD, _FINISH = select(jobs.c.number).where(*_THE_JOB), delete(jobs).where(*_THE_JOB)
_STALE = select(func.min(summaries.c.start)).where(
    summaries.c.watch == bindparam("w"),
    summaries.c.partial,
    summaries.c.kind == "window",
    summaries.c.cutoff != bindparam("cutoff"),
)
