"""English templates whose nouns agree with their counts."""

from string import Formatter


class Counting(str):
    """A template in which a field such as `{:#post}` gives "1 post" or "1,200 posts"."""

    def format(self, *values: object, **named: object) -> str:
        return _Nouns().vformat(self, values, named)


class _Nouns(Formatter):
    def format_field(self, value: object, format_spec: str) -> str:
        if format_spec.startswith("#"):
            return f"{value:,} {format_spec[1:]}{'s' * (value != 1)}"
        return format(value, format_spec)
