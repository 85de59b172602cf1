"""Tell a platform from what Weibo calls a source: a phone, an app, or a comment's province."""

import re
from collections.abc import Sequence
from functools import lru_cache

from producers.columns import platform_named
from producers.regions import PLACES, region_name

_MAKERS = "huawei|华为|honor|荣耀|oppo|vivo|iqoo|redmi|xiaomi|小米|oneplus|一加|realme|真我|galaxy"
_CLIENT = re.compile(
    rf"(iphone|ipad|android|harmonyos).*客户端|^(iphone|ipad)( |$)|^({_MAKERS}).*\d"
    r"|<a |^微博( weibo\.com|网页版|视频号)",
    re.I,
)
_MAYBE_CLIENT = re.compile(
    rf"客户端|weibo\.com|超话|手机|浏览器|iphone|ipad|android|harmonyos|{_MAKERS}", re.I
)


@lru_cache(maxsize=1024)
def is_client(source: str) -> bool:
    """Whether this can be no platform's name.

    >>> [*map(is_client, ["iPhone 13", "荣耀V30 5G", "来自浙江", "小米社区", "新闻客户端"])]
    [True, True, True, False, False]
    """
    return bool(_CLIENT.search(source[:300])) or is_origin(source)


def is_origin(source: str) -> bool:
    return source.startswith("来自") and region_name(source[:300]) in PLACES


def mostly_clients(sources: Sequence[str], surely: bool) -> bool:
    """Judge a whole column, since users can call their phones anything."""
    clients = sum(
        is_client(name) or (not surely and bool(_MAYBE_CLIENT.search(name[:300])))
        for name in sources
    )
    platforms = sum(platform_named(name) is not None for name in sources)
    return clients > platforms and clients * (2 if surely else 10) >= len(sources)
