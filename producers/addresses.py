"""Tell a web address from other text. Every command imports this, so it stays light."""

import re
from urllib.parse import urlsplit


def is_url(text: str) -> bool:
    """Say whether this is a whole http:// or https:// address."""
    try:
        parts = urlsplit(text)
        addressed = bool(parts.hostname) and parts.port != 0
    except ValueError:  # whose text would quote the URL
        return False
    return addressed and parts.scheme in ("http", "https") and not re.search(r"[\s\x00-\x1f]", text)
