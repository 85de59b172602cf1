"""The live inputs of `run` and `produce`: their options, and the sources that they stand for."""

import glob
import math
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self
from urllib.parse import urlsplit

from typer import Argument, Option

from producers.addresses import is_url
from producers.errors import InputError
from producers.hints import Hints
from stream_app.cli.inputs import announcer

if TYPE_CHECKING:
    from producers.feeds.cursors import Cursors
    from producers.feeds.options import Feed
    from producers.feeds.supervisor import Source
    from stream_app.settings import Settings

LiveInputs = Annotated[
    list[str] | None,
    Argument(
        metavar="INPUT",
        help="Files, folders, - for stdin, or the URL of an RSS, Atom or JSON feed. "
        "Default: the settings' [[feeds]].",
    ),
]
Follow = Annotated[
    bool,
    Option(
        "--follow", "-f", help="Keep reading the files and folders as they grow, and [[feeds]]."
    ),
]
Every = Annotated[
    float, Option(min=0.1, max=86_400, metavar="SECONDS", help="How often to poll a URL.")
]
Stay = Annotated[
    bool | None,
    Option(
        "--stay/--once",
        help="Keep serving when the input ends; or read what is there now, and exit. "
        "Default: stay if an input is live, or with --serve at a terminal.",
    ),
]


@dataclass(frozen=True)
class Origins:
    """Where posts come from. `files` are read once."""

    files: Sequence[Path] = ()
    followed: Sequence[Path] = ()
    feeds: Sequence[Feed] = ()

    @classmethod
    def of(cls, inputs: Sequence[str], follow: bool, every: float, settings: Settings) -> Self:
        """The settings' feeds are left out where a user only imports files."""
        from producers.feeds.options import Feed

        feeds = [*settings.feeds] if follow or not inputs else []
        paths = [Path(each) for each in inputs if not re.match(r"\w{2,}://", each)]
        for url in (each for each in inputs if re.match(r"\w{2,}://", each)):
            if math.isnan(every):
                raise InputError("--every must be a number of seconds.")
            if not is_url(url):
                raise InputError("A URL must be a whole http:// or https:// address; check it.")
            host = re.sub(r"[^\w.:-]", "", urlsplit(url).netloc.rpartition("@")[2])[:70] or "feed"
            earlier = sum(feed.name.partition("#")[0] == host for feed in feeds)
            name = f"{host}#{earlier + 1}" if earlier else host
            feeds.append(Feed.model_validate({"name": name, "url": url, "every_seconds": every}))
        if len({feed.name for feed in feeds}) < len(feeds):
            raise InputError("Two feeds have the same name; rename one.")
        pipes = [path for path in paths if str(path) == "-" or path.is_fifo()]
        if pipes and (feeds or (follow and len(pipes) < len(paths))):
            raise InputError("A pipe cannot be read beside other live inputs; run it by itself.")
        if pipes or not follow:
            return cls(paths, (), feeds)
        for path in paths:  # one that has just been rotated will be back
            if not (path.exists() or any(path.parent.glob(f"{glob.escape(path.name)}[._-][0-9]*"))):
                raise InputError(f"{path} does not exist; check the path, or create it empty.")
        return cls((), paths, feeds)

    @property
    def live(self) -> bool:
        return bool(self.followed or self.feeds)

    def stays(self, asked: bool | None, serve: bool | None, serving: bool) -> bool:
        """Say whether the command goes on until it is stopped."""
        if not (self.files or self.live or (serving and asked is not False)):
            raise InputError(
                "There is nothing to read; name a file or a URL, add [[feeds]] to the settings, "
                "or take posts over HTTP with --serve."
            )
        if asked is not None:
            return asked
        return self.live or not self.files or (bool(serve) and at_a_terminal())

    def sources(
        self,
        cursors: Cursors,
        hints: Hints,
        zone: tzinfo,
        notify: bool,
        once: bool,
        lang: str | None,
    ) -> list[Source]:
        from producers.feeds.reading import Reading
        from producers.lines import Mode

        reading = Reading(hints, zone, Mode.NOTIFY if notify else Mode.REPLAY, announcer(lang))
        sources: list[Source] = []
        if self.followed:
            from producers.feeds.follower import Follower

            sources.append(Follower(self.followed, reading, cursors, once))
        if self.feeds:
            from producers.feeds.poller import Poller

            sources += [Poller(feed, reading, cursors) for feed in self.feeds]
        return sources


def at_a_terminal() -> bool:
    """Say whether a person is watching, who can press Ctrl-C."""
    streams = sys.stdout, sys.stderr
    return all(stream.isatty() for stream in streams) and not os.environ.get("CI")
