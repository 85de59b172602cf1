from collections import Counter

from stream_app.pipeline.windows import Period
from stream_app.store.database import Store
from stream_app.store.findings import Findings, TopicRow
from stream_app.studies.topic_spans import TopicSpan

HISTORY = [
    TopicRow(10, "dmmot", 1, "born", "封城 口罩", 50),
    TopicRow(10, "dmmot", 2, "born", "物资", 5),
    TopicRow(10, "dmmot", 3, "born", "捐款", 5),
    TopicRow(20, "dmmot", 1, "kept", "封城 医院", 80),
    TopicRow(20, "dmmot", 2, "kept", "物资", 9),
    TopicRow(20, "dmmot", 3, "merged", merged_into=2),
    TopicRow(30, "dmmot", 1, "kept", "复工", 10),
    TopicRow(30, "dmmot", 2, "merged", merged_into=1),
    TopicRow(30, "dmmot", 4, "born", "开学", 10),
]


def test_topics_merge_and_are_titled_as_the_period_saw_them(new_database):
    with Store(new_database()) as store, store.write() as connection:
        findings, posts = Findings(connection, 1), Counter({1: 100, 2: 20, 3: 3})
        findings.add_topics(HISTORY)
        early, whole, late = (
            TopicSpan(findings, "dmmot", Period(*ends)) for ends in ((0, 20), (0, 30), (31, 40))
        )
        assert (early.merge(posts), whole.merge(posts)) == ({1: 100, 2: 23}, {1: 123})
        assert (whole.title(1), late.title(1)) == ("封城 医院 口罩 复工", "复工")
        assert early.title(4) == "开学"
