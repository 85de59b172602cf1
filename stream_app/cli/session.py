"""What `run` and `demo` share: a store, a server and channels around an embedded run."""

import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from typer import Exit

from producers.feeds.supervisor import Supervisor
from producers.lines import Record
from stream_app.cli.alert_wording import alert_phrases
from stream_app.cli.closing import print_report
from stream_app.cli.terminal import progress, say
from stream_app.cli.wording import phrases
from stream_app.delivery.dispatcher import Dispatcher
from stream_app.monitoring.server import serving
from stream_app.runtime.embedded import EmbeddedRun
from stream_app.runtime.stopping import stopping_gently
from stream_app.settings import Settings
from stream_app.store.database import Store

_SENDING_SECONDS, _PARTING_SECONDS = 60, 5


@dataclass(frozen=True)
class Manner:
    endless: bool = False
    """Whether a signal is the usual way for it to end."""
    sends: bool = False
    takes_posts: bool = False
    any_port: bool = False


class Session:
    """Once a signal has asked it to stop, the steps that are left do nothing."""

    url: str | None

    def __init__(
        self, store: Store, settings: Settings, watch: str | None, lang: str | None
    ) -> None:
        self._store, self._settings, self._lang = store, settings, lang
        self._names, self._words = settings.watch_names(watch), phrases(lang)
        self.monitor = EmbeddedRun(store, settings)
        self._signals: list[int] = []
        self._reported: int | None = None

    @property
    def stopped(self) -> bool:
        return self.monitor.inlet.stopping

    @contextmanager
    def opened(self, manner: Manner) -> Iterator[None]:
        """Serve and send meanwhile, and report at the end."""
        monitor, settings, words = self.monitor, self._settings, self._words
        sending = settings if manner.sends else settings.model_copy(update={"channels": ()})
        sink = monitor.inlet if manner.takes_posts else None
        try:
            with ExitStack() as stack:
                if manner.endless:
                    self._signals = stack.enter_context(stopping_gently(self._stop))
                self.url = stack.enter_context(
                    serving(settings, monitor.pulse, self._store, sink, manner.any_port)
                )
                stack.callback(monitor.inlet.abandon)
                dispatcher = stack.enter_context(Dispatcher(self._store, sending))
                if self.url:
                    say(words.serving.format(self.url))
                yield
                unsent = dispatcher.drain(_PARTING_SECONDS if self.stopped else _SENDING_SECONDS)
        except KeyboardInterrupt:
            say(f"{words.counts(monitor.counts)} {words.stopped}")
            raise Exit(130) from None
        except Exception:
            if monitor.counts.read:
                say(words.counts(monitor.counts))
            raise
        self.report()
        if unsent:
            say(alert_phrases(self._lang).waiting.format(unsent))
        elif settings.channels and not manner.sends:
            say(alert_phrases(self._lang).unsent)

    def read(
        self,
        records: Iterable[Record],
        total: Callable[[], int | None] = lambda: None,
        endless: bool = False,
        last: bool = True,
    ) -> None:
        if self.stopped:
            return
        words, warned = self._words, False
        with progress() as show, closing(self.monitor.run(records, endless, last)) as commits:
            for counts in commits:
                show(words.reading, counts.read, total(), words.posts.format(counts.read))
                if self.stopped and not warned:
                    say(words.stopping)
                    warned = True

    def insist_on_the_end(self, endless: bool) -> None:
        """Fail if a signal cut the input short, unless it is a pipe whose service was stopped."""
        if self.stopped and not (endless and self._signals[0] == signal.SIGTERM):
            raise KeyboardInterrupt

    def listen(self, supervisor: Supervisor | None = None) -> None:
        """Take live posts until the supervisor is done, or else until a signal comes."""
        supervisor = supervisor or Supervisor([], self.monitor.inlet)

        def no_records() -> Iterator[Record]:
            supervisor.run()
            yield from ()

        try:
            self.read(no_records(), endless=True)
        finally:
            supervisor.stop()

    def summarise(self) -> None:
        if self.stopped:
            return
        with progress() as show:
            jobs = 0
            for waiting in self.monitor.finish():
                jobs = max(jobs, waiting)
                show(self._words.summarising, jobs - waiting, jobs, "")
                if self.stopped:
                    break

    def report(self) -> None:
        """Print the counts, events and alerts, unless nothing has come since they were printed."""
        if self._reported != (read := self.monitor.counts.read):
            self._reported, calendar = read, self._settings.calendar()
            print_report(self._store, self.monitor, self._names, calendar, self._lang)

    def _stop(self) -> None:
        self.monitor.inlet.stopping = True
