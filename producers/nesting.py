"""Decode JSON as crawlers write it, to a limited depth."""

import json

import msgspec

from producers.errors import RejectError
from producers.limits import MAX_DEPTH

LENIENT = json.JSONDecoder(strict=False, parse_constant=lambda _: None)  # NaN is no value
_quickly = msgspec.json.Decoder().decode


def too_deep() -> RejectError:
    return RejectError("bad_json", f"the record is nested over {MAX_DEPTH} deep")


def loads(raw: bytes) -> object:
    """Give the value, or raise RejectError. NaN, raw line breaks and lone surrogates are taken."""
    try:
        try:
            value = _quickly(raw)
        except msgspec.DecodeError, ValueError:
            value = LENIENT.decode(raw.decode(json.detect_encoding(raw), "surrogatepass"))
    except UnicodeDecodeError:
        raise RejectError(
            "bad_json", "the record is not UTF-8; save the file as UTF-8, or give --encoding"
        ) from None
    except RecursionError:
        raise too_deep() from None
    except ValueError as error:
        cause = str(error).replace("line 1 ", "").partition(": value has")[0]
        raise RejectError("bad_json", f"the record is not one JSON object ({cause})") from None
    if raw.count(b"[") + raw.count(b"{") > MAX_DEPTH and is_too_deep(value):
        raise too_deep()
    return value


def is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        parents = [
            v.values() if type(v) is dict else v for v in level if isinstance(v, dict | list)
        ]
        if not parents:
            return False
        level = [child for children in parents for child in children]
    return True
