"""Topics and summaries."""

from collections.abc import Iterator
from itertools import groupby

from msgspec import json, to_builtins

from stream_app.exports.request import Export, Request, Values
from stream_app.jobs.briefing import briefing
from stream_app.jobs.summary import Summary
from stream_app.names import focus_name, topic_name
from stream_app.pipeline.windows import ALWAYS
from stream_app.store.schema import VOICES


def _topics(request: Request) -> Iterator[Values]:
    for watch, number in request.watches():
        findings = request.queries.findings(number)
        posts = {(row.kind, row.subject): row.posts for row in findings.totals(ALWAYS)}
        for (model, topic), group in groupby(findings.topic_history(), lambda r: (r.model, r.id)):
            rows = list(group)
            living = [row for row in rows if row.change in ("born", "kept")]
            last, ended, curve = living[-1], rows[-1] is not living[-1], None
            if last.curve:
                start, end, alpha, beta = json.decode(last.curve)
                curve = {"start": request.time(start), "end": request.time(end)}
                curve |= {"alpha": alpha, "beta": beta}
            into = rows[-1].merged_into
            yield (
                *(topic_name(watch, topic, model), watch, model, last.words.split()),
                *(posts.get((model, str(topic)), 0), last.focus and focus_name(watch, last.focus)),
                *(rows[-1].change if ended else "live", request.time(rows[0].fitted)),
                request.time(rows[-1].fitted) if ended else None,
                *(into and topic_name(watch, into, model), len(living), curve),
            )


def _summaries(request: Request) -> Iterator[Values]:
    for _, number in request.watches():
        for body in request.queries.findings(number).summaries(request.step, ALWAYS):
            yield summary_values(request, json.decode(body, type=Summary))


def summary_values(request: Request, summary: Summary) -> Values:
    now, before = summary.volume, summary.before
    subjects = summary.foci, summary.events, summary.new, summary.rising, summary.fading
    return (
        *(summary.watch, summary.start.isoformat(), summary.end.isoformat()),
        *(summary.partial, summary.revised, now.posts, now.copies),
        *(now.negative, now.neutral, now.positive, now.negative_share),
        *(before and before.posts, before and before.negative_share),
        *to_builtins([*subjects, summary.sensitive, summary.quotes]),
        briefing(summary, request.language),
        *(getattr(now, voice) if now.has_voices else None for voice in VOICES),
        now.opinion.negative_share if now.has_voices else None,
        *to_builtins([summary.alerts, summary.folded, summary.review]),
    )


TOPICS = Export(
    (
        *("id", "watch", "model", "words", "posts", "focus_id", "status", "born_at"),
        *("ended_at", "merged_into", "fits", "curve"),
    ),
    _topics,
)
SUMMARIES = Export(
    (
        *("watch", "window_start", "window_end", "partial", "revised", "posts", "copies"),
        *("negative", "neutral", "positive", "negative_share", "posts_before"),
        *("negative_share_before", "foci", "events", "new", "rising", "fading"),
        *("sensitive_foci", "quotes", "text", *VOICES, "own_negative_share"),
        *("alerts", "folded", "review"),
    ),
    _summaries,
)
