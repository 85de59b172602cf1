"""One name for each province, however a platform or a crawler wrote it."""

import re
import unicodedata
from functools import lru_cache

# The short name, then other spellings that a place may start with.
_SPELLINGS = """
北京 beijing|天津 tianjin|河北 hebei|山西 shanxi|辽宁 遼寧 liaoning|吉林 jilin
内蒙古 內蒙古 内蒙 innermongolia neimenggu|黑龙江 黑龍江 heilongjiang|上海 shanghai
江苏 江蘇 jiangsu|浙江 zhejiang|安徽 anhui|福建 fujian|江西 jiangxi|山东 山東 shandong|河南 henan
湖北 hubei|湖南 hunan|广东 廣東 guangdong|广西 廣西 guangxi|海南 hainan|重庆 重慶 chongqing
四川 sichuan|贵州 貴州 guizhou|云南 雲南 yunnan|西藏 tibet xizang|陕西 陝西 shaanxi
甘肃 甘肅 gansu|青海 qinghai|宁夏 寧夏 ningxia|新疆 xinjiang|台湾 台灣 臺灣 taiwan
香港 hongkong|澳门 澳門 macau macao
"""
_NAMES = {
    spelling: entry.split()[0]
    for entry in re.split(r"[|\n]", _SPELLINGS.strip())
    for spelling in entry.split()
}
PROVINCES = frozenset(_NAMES.values())

_LABEL = re.compile(
    r"^(?:发布于|發布於|發佈於|来自|來自|ip\s*(?:[属屬]地|归属地|地址))\s*:?\s*", re.I
)
_PROVINCE = re.compile(f"(?:中[国國]|china)?({'|'.join(_NAMES)})")
_ABROAD = re.compile(r"^海外[\s:·,]+(?=\S)")
_PLACE = re.compile(r"[^\W\d_][^\d]{1,39}")
_NO_PLACE = {"其他", "其它", "未知", "不详", "暂无", "none", "null", "nan", "n/a", "unknown"}


@lru_cache(maxsize=4096)
def region_name(written: str) -> str | None:
    """Give a province's short name, a place abroad as written, or None for no place.

    >>> written = "发布于 浙江", "IP属地：广东", "内蒙古自治区", "海外 日本", "其他"
    >>> [region_name(place) for place in written]
    ['浙江', '广东', '内蒙古', '日本', None]
    """
    place = _LABEL.sub("", " ".join(unicodedata.normalize("NFKC", written).split()))
    if province := _PROVINCE.match(re.sub(r"[\W_]", "", place).lower()):
        return _NAMES[province[1]]
    place = _ABROAD.sub("", place)
    is_place = _PLACE.fullmatch(place) and place.isprintable() and place.lower() not in _NO_PLACE
    return place if is_place else None
