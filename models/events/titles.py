"""Keep tolls out of titles. A title is stored, sent and cached, and outlives the figure in it."""

import re

_DIGIT = r"\d零一二两兩三四五六七八九十百千万萬几幾"
_NUMBER = rf" ?[{_DIGIT}][{_DIGIT},.]{{0,11}} ?[多余餘]?|[多数數][十百千]?"
_PERSONS = r"[人名位例]"
_FATE = "[死亡伤傷]|[遇罹][难難害]|[丧喪][生命]|失[踪蹤联聯]|疏散|[转轉]移|撤[离離]|去世"
_LEAD = r"(?:[已共又]?(?:[导導]?致|造成|酿成?|釀成?|[发發][现現]|[确確][认認]|累[计計]|新增))"
_ROUGHLY = r"(?:至少|最少|超[过過]?|逾|[约約近]|已?有|已|共)"
_TOLL = re.compile(
    rf"(?:{_LEAD}[^\W\d]{{0,6}}?)?{_ROUGHLY}?(?:"
    # 3死, 两人不幸遇难, 一名法国游客身亡; but not 九死一生 or 一潭死水
    rf"(?:{_NUMBER})(?:{_PERSONS}[^\W\d]{{0,8}}?(?:{_FATE})[亡者]?"
    rf"|[重轻輕受]?(?:{_FATE})(?![角刑党忠心神水口害感]|一生)亡?)"
    # 遇难人数升至12人, 转移群众3万人
    rf"|(?:死亡|受[伤傷]|[伤傷]亡|{_FATE})(?:者|人[数數员員]|病例|群[众眾]|居民)?[^\W\d]{{0,4}}?"
    rf"(?:(?:{_NUMBER}){_PERSONS}|(?<=[至到为為达達超过過破])(?:{_NUMBER})))"
)
_EDGES = " ，,、：:；;！!。·~～—-|｜"
_ANY_FATE = re.compile(_FATE)


def without_tolls(title: str) -> str:
    """Give the longest stretch of a title that counts no casualty. It errs towards cutting.

    >>> titles = "岚川火灾已致3死4伤", "3死多伤！商场枪手被捕", "洪灾遇难人数升至 12 人"
    >>> [without_tolls(title) for title in titles]
    ['岚川火灾', '商场枪手被捕', '洪灾']
    """
    if not _ANY_FATE.search(title) or len(pieces := _TOLL.split(title)) == 1:
        return title
    return max((piece.strip(_EDGES) for piece in pieces), key=len)
