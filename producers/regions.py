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

# As Chinese platforms name them. Only columns that often hold something else are held to it.
_COUNTRIES = """
中国 海外 日本 韩国 朝鲜 蒙古 蒙古国 越南 老挝 柬埔寨 泰国 缅甸 马来西亚 新加坡 印度尼西亚 印尼
菲律宾 文莱 东帝汶 印度 巴基斯坦 孟加拉 孟加拉国 尼泊尔 不丹 斯里兰卡 马尔代夫 阿富汗 伊朗 伊拉克
哈萨克斯坦 乌兹别克斯坦 吉尔吉斯斯坦 塔吉克斯坦 土库曼斯坦 土耳其 叙利亚 黎巴嫩 约旦 以色列
巴勒斯坦 沙特 沙特阿拉伯 也门 阿曼 阿联酋 阿拉伯联合酋长国 卡塔尔 巴林 科威特 格鲁吉亚 亚美尼亚
阿塞拜疆 塞浦路斯 英国 爱尔兰 法国 德国 意大利 西班牙 葡萄牙 荷兰 比利时 卢森堡 瑞士 奥地利
列支敦士登 摩纳哥 安道尔 圣马力诺 梵蒂冈 马耳他 希腊 丹麦 挪威 瑞典 芬兰 冰岛 波兰 捷克 斯洛伐克
匈牙利 罗马尼亚 保加利亚 塞尔维亚 克罗地亚 斯洛文尼亚 波黑 黑山 北马其顿 阿尔巴尼亚 爱沙尼亚
拉脱维亚 立陶宛 白俄罗斯 乌克兰 摩尔多瓦 俄罗斯 美国 加拿大 墨西哥 危地马拉 伯利兹 洪都拉斯
萨尔瓦多 尼加拉瓜 哥斯达黎加 巴拿马 古巴 牙买加 海地 多米尼加 多米尼克 巴哈马 巴巴多斯 格林纳达
特立尼达和多巴哥 安提瓜和巴布达 圣卢西亚 波多黎各 开曼群岛 百慕大 格陵兰 哥伦比亚 委内瑞拉 圭亚那
苏里南 厄瓜多尔 秘鲁 巴西 玻利维亚 智利 阿根廷 巴拉圭 乌拉圭 澳大利亚 新西兰 巴布亚新几内亚 斐济
所罗门群岛 瓦努阿图 萨摩亚 汤加 帕劳 瑙鲁 图瓦卢 基里巴斯 密克罗尼西亚 马绍尔群岛 关岛 埃及 利比亚
突尼斯 阿尔及利亚 摩洛哥 苏丹 南苏丹 埃塞俄比亚 厄立特里亚 吉布提 索马里 肯尼亚 乌干达 坦桑尼亚
卢旺达 布隆迪 塞舌尔 毛里求斯 马达加斯加 科摩罗 莫桑比克 马拉维 赞比亚 津巴布韦 博茨瓦纳 纳米比亚
南非 莱索托 斯威士兰 安哥拉 刚果 刚果(金) 刚果(布) 刚果民主共和国 刚果共和国 加蓬 赤道几内亚 喀麦隆
中非 乍得 尼日尔 尼日利亚 贝宁 多哥 加纳 科特迪瓦 布基纳法索 马里 毛里塔尼亚 塞内加尔 冈比亚 几内亚
几内亚比绍 塞拉利昂 利比里亚 佛得角
"""
PLACES = PROVINCES.union(_COUNTRIES.split())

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
