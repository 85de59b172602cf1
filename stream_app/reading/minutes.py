"""What reading one batch adds to the store."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from models.events.tolls import Rank, Report
from models.figures.figure import Source
from stream_app.pipeline.records import EnrichedPost
from stream_app.reading.dossier import A_POST, News
from stream_app.reading.records import Finding
from stream_app.store.readings import ClaimRow


class Minutes:
    """`number` is the post in hand, and `news` is by the number of the post that brought it out."""

    def __init__(self) -> None:
        self.news: dict[int, list[News]] = defaultdict(list)
        self.echoes: set[tuple[int, int, int]] = set()
        self.claims: list[ClaimRow] = []
        self.number = self._place = 0

    def turn_to(self, number: int, found: int = 0) -> None:
        """`found` counts the developments that were recognised at this post before."""
        self.number, self._place = number, found

    def report(self, post: EnrichedPost, source: Source | None, span: tuple[int, int]) -> Report:
        rank, cited = (Rank(1 + source.official), source.name) if source else (Rank.NOBODY, None)
        return Report(0, self.number, post.created_at, post.author, rank, cited, span)

    def add(self, event: int, finding: Finding, first: Report, bearers: Sequence[Report]) -> int:
        """Give the new development's id, or 0 if this post has brought out too many."""
        if self._place >= A_POST:
            return 0
        number, self._place = self.number * A_POST + self._place, self._place + 1
        news = News(number, event, self.number, first.number, first.time, *first.span, finding)
        self.news[self.number].append(news)
        self.spread(number, ((report.number, report.time) for report in bearers))
        return number

    def echo(self, development: int, post: EnrichedPost) -> None:
        """Note that the post in hand carries a development."""
        if development > 0:
            self.echoes.add((development, self.number, post.created_at))

    def spread(self, development: int, posts: Iterable[tuple[int, int]]) -> None:
        """Note the same of earlier posts, each given by its number and time."""
        self.echoes.update((development, *post) for post in posts if development > 0)
