"""Fingerprints that are equal for copies of one text."""

import re
from hashlib import blake2b

from models.text.cleaning import CleanText

_DECORATION = re.compile(r"[\W_]+")


def fingerprint(post: CleanText) -> int:
    """Give a signed 64-bit hash that ignores links, @names, emoticons and punctuation.

    Hashtags count only beside a short body: a long text pasted under other hashtags is a copy,
    but two people who both write 加油 under different hashtags are not copying.
    """
    body = _DECORATION.sub("", post.body) or "".join(s.text for s in post.sentences)
    if len(body) < 20:
        body = "#".join([body, *sorted(post.hashtags)])
    return int.from_bytes(blake2b(body.encode(), digest_size=8).digest(), signed=True)
