"""What `windvane check` says of a query and its matches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from producers.hints import Hints
from stream_app.cli.terminal import say
from stream_app.cli.wording import language
from stream_app.wording.plurals import Counting
from stream_app.wording.printable import printable

_KEYWORDS = 40


@dataclass(frozen=True)
class _Phrases:
    """Each is a template for `str.format`."""

    read_as: str
    everything: str
    matched: str
    shown: str
    unreadable: str
    by_watch: str
    by_keyword: str


_ENGLISH = _Phrases(
    read_as="Read as: {}",
    everything="every post",
    matched=Counting("Matched {:,} of {:#post} ({:.1%})."),
    shown="The first {:,} are shown; --limit shows more.",
    unreadable=Counting("{:#row} had no text."),
    by_watch="By watch: {}",
    by_keyword="By keyword: {}",
)
_CHINESE = _Phrases(
    read_as="解析为：{}",
    everything="全部帖子",
    matched="命中 {:,} 条，共 {:,} 条（{:.1%}）。",
    shown="仅显示前 {:,} 条；可用 --limit 显示更多。",
    unreadable="{:,} 行没有正文。",
    by_watch="各监测主题：{}",
    by_keyword="各关键词：{}",
)


def preview(
    queries: Mapping[str, str | None],
    inputs: Sequence[Path],
    hints: Hints,
    limit: int,
    lang: str | None,
) -> None:
    """Print the first matches, one a line. How each query was read, and the counts, are notes."""
    from stream_app.cli.inputs import open_rows
    from stream_app.query.parser import parse
    from stream_app.studies.preview import Preview

    words, found = _CHINESE if language(lang) == "zh" else _ENGLISH, Preview(queries)
    for name, query in queries.items():
        reading = words.read_as.format(parse(query) if query else words.everything)
        say(f"[{name}] {reading}" if name else reading)
    if not inputs:
        return
    for place, fields in open_rows(inputs, hints, lang):
        if (watches := found.take(fields.get("text"))) and found.matched <= limit:
            cells = place, ",".join(watches), found.excerpt(str(fields["text"]), watches[0])
            print(*map(printable, filter(None, cells)), sep="\t", flush=True)
    say(words.matched.format(found.matched, found.read, found.matched / max(found.read, 1)))
    if found.matched > limit > 0:
        say(words.shown.format(limit))
    if found.unreadable:
        say(words.unreadable.format(found.unreadable))
    if len(queries) > 1:
        say(words.by_watch.format(_listed(found.by_watch.most_common())))
    if found.matched and len(found.by_keyword) > 1:
        more = ", …" * (len(found.by_keyword) > _KEYWORDS)
        say(words.by_keyword.format(_listed(found.by_keyword.most_common(_KEYWORDS)) + more))


def _listed(counts: Sequence[tuple[str, int]]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts)
