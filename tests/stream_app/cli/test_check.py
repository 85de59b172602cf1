from pathlib import Path

import pytest
from typer.testing import CliRunner

from stream_app.cli.main import app

LONG = "天气" * 200 + "深圳迎来台风" + "天气" * 200


def check(*arguments):
    done = CliRunner().invoke(app, ["check", *arguments], catch_exceptions=False)
    assert done.exit_code == 0, done.stderr
    return done


@pytest.fixture
def posts():
    rows = ["颱風來了\x1b[2J", "台风广告", "暴雨", "晴天", LONG]
    Path("posts.csv").write_text("\n".join(["微博正文", *rows]), encoding="gbk")
    return "posts.csv"


def test_a_preview_prints_the_matches_and_counts_them(posts):
    done = check("--query", "(台风|暴雨|地震)-广告", posts)
    first, second, third = (line.split("\t")[1] for line in done.stdout.splitlines())
    assert (first, second) == ("颱風來了 [2J", "暴雨")
    assert "深圳迎来台风" in third
    assert len(third) < 150
    assert 'Read as: ("台风" OR "暴雨" OR "地震") AND NOT "广告"' in done.stderr
    assert "Matched 3 of 5 posts (60.0%)." in done.stderr
    assert "台风 2, 暴雨 1, 地震 0" in done.stderr
    assert not Path("windvane.db").exists()


def test_a_preview_needs_no_option_for_the_times():
    Path("posts.csv").write_text(
        "正文,发布时间,评论时间\n暴雨,1月2日,3日\n暴雨,刚刚,", encoding="utf-8"
    )
    assert "Matched 2 of 2" in check("--query", "暴雨", "posts.csv").stderr


def test_without_a_query_the_watches_are_previewed(posts):
    watches = 'watches = [{name = "storm", query = "台风"}, {name = "rain", query = "暴雨"}]'
    Path("windvane.toml").write_text(watches, encoding="utf-8")
    done = check(posts, "--limit", "1", "--lang", "zh")
    assert [line.split("\t")[1] for line in done.stdout.splitlines()] == ["storm"]
    assert "storm 3, rain 1" in done.stderr


def test_the_secrets_in_an_address_are_not_printed():
    link = "https://desk:hunter2@example.org/a?id={id}&token=sesame"
    Path("windvane.toml").write_text(f'alerts.link = "{link}"')
    assert "https://**********@example.org/a?id={id}&token=**********" in check().stdout
