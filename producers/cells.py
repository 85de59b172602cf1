"""Read the fields of a row that need nothing from the rest of its table."""

import re

from producers.columns import KINDS, plain, platform_named
from producers.errors import RejectError
from producers.hints import Hints
from producers.ids import EMPTY, is_blunt, read_id
from producers.mapping import LABELS, Cells, Plan
from producers.post import as_text
from producers.regions import PLACES, PROVINCES, region_name
from producers.sources import is_client
from producers.times import zone_in

SCALARS = (str, int, float)

_COPIED = ("url", "lat", "lon", "likes", "reposts", "comments")
_WEIBO_MARKUP = re.compile(r"<(?:a +href|span class|img +alt|br ?/>)")
_FAILED_FORMULAS = ("#NAME?", "#VALUE!", "#REF!", "#N/A", "#DIV/0!")


class CellReader:
    """A plan, laid out for speed."""

    def __init__(self, plan: Plan, hints: Hints) -> None:
        columns = plan.columns
        self.plan, self.computed = plan, [*plan.computed.items()]
        self.texts, self.authors, self.parents = (
            columns.get(field, ()) for field in ("text", "author", "parent_id")
        )
        self.title, self.time, self.crawled, self.id, self.source = (
            columns.get(field, (None,))[0]
            for field in ("title", "created_at", "crawled_at", "id", "source")
        )
        self.short_id = columns.get("id", ())[1:]
        self.zone = zone_in(self.time or "")
        self.copied, self.labels = (
            [(field, columns[field][0]) for field in fields if field in columns]
            for fields in (_COPIED, LABELS)
        )
        self.regions = [
            (column, None if "region" in hints.columns else _places(plain(column)))
            for column in columns.get("region", ())
        ]
        named = hints.source and (platform_named(hints.source) or hints.source)
        self.platform, self.source_chosen = named or plan.platform, "source" in hints.columns
        self.as_it_is = (
            plan.contract
            and self.platform is None
            and not hints.columns
            and all(chain == (field,) or field == "crawled_at" for field, chain in columns.items())
        )

    def widened(self, row: Cells) -> Cells:
        return {**row, **{name: get(row) for name, get in self.computed}} if self.computed else row

    def text(self, cells: Cells) -> str:
        """Give the text under its title. Raises RejectError."""
        text = ""
        for column in self.texts:
            if text := _scalar(cells.get(column)):
                break
        if "<" in text and self.plan.platform == "weibo" and _WEIBO_MARKUP.search(text):
            from producers.feeds.markup import html_text

            text = html_text(text)  # as the mobile site's API gives it
        title = _scalar(cells.get(self.title)).strip() if self.title else ""
        if title and title not in EMPTY and not text.lstrip().startswith(title):
            return title if text.strip() in EMPTY else f"{title}\n{text}"
        return text

    def add_details(self, cells: Cells, fields: dict[str, object]) -> None:
        """Add all but the text, the time and the id."""
        get = cells.get
        if source := self.platform_of(cells) if self.source else self.platform:
            fields["source"] = source
        for column in self.authors:
            if author := read_id(get(column)):
                fields["author"] = author
                if not is_blunt(author):  # or many people would be one voice
                    break
        for column in self.parents:
            if (parent := read_id(get(column))) and parent != "0":
                fields["parent_id"] = parent
                break
        for column, places in self.regions:
            place = get(column)
            if place and type(place) is str and (region := _region(place[:256], places)):
                fields["region"] = region
                break
        for field, column in self.copied:
            value = get(column)
            if type(value) in SCALARS and value not in EMPTY:
                fields[field] = value

    def platform_of(self, cells: Cells) -> str | None:
        written = cells.get(self.source) if self.source else None
        if not isinstance(written, SCALARS) or not (name := str(written).strip()):
            return self.platform
        if self.source_chosen:
            return name
        if self.plan.platform and plain(self.source or "") in KINDS["client"]:
            return platform_named(name) or self.platform
        if is_client(name):
            return self.platform
        return name if self.plan.contract else platform_named(name) or name


def _scalar(value: object) -> str:
    if type(value) is str:
        return "" if value in _FAILED_FORMULAS else value  # Excel took the text for a formula
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise RejectError("bad_field", "`text` is neither text nor a number")
    return as_text(value)


def _places(name: str) -> frozenset[str] | None:
    if name in KINDS["address"] or name in KINDS["client"]:
        return PLACES
    return PROVINCES if name in KINDS["venue"] else None


def _region(written: str, places: frozenset[str] | None) -> str | None:
    region = region_name(written)
    return region if places is None or region in places else None
