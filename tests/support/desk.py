"""Track posts, run their jobs and export the results, all in the test's own process."""

from msgspec.structs import replace

from stream_app.exports.catalogue import EXPORTS
from stream_app.exports.request import Request
from stream_app.jobs.runner import JobRunner
from stream_app.pipeline.track import Tracker
from stream_app.settings import Settings
from stream_app.store.queries import Queries


class Desk:
    def __init__(self, store, **settings):
        self.store, self.settings = store, Settings(**settings)
        self.tracker, self.runner = Tracker(store, self.settings), JobRunner(store, self.settings)

    def take(self, batch, start=0, end=None):
        self.tracker.track([replace(batch, entries=batch.entries[start:end])])
        return self

    def work(self, settle=True, **options):
        if settle:
            self.runner.settle(["all"], **options)
        while self.runner.step():
            pass
        return self

    def export(self, kind="summaries", **options):
        with self.store.read() as connection:
            request = Request(Queries(connection), None, self.settings.calendar(), **options)
            columns, rows = EXPORTS[kind].columns, EXPORTS[kind].rows(request)
            return [dict(zip(columns, row, strict=True)) for row in rows]
