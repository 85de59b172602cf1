"""An event's timeline, figures and voices, with the posts that show them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from msgspec.structs import asdict

from models.events.tolls import is_rounding
from models.figures.figure import Bound, Kind, group_key
from models.text.quotes import quotation_at
from stream_app.names import development_name, event_name
from stream_app.pipeline.windows import ALWAYS, Calendar, Period
from stream_app.reading.dossier import News
from stream_app.reading.records import Claim, Count, Development, Quote, Toll
from stream_app.store.readings import ClaimRow, Readings

_CONFLICTS = 5

_Key = tuple[Kind, str]
_Claims = list[tuple[ClaimRow, int | None]]
"""With their posts' likes, in time order."""
_Step = tuple[News, Count]


class Chronicle:
    """One watch's, up to the cut-off of its `Readings`. A `root` stands for all that it took in."""

    def __init__(self, stored: Readings, watch: str, calendar: Calendar) -> None:
        self._stored, self._watch, self._calendar = stored, watch, calendar
        self._family = lru_cache(256)(stored.family)
        self._news = lru_cache(256)(lambda root: stored.news(self._family(root)))

    def voices(self, root: int) -> dict[str, int]:
        counts = self._stored.voices(self._family(root))
        return dict(zip(("own", "news", "promotion", "copy"), counts, strict=True))

    def claimed(self, root: int) -> int:
        """Count the figures that an event's posts have stated."""
        return self._stored.claimed(self._family(root))

    def developments(
        self,
        root: int,
        period: Period = ALWAYS,
        earlier: Period | None = None,
        repeats: bool = False,
    ) -> list[Development]:
        """Give those that a period's posts carry, by their first posts' times."""
        news = self._news(root)
        known = _repeated(news)
        news = [each for each in news if repeats or each.id not in known]
        named = [each.id for each in news]
        spread = self._stored.spread(named, period)
        before = self._stored.spread(named, earlier) if earlier else {}
        news = sorted((each for each in news if each.id in spread), key=lambda n: (n.at, n.id))
        quotes = self._quotes((each.first, each.start, each.end) for each in news)
        return [
            Development(
                **asdict(each.finding),
                id=development_name(self._watch, each.id),
                event_id=event_name(self._watch, root),
                first_seen=self._calendar.local(each.at),
                posts=spread[each.id],
                quote=quote,
                before=before.get(each.id, 0) if earlier else None,
                repeats=development_name(self._watch, known[each.id]) if each.id in known else None,
            )
            for each, quote in zip(news, quotes, strict=True)
        ]

    def figures(self, root: int, period: Period = ALWAYS) -> list[Toll]:
        """Give the figures as they stood at a period's end, with the conflicts in its posts."""
        family = self._family(root)
        if not (histories := self._histories(root, period.end)):
            return []
        claims: dict[_Key, dict[int, _Claims]] = defaultdict(lambda: defaultdict(list))
        for claim, likes in self._stored.claims(family, period.end):
            claims[Kind(claim.kind), claim.whom][claim.value].append((claim, likes))
        order = sorted(histories, key=lambda key: (key[1], [*Kind].index(key[0])))
        return [self._toll(histories[key], claims[key], period.start) for key in order]

    def _histories(self, root: int, until: int) -> dict[_Key, list[_Step]]:
        """Follow each figure in the first of the family that has it, as track does at a merge."""
        steps: dict[int, dict[_Key, list[_Step]]] = defaultdict(lambda: defaultdict(list))
        for news in self._news(root):
            for count in news.finding.figures if news.at < until else ():
                steps[news.event][count.kind, group_key(count.group)].append((news, count))
        histories: dict[_Key, list[_Step]] = {}
        for event in self._family(root):
            for key, own in steps.get(event, {}).items():
                later = histories.setdefault(key, own)
                # An event that took over another's figure goes on from there.
                if later[0][1].before == own[-1][1].count and own[-1][0].id < later[0][0].id:
                    histories[key] = own + later
        return histories

    def _toll(self, steps: Sequence[_Step], claims: dict[int, _Claims], start: int) -> Toll:
        # A value that was confirmed stands once, with its best source.
        kept = [s for at, s in enumerate(steps, 1) if not _is_repeated(s, steps[at : at + 1])]
        latest, since = kept[-1][1], steps[steps.index(kept[-2]) + 1 if kept[1:] else 0][0].at
        stood = {count.count for _, count in kept}
        rivals = []
        for value, own in claims.items():
            low = max(start, since) if value in stood or value < latest.count else start
            own = [pair for pair in own if pair[0].at >= low and _differs(pair[0], latest.count)]
            rivals += [own] if own else []
        rivals = sorted(rivals, key=lambda own: (-len(own), own[0][0].at))[:_CONFLICTS]
        spans = [(news.first, news.start, news.end) for news, _ in kept]
        quotes = self._quotes([*spans, *((c.sequence, c.start, c.end) for (c, _), *_ in rivals)])
        history = [
            self._standing(news, count, claims[count.count], quote)
            for (news, count), quote in zip(kept, quotes, strict=False)
        ]
        conflicts = [
            self._claim(own, claims[own[0][0].value][0][0].at, quote)
            for own, quote in zip(rivals, quotes[len(kept) :], strict=True)
        ]
        return Toll(
            kind=latest.kind,
            group=latest.group,
            stake=kept[-1][0].finding.stake,
            latest=history[-1],
            earlier=tuple(history[:-1]),
            conflicts=tuple(conflicts),
        )

    def _standing(self, news: News, count: Count, own: _Claims, quote: Quote | None) -> Claim:
        local, finding = self._calendar.local, news.finding
        return Claim(
            count=count.count,
            bound=count.bound,
            first_seen=local(min([news.at, *(claim.at for claim, _ in own[:1])])),
            since=local(news.at),
            cited=finding.cited,
            official=finding.official,
            posts=len(own),
            most_likes=_most_likes(own),
            quote=quote,
        )

    def _claim(self, own: _Claims, first_seen: int, quote: Quote | None) -> Claim:
        first, best = own[0][0], max((c for c, _ in own), key=lambda c: (c.official, bool(c.cited)))
        return Claim(
            count=first.value,
            bound=Bound(first.bound),
            first_seen=self._calendar.local(first_seen),
            since=self._calendar.local(first.at),
            cited=best.cited,
            official=best.official,
            posts=len(own),
            most_likes=_most_likes(own),
            quote=quote,
        )

    def _quotes(self, spans: Iterable[tuple[int, int, int]]) -> list[Quote | None]:
        wanted = list(spans)
        posts = {p.number: p for p in self._stored.passages({number for number, *_ in wanted})}
        return [
            Quote(
                quotation_at(post.text, start, end),
                *(post.id, post.source, self._calendar.local(post.created_at)),
                *(post.url, post.voice),
            )
            if (post := posts.get(number))
            else None
            for number, start, end in wanted
        ]


def _repeated(news: Sequence[News]) -> dict[int, int]:
    """Map each development to an earlier one of another event that had told all of it."""
    told: dict[tuple[object, ...], News] = {}
    repeated = {}
    for each in news:
        finding, rank = each.finding, each.finding.official + bool(each.finding.cited)
        facts: list[tuple[object, ...]] = [
            (count.kind, group_key(count.group), count.count) for count in finding.figures
        ]
        if finding.kind == "stake":
            facts, rank = [(finding.stake,)], finding.harmed + finding.official
        firsts = [told.get((*fact, rank)) for fact in facts]
        elsewhere = [first.id for first in firsts if first and first.event != each.event]
        if facts and len(elsewhere) == len(facts) and not finding.changes:
            repeated[each.id] = elsewhere[0]
        for key in ((*fact, lower) for fact in facts for lower in range(rank + 1)):
            told.setdefault(key, each)
    return repeated


def _is_repeated(step: _Step, following: Collection[_Step]) -> bool:
    return any(count.count == step[1].count for _, count in following)


def _differs(claim: ClaimRow, standing: int) -> bool:
    return claim.value != standing and not is_rounding(Bound(claim.bound), claim.value, standing)


def _most_likes(claims: _Claims) -> int | None:
    return max((likes for _, likes in claims if likes is not None), default=None)
