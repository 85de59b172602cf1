"""`windvane run` and `windvane demo`."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from producers.errors import InputError
from producers.hints import Hints
from stream_app.cli.inputs import open_inputs, reads_files
from stream_app.cli.live import Every, Follow, LiveInputs, Origins, Stay, at_a_terminal
from stream_app.cli.options import Config, Database, Language, Notify, WatchName
from stream_app.cli.serve import asked_to_serve
from stream_app.cli.terminal import say
from stream_app.errors import ServiceError

if TYPE_CHECKING:
    from producers.lines import Record

_DEMO_STORE = "windvane-demo.db"

Speed = Annotated[
    float | None,
    Option(
        min=0.01, metavar="N", help="Replay at N times the pace at which the posts were written."
    ),
]


@reads_files
def run(
    hints: Hints,
    inputs: LiveInputs = None,
    follow: Follow = False,
    every: Every = 60,
    speed: Speed = None,
    notify: Notify = False,
    serve: Annotated[
        bool | None,
        Option(
            "--serve/--no-serve",
            help="Serve the console, the API and metrics, and take posts at POST /api/posts. "
            "Default: only if `http.address` is set, or with --stay on files.",
        ),
    ] = None,
    stay: Stay = None,
    config: Config = None,
    db: Database = None,
    watch: WatchName = None,
    lang: Language = None,
) -> None:
    """Monitor files, live feeds or posts sent over HTTP, with no broker."""
    from producers.feeds.supervisor import Supervisor
    from producers.pacing import paced
    from stream_app.cli.session import Manner, Session
    from stream_app.cli.wording import phrases
    from stream_app.monitoring.feeds import FeedCollector
    from stream_app.settings import load_settings
    from stream_app.store.cursors import StoredCursors
    from stream_app.store.database import Store

    settings = load_settings(config, db)
    origins, zone = Origins.of(inputs or (), follow, every, settings), settings.timezone
    settings = asked_to_serve(settings, True if stay and not origins.live else serve)
    stays = origins.stays(stay, serve, settings.http.wanted)
    if speed and not origins.files:
        raise InputError("--speed paces files that are read once; leave it out for live inputs.")
    replay = open_inputs(origins.files, hints, zone, notify, lang) if origins.files else None
    endless = stays or origins.live or bool(replay and replay.endless)
    takes_posts = settings.http.wanted and (endless or bool(serve))
    sends = takes_posts or origins.live or bool(replay and replay.audible)
    settings.watch_names(watch)
    with Store(settings.db.get_secret_value()) as store:
        session = Session(store, settings, watch, lang)
        cursors, once = StoredCursors(store), not stays
        sources = origins.sources(cursors, hints, zone, notify, once, lang) if origins.live else []
        supervisor = Supervisor(sources, session.monitor.inlet, once)
        session.monitor.pulse.registry.register(FeedCollector(supervisor.failures))
        with session.opened(Manner(endless, sends, takes_posts)):
            if replay:
                records = paced(replay, speed, zone) if speed else replay
                last = not (stays or origins.live)
                session.read(records, lambda: replay.count, replay.endless, last)
                session.insist_on_the_end(replay.endless)
            if replay and stays and not origins.live:
                session.summarise()
                session.report()
                say(phrases(lang).staying.format(session.url))
            elif stays:
                say(phrases(lang).listening(origins, session.url))
            if stays or origins.live:
                session.listen(supervisor)
            session.summarise()
    if not stays and session.monitor.counts.rejected == session.monitor.counts.read > 0:
        raise Exit(1)


def demo(
    db: Annotated[str, Option("--db", help="Where to store the demo.")] = _DEMO_STORE,
    speed: Speed = None,
    serve: Annotated[
        bool | None,
        Option("--serve/--no-serve", help="Serve the console. Default: at a terminal."),
    ] = None,
    stay: Annotated[
        bool | None,
        Option(
            "--stay/--once",
            help="Play it live in the console until Ctrl-C; or at full speed, and exit. "
            "Default: stay at a terminal, or with --serve.",
        ),
    ] = None,
    browser: Annotated[bool, Option(help="At a terminal, open the console in a browser.")] = True,
    config: Config = None,
    lang: Language = None,
) -> None:
    """Play a synthetic scenario in the console: three days of a fictional typhoon."""
    from producers.demo import scenario, showing
    from producers.pacing import paced
    from stream_app.cli.browser import open_console
    from stream_app.cli.session import Manner, Session
    from stream_app.cli.wording import phrases
    from stream_app.settings import load_settings
    from stream_app.store.database import Store

    posts, words = scenario.records(), phrases(lang)
    say(words.demo)
    stays = (at_a_terminal() if serve is None else serve) if stay is None else stay
    db = _fresh_store(db, posts, stays)
    settings = asked_to_serve(load_settings(config, db), True if stays else serve)
    speed = speed or (showing.SPEED if stays else None)
    opening = showing.opening(posts) if speed else len(posts)
    with Store(settings.db.get_secret_value()) as store:
        session = Session(store, settings, None, lang)
        with session.opened(Manner(endless=stays, any_port=True)):
            session.read(posts[:opening], lambda: len(posts), last=False)
            session.summarise()
            if speed and not session.stopped:
                if session.url and browser and at_a_terminal():
                    open_console(session.url, settings.http.token)
                say(words.playing.format(speed))
                rest = paced(posts[opening:], speed, settings.timezone)
                session.read(rest, lambda: len(posts), last=False)
                session.summarise()
            if stays and not session.stopped:
                session.report()
                say(words.staying.format(session.url))
                session.listen()
    say(words.next_step.format(db=Path(db) if "://" not in db else "URL"))


def _fresh_store(db: str, posts: Sequence[Record], needed: bool) -> str:
    """Give a store in which the scenario is new, or it would be dropped as repeats."""
    from producers.post import decode_record
    from stream_app.store.database import store_name
    from stream_app.store.demo import clear_demo

    own = {(str(post["source"]), str(post["id"])) for post in (decode_record(p.raw) for p in posts)}
    place = db
    for number in count(2):
        if (state := clear_demo(place, own)) == "clear" or not needed:
            break
        if db != _DEMO_STORE:
            cause = "is in use" if state == "busy" else "has posts that the demo cannot clear"
            raise ServiceError(f"{store_name(db)} {cause}; name a new store with --db.")
        place = _DEMO_STORE.replace(".", f"-{number}.")
    return place
