"""Which figure stands. The sequences are synthetic."""

import pytest

from models.events.titles import without_tolls
from models.events.tolls import Rank, Report, Tally
from models.figures.figure import Bound

POLICE = {"rank": Rank.OFFICIAL, "cited": "警方"}
HOSPITAL = {"rank": Rank.OFFICIAL, "cited": "医院"}
PRESS = {"rank": Rank.SOMEBODY, "cited": "晚报"}
NOBODY = {}


def stood(*runs):
    """Take runs of a count, its source and its posts, and give the values that stood in turn."""
    tally, values = Tally(), []
    reports = [(count, source) for count, source, posts in runs for _ in range(posts)]
    for at, (count, source) in enumerate(reports):
        tally.hear(Report(count, at, at * 60_000, **{"author": f"author {at}"} | source))
        if tally.standing and values[-1:] != [tally.standing.count]:
            values.append(tally.standing.count)
    return values


@pytest.mark.parametrize(
    ("runs", "values"),
    [
        ([(2, POLICE, 1), (5, POLICE, 1), (12, POLICE, 1)], [2, 5, 12]),
        ([(3, POLICE, 20), (2, HOSPITAL, 3), (3, POLICE, 40)], [3, 2]),
        ([(3, POLICE, 20), (2, POLICE, 3), (3, HOSPITAL | {"revises": True}, 2)], [3, 2, 3]),
        ([(3, POLICE, 20), (30, NOBODY, 40)], [3]),
        ([(3, POLICE, 20), (4, PRESS, 5)], [3]),
        ([(3, POLICE, 20), (4, PRESS | {"revises": True}, 2)], [3, 4]),
        ([(3, POLICE, 20), (9, POLICE | {"author": "one account"}, 9)], [3]),
        ([(3, POLICE, 1), (2800, POLICE, 1)], [3]),
        ([(200, POLICE, 5), (4, HOSPITAL, 5)], [200]),
        ([(9, POLICE, 2), (2, POLICE | {"corrects": 9}, 1)], [9, 2]),
        ([(118, POLICE, 3), (100, HOSPITAL | {"bound": Bound.AT_LEAST}, 9)], [118]),
        ([(7, NOBODY, 2)], []),
        ([(7, NOBODY, 3), (1, PRESS, 1)], [7, 1]),
    ],
    ids=[
        "a quiet event's toll rises on one official report",
        "stale reports do not undo a revision",
        "a later death does",
        "a rumour never displaces a source",
        "nor does a quibble in the press",
        "unless it says that the toll has risen",
        "one account is one backer",
        "a leap needs a second report",
        "one place's share is no revision",
        "a correction may fall far",
        "a round number agrees",
        "two unsourced posts make no figure",
        "any source displaces a rumour",
    ],
)
def test_the_standing_figure(runs, values):
    assert stood(*runs) == values


def test_a_confirmation_dates_from_its_first_post_though_hearsay_stood_meanwhile():
    tally = Tally()
    for at, source in enumerate([NOBODY, NOBODY, POLICE, POLICE]):
        tally.hear(Report(1, at, at, f"author {at}", **source), wary=True)
    assert (tally.standing.rank, tally.standing.number) == (Rank.OFFICIAL, 2)


def test_the_memory_of_a_figure_is_bounded():
    tally = Tally()
    for at in range(3000):
        tally.hear(Report(at // 3, at, at, f"author {at}", Rank.OFFICIAL, f"机构{at}"))
    assert tally.standing.count == 999
    assert len(tally.old) + sum(map(len, tally.backers.values())) < 100


@pytest.mark.parametrize(
    ("title", "bare"),
    [
        ("岚川山洪已致１２人遇难", "岚川山洪"),
        ("朔岭矿难造成法国公民1死1伤", "朔岭矿难"),
        ("两人不幸遇难，芦汀大桥封闭", "芦汀大桥封闭"),
        ("汐州紧急转移群众3万人", "汐州紧急"),
        ("死亡人数升至30 岚川地震救援继续", "岚川地震救援继续"),
        ("九死一生的14岁少年", "九死一生的14岁少年"),
        ("台风致3条线路停运", "台风致3条线路停运"),
    ],
)
def test_a_title_loses_its_toll_and_nothing_else(title, bare):
    assert without_tolls(title) == bare
