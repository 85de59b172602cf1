"""Know a round-up: one post that lists the day's unrelated stories."""

import re

_SHORTEST, _HEAD, _READ = 50, 60, 600  # characters
_HEADING = re.compile(
    "[早晚简快午][报讯]|早[知餐读安间]|要闻|联播|速[览读]|看点|一览|大事|每[日天]|今日[热新头资]|[看懂]世界"
    "|[新热][闻点][来汇回精盘]|主要内容|[早簡]報|要聞"
)
_NUMBERED = re.compile(r"(?<![\d.])\d\d?(?:[、．)）]|\.(?!\d))|[①-⑳❶-❿]")
_PARTED = re.compile("[；;▶►●◆■•★▲]")


def is_roundup(text: str) -> bool:
    """It is headed as one, and lists three items. A bulletin's numbered points are no round-up.

    >>> items = "1、汐州地铁恢复运营；2、朔岭山洪致2人遇难；3、岚川马拉松周日开跑；" * 3
    >>> is_roundup(f"今日要闻：{items}"), is_roundup(f"警方通报：{items}")
    (True, False)
    """
    if len(text) < _SHORTEST or not _HEADING.search(text, 0, _HEAD):
        return False
    return any(len(marks.findall(text, 0, _READ)) >= 3 for marks in (_NUMBERED, _PARTED))
