"""English templates whose nouns agree with their counts."""

from string import Formatter


class Counting(str):
    """A template in which a field such as `{:#post}` gives "1 post" or "1,200 posts".

    Where an s will not do, give both forms: `{:#copy/copies}`.
    """

    def format(self, *values: object, **named: object) -> str:
        return _Nouns().vformat(self, values, named)


class _Nouns(Formatter):
    def format_field(self, value: object, format_spec: str) -> str:
        if format_spec.startswith("#"):
            one, _, many = format_spec[1:].partition("/")
            return f"{value:,} {one if value == 1 else many or one + 's'}"
        return format(value, format_spec)
