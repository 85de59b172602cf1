"""Find the figures in a post's body.

Each word for an outcome, such as 遇难, is given the number before it or else the one after it.

>>> text = "#山火致5死# 消防部门通报，山火已致２人死亡、十余人受伤，其中一名法国游客重伤。"
>>> for figure in FigureReader().read(text):
...     print(figure.kind, figure.count, figure.bound, figure.part, figure.source.name)
dead 2 exact False 消防部门
injured 10 at_least False 消防部门
injured 1 exact True 消防部门
"""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from models.figures.figure import Bound, Figure, Kind, Source, Standing
from models.figures.numbers import NUMBER, is_range, number
from models.figures.sources import SourceReader, choose
from models.figures.standing import standing
from models.figures.vocabulary import any_of, blank_markup, listed
from models.text.cleaning import HAN
from models.text.patterns import alternatives, fold_in_place

MAX_READ = 2000
"""Characters. A report gives its toll early."""

_REACH = 32  # characters between a number's start and its outcome
_WORTH_READING = re.compile(
    alternatives(
        "[死亡伤傷殉] [遇罹][难難害] [丧喪][生命] 失[踪蹤联聯去] 疏散 [转轉]移 撤[离離]"
        " [去离離逝]世 病逝 [牺犧]牲 [遗遺尸屍][体體] [杀殺]害 [枪槍][杀殺] 下落 生命[体體][征徵]"
    )
)
_AT_LEAST, _ABOUT = "至少|最少|超过?|逾|不少于|突破|上(?=[百千])", "大?约|(?<![最附])将?近|大概"
_COUNT = (
    rf"(?:(?:(?P<least>{_AT_LEAST})|(?P<about>{_ABOUT}))(?:已?有|造成|导?致)? ?)?"
    rf"(?<![\d.第零一二两三四五六七八九十百千万数几])(?P<number>{NUMBER}) ?(?P<more>[多余])?"
)
_MANNER = (
    r"(?:不幸|当场|现场|已经?|仍然?|[均都也则还]|确认|证实|相继|先后|紧急|安全|不同程度|处于"
    r"|全部|受"
    r"|经?(?:120|送医院?后?|[抢救医]治|抢救|全力)|无效|不治|伤重|中[枪毒弹]|溺水|坠[楼落]|窒息|触电|遇袭|被[困埋]?"
    rf"|在[{HAN}]{{1,8}}?[中里内时后]|在[{HAN}]{{2,4}}?|因[{HAN}]{{1,8}}?)"
)
_LINKING = (
    r"(?:病例|案例|人数|人员|总人?数|群众|居民|村民|民众|游客|旅客|患者|[的了数有为是]"
    r"|周边|附近|当地|沿线|受[灾困]|被困|已经?|累计|总?共计?|新增|增加"
    r"|高?达到?|上?[升增涨]加?[至到]|[下上]?[降调][至为]|[更修订]正[为至]|也|又|安置|[: ])"
)
_NO_PEOPLE = re.compile(
    r"[\d.%/:\-年月日号天时点分秒周岁次遍倍成米元个只头条起件家户处种级多余万亿]"
)
_NONE = re.compile(
    r"(?:无|没有?|未|零)(?:造成|发生|出现|发现|有|接到|收到|报告)*(?P<new>新增)?(?P<who>人员?)?$"
)
_NO_WORD = re.compile("的?(?:情况|消息|信息|数[据字]|人数|统计)")
_ALL_FOUND = re.compile("(?:人员|者)已?经?(?:全部|均|都)已?经?被?(?:找到|获救|救出|取得联系)")
_SHORT_LEAD = re.compile(r"(?:致|造成|酿成?|至少|已经?|共计?|[为是有]) ?$")
_AFTER_THE_DEAD = re.compile("[死亡伤][,、 ]?$")
_SHORT_IDIOM = re.compile("[角刑党忠心神水口害感痛疤亡伤了人]")
_SHORT_PAIR = re.compile(rf"[,、 ]?(?:{NUMBER}|[多数])[余多]?人?(?:[重轻受]?伤|失[踪联])")
_OTHER_COUNT = re.compile(r"(?:确诊|感染|病例|治愈|出院|实?载有?)$")
_AMONG = re.compile(r"(?:其中|包括|含|者中)[^,。;!?\n]{0,14}$")
_ONE_OF_SEVERAL = re.compile(r"[^死亡伤难生踪联][和及与、]$")
_TOTAL = re.compile(rf",(?:累计|总数|共计)?(?:达到?|[升增]至)?(?<!,)(?P<number>{NUMBER})[人例]")
_SENTENCE_END = re.compile(r"[。!?\n]")
_INCREASE = re.compile(r"(?:新增|增加|[单当]日|[又再]有?)[^,。;、\d]{0,6}$")
_WHOLE = re.compile(r"(?:造成|致|共有?)[^,。;]{0,3}$")
_JOINED = re.compile("[,、和及 ]?")
_NUMERAL = re.compile(r"[\d零一二两三四五六七八九十百千]")
_LONGEST_BOUND = 6
_GRAVITY = re.compile("[重轻]")


class FigureReader:
    """`officials` are more bodies whose word is official, and `people` more groups of people."""

    def __init__(self, officials: Iterable[str] = (), people: Iterable[str] = ()) -> None:
        self._sources = SourceReader(officials)
        own = tuple(people)
        anyone, role = any_of("people", "anyone"), any_of("people", "roles", own)
        origin = any_of("people", "origins", own)
        outcomes = [f"(?P<{kind}>{any_of('outcomes', kind)})" for kind in Kind]
        self._outcomes = re.compile("|".join(["(?P<both>伤亡|死伤)", *outcomes, "[死亡伤]"]))
        self._places = re.compile(alternatives(f"伤亡 死伤 {listed('outcomes', *Kind)} [死亡伤]"))
        who = rf"(?P<who>(?:\d\d?多?岁)?(?:(?![名位和及与])[{HAN}a-z]){{0,9}}?(?:{role}|{anyone}))"
        self._before = re.compile(
            rf"{_COUNT}(?:(?P<unit>[人例具]|[名位](?!于)|个(?=[{HAN}]{{0,4}}(?:人|{role})))"
            rf"(?P<roughly>左右|以上)?{who}??{_MANNER}{{0,5}})?$"
        )
        self._after = re.compile(
            rf"(?P<linking>{_LINKING}{{0,6}}?)"
            rf"(?:[由从](?:[此之]前的)?(?P<old>{NUMBER})[人例名]?{_LINKING}{{1,3}}?)?{_COUNT}"
            rf"(?:(?P<unit>[人例]|[名位]|个(?=[{HAN}]{{0,4}}(?:人|{role})))(?P<roughly>左右|以上)?"
            rf"(?P<who>{origin}?籍?(?:{role}|人))?)?"
        )
        national = rf"{origin}(?:籍|(?=[男女]性?)|(?={role}|人))(?:[男女]性?)?(?:{role}|人员?)?"
        self._subject = re.compile(rf"(?P<group>{national}|{role})(?:已?有|不幸)?$")
        self._topic = re.compile(rf"(?P<group>{national})(?:在[{HAN}]{{1,8}}[中里]|中)(?:已?有)?$")
        self._named_after = re.compile(rf"(?:[为是系]|来自)(?:一[名位])?({national})")
        self._subgroup = re.compile(
            rf"(?:中|包括|[(,、])有?(?P<span>(?P<number>{NUMBER})[名位人][为是系]?"
            rf"(?:\d\d?多?岁)?的?(?P<group>{national}))"
        )
        self._origin, self._role = re.compile(f"{origin}|籍|同胞"), re.compile(f"{role}$")

    def read(
        self, text: str, *, hashtags: bool = False, year: int | None = None
    ) -> tuple[Figure, ...]:
        """Take a text as written. Its hashtags go stale, and are read only if asked for.

        Given the post's `year`, a figure that is dated to an earlier one is a recalled figure.
        """
        if not _WORTH_READING.search(text, 0, MAX_READ):
            return ()
        body = blank_markup(text[:MAX_READ], hashtags=hashtags)
        if not _WORTH_READING.search(body):
            return ()
        folded = fold_in_place(body)
        figures: list[Figure] = []
        for figure in self._figures(folded):
            if figures and _continues(folded, figures[-1], figure):
                last = figures[-1]
                stands, source = last.standing, last.source
            else:
                stands = standing(folded, figure.start, figure.end, year)
                source = self._sources.of_figure(text, folded, figure.start, figure.end)
            if figure.standing is Standing.DENIED:
                stands = Standing.DENIED
            figures.append(replace(figure, standing=stands, source=source))
        return tuple(figures)

    def source(self, text: str) -> Source | None:
        """Give whom a text's body cites, preferring an official source."""
        folded = fold_in_place(blank_markup(text[:MAX_READ], hashtags=False))
        return choose(text, self._sources.citations(folded, 0, len(folded)))

    def _figures(self, folded: str) -> list[Figure]:
        found: list[Figure] = []
        places = self._places.finditer(folded)
        outcomes = [*filter(None, (self._outcomes.match(folded, at.start()) for at in places))]
        for outcome in outcomes:
            taken = found[-1].end if found else 0
            if outcome.start() >= taken:
                start = max(taken, outcome.start() - _REACH)
                found += (
                    self._counted_before(folded, outcome, start, found)
                    or _nobody(folded, outcome, start)
                    or self._counted_after(folded, outcome, start, found)
                )
                found += _all_found(folded, outcome)
        found += self._subgroups(folded, [each for each in outcomes if each.lastgroup], found)
        return sorted(found, key=lambda figure: figure.start)

    def _subgroups(
        self, folded: str, outcomes: list[re.Match[str]], found: list[Figure]
    ) -> list[Figure]:
        """Read such as 死者包括一名法国人, where what befell the group is said before it."""
        groups = []
        for group in self._subgroup.finditer(folded, outcomes[0].end()) if outcomes else ():
            start, end = group.span("span")
            said = [
                outcome
                for outcome in outcomes
                if start - _REACH < outcome.end() <= start
                and not _SENTENCE_END.search(folded, outcome.end(), start)
            ]
            if not said or any(figure.start < end and start < figure.end for figure in found):
                continue
            kinds = {outcome.lastgroup for outcome in (said[-1:] if "者" in said[-1][0] else said)}
            if len(kinds) == 1 and "both" not in kinds:
                figure = Figure(_kind(said[-1]), number(group["number"]), start, end)
                groups.append(replace(figure, group=group["group"], part=True))
        return groups

    def _counted_before(
        self, folded: str, outcome: re.Match[str], start: int, found: list[Figure]
    ) -> list[Figure]:
        """Read such as 3死, 两人遇难 and 一名法国游客不幸身亡."""
        first = _NUMERAL.search(folded, start, outcome.start())
        start = max(start, first.start() - _LONGEST_BOUND) if first else outcome.start()
        count = self._before.search(folded, start, outcome.start())
        if not count or outcome.lastgroup == "both":
            return []
        lead = folded[max(0, count.start() - _REACH) : count.start()]
        if _OTHER_COUNT.search(lead) or not _is_a_count(folded, lead, count, outcome):
            return []
        figure = _figure(_kind(outcome), count, count.start(), outcome.end())
        group = self._group(count["who"] or "")
        if not group and (subject := self._subject.search(lead[-12:]) or self._topic.search(lead)):
            group = subject["group"]
            figure = replace(figure, start=figure.start - len(subject[0]))
            lead = lead[: -len(subject[0])]
        elif not group and found and _shares_its_group(folded, found[-1], figure):
            return [replace(figure, group=found[-1].group, part=True)]
        elif named := self._named_after.match(
            folded, figure.end + folded.startswith("者", figure.end)
        ):
            return [replace(figure, end=named.end(), group=named[1], part=True)]
        is_noun = "者" in folded[outcome.end() - 1 : outcome.end() + 1]
        part = (is_noun and figure.count == 1) or bool(_ONE_OF_SEVERAL.search(lead))
        part = part or self._is_part(lead, group, outcome, found)
        return [replace(figure, group=group, part=part)]

    def _counted_after(
        self, folded: str, outcome: re.Match[str], start: int, found: list[Figure]
    ) -> list[Figure]:
        """Read such as 死亡3人, 疏散群众两千余人 and 遇难人数由3人更正为2人."""
        if outcome.lastgroup in (None, "both"):
            return []
        count = self._after.match(folded, outcome.end())
        if not count or not self._ends_there(folded, count, outcome):
            return []
        lead, group = folded[start : outcome.start()], self._group(count["who"] or "")
        figure = _figure(_kind(outcome), count, outcome.start(), count.end())
        increase = count["linking"].rstrip("了").endswith(("新增", "增加"))
        part = increase or self._is_part(lead, group, outcome, found)
        figure = replace(figure, group=group, part=part)
        if part and (total := _TOTAL.match(folded, count.end())):
            return [
                figure,
                Figure(figure.kind, number(total["number"]), total.start() + 1, total.end()),
            ]
        if not count["old"]:
            return [figure]
        old = Figure(figure.kind, number(count["old"]), *count.span("old"), part=part)
        return [replace(old, standing=Standing.DENIED), figure]

    def _ends_there(self, folded: str, count: re.Match[str], outcome: re.Match[str]) -> bool:
        """Tell whether the number after an outcome counts people, and for that outcome."""
        if following := self._outcomes.match(folded, count.end()):
            return bool(self._after.match(folded, following.end())) and bool(count["unit"])
        if count["unit"] == "个" and count["number"] == "一":
            return False
        if count["unit"]:
            return bool(count["who"]) or count["unit"] in "人例" or "数" in count["linking"]
        is_tally = "数" in count["linking"] or "例" in count["linking"] or outcome[0] == "死亡"
        digits = count["number"][0].isdecimal()
        return is_tally and digits and not _NO_PEOPLE.match(folded, count.end())

    def _group(self, who: str) -> str:
        if origin := self._origin.search(who):
            return who if origin[0] == "籍" else who[origin.start() :]
        return role[0] if (role := self._role.search(who)) else ""

    def _is_part(self, lead: str, group: str, outcome: re.Match[str], found: list[Figure]) -> bool:
        if group and (self._origin.search(group) or not _WHOLE.search(lead)):
            return True
        # After a number of passengers or of cases, 其中 leads to the whole toll.
        among = _AMONG.search(lead) and any(figure.kind == _kind(outcome) for figure in found)
        return bool(among or _GRAVITY.search(outcome[0]) or _INCREASE.search(lead))


def _kind(outcome: re.Match[str]) -> Kind:
    return Kind(outcome.lastgroup or (Kind.INJURED if outcome[0] == "伤" else Kind.DEAD))


def _figure(kind: Kind, count: re.Match[str], start: int, end: int) -> Figure:
    bound, written = Bound.EXACT, count["number"]
    if (
        count["least"]
        or count["more"]
        or count["roughly"] == "以上"
        or written[-2:-1] in ("多", "余")
    ):
        bound = Bound.AT_LEAST
    elif count["about"] or count["roughly"] or is_range(written):
        bound = Bound.ABOUT
    return Figure(kind, number(written), start, end, bound)


def _is_a_count(folded: str, lead: str, count: re.Match[str], outcome: re.Match[str]) -> bool:
    """Tell 致3死 and 三死两伤 from 九死一生, 一潭死水 and 一个人死了."""
    if count["unit"] == "个" and count["number"] == "一" and count["who"] in (None, "人"):
        return False
    if outcome.lastgroup and count["unit"]:
        return (count["unit"] == "具") == outcome[0].endswith("体")
    if not outcome.lastgroup and (count["who"] or _SHORT_IDIOM.match(folded, outcome.end())):
        return False
    if outcome.lastgroup and outcome[0] not in ("死亡", "重伤", "轻伤", "受伤", "失踪", "失联"):
        return False
    if count["least"] or _SHORT_LEAD.search(lead):
        return True
    if _kind(outcome) is Kind.DEAD:
        return bool(_SHORT_PAIR.match(folded, outcome.end()))
    return bool(_AFTER_THE_DEAD.search(lead))


def _nobody(folded: str, outcome: re.Match[str], start: int) -> list[Figure]:
    """Read such as 无人伤亡 and 暂无人员死亡, but not 暂无伤亡消息."""
    none = outcome.lastgroup and _NONE.search(folded, start, outcome.start())
    if not none or outcome.lastgroup == Kind.EVACUATED or _NO_WORD.match(folded, outcome.end()):
        return []
    both = outcome.lastgroup == "both"
    if not (both or none["who"] or folded.startswith("病例", outcome.end())):
        return []
    part = bool(none["new"] or _GRAVITY.search(outcome[0]))
    kinds = (Kind.DEAD, Kind.INJURED) if both else (_kind(outcome),)
    return [Figure(kind, 0, none.start(), outcome.end(), part=part) for kind in kinds]


def _all_found(folded: str, outcome: re.Match[str]) -> list[Figure]:
    """Read such as 失联人员已全部找到."""
    found = outcome.lastgroup == Kind.MISSING and _ALL_FOUND.match(folded, outcome.end())
    return [Figure(Kind.MISSING, 0, outcome.start(), found.end())] if found else []


def _shares_its_group(folded: str, last: Figure, figure: Figure) -> bool:
    """Tell whether one subject or one 其中 stands before both figures, as in 法国公民1死1伤."""
    led_by_group = folded.startswith(last.group, last.start)
    is_grade = _GRAVITY.search(folded, last.end - 2, last.end)
    return last.part and led_by_group and not is_grade and _continues(folded, last, figure)


def _continues(folded: str, last: Figure, figure: Figure) -> bool:
    """Tell whether two figures are one statement, as in 3死4伤."""
    return last.kind != figure.kind and bool(
        _JOINED.fullmatch(folded, last.end, max(last.end, figure.start))
    )
