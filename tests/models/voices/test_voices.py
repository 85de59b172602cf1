"""Voices of synthetic posts."""

import pytest

from models.voices.near_copies import REMEMBERED, NearCopies
from models.voices.reader import VoiceReader
from models.voices.voice import Voice, voice_in_stream

REPORT = (
    "【汐州三座地铁站恢复开放】记者从市交通局获悉，截至今天上午，受积水影响的车站已全部恢复开放。"
    "运营方表示，将在雨季前更换各出入口的挡水板，并增加夜间巡查。"
)
ADVERT = "【券后39元】纯棉四件套限时特价，全国包邮，点击链接下单 http://t.cn/x"


@pytest.mark.parametrize(
    ("text", "voice"),
    [
        (REPORT, "news"),
        ("據當地媒體報道，當地時間3日，一輛客車側翻，警方表示已展開調查。", "news"),
        (ADVERT, "promotion"),
        ("关注+转发，抽3位送出蓝牙耳机，周五开奖！", "promotion"),
        ("#林小风[超话]# lxf#林小风巡演# 为哥哥打榜应援，新歌冲第一 @林小风", "promotion"),
        ("#汐州地铁恢复开放#终于通了，今天不用挤公交了吧[泪]", "own"),
        ("求助！我奶奶被困在汐和苑3栋一楼，水还在涨，求转发扩散，联系电话见评论", "own"),
        ("买的四件套说好包邮，下单后不发货也不退款，我要投诉这家店", "own"),
        (f"总算修好了，太慢了吧//@汐州晚报:{REPORT}", "own"),
        (f"转发微博//@汐州晚报:{REPORT}", "copy"),
        (f"[赞]//@小店:{ADVERT}", "promotion"),
        ("转发微博", "copy"),
        ("", "own"),
    ],
)
def test_a_posts_form_gives_its_voice(text, voice):
    assert VoiceReader().read([text]) == [voice]


def test_a_posts_voice_does_not_depend_on_its_batch_mates():
    texts = ["#未闭合 [未闭合 @", REPORT * 50, "\ud83d😀htt", ADVERT]
    assert VoiceReader().read(texts) == [VoiceReader().read([text])[0] for text in texts]


def test_the_users_words_settle_a_voice():
    texts = ["今天也来薅羊毛啦", "校园快递：今天下雨了啊"]
    assert VoiceReader().read(texts) == ["own", "own"]
    assert VoiceReader(news=["校園快遞"], promotion=["薅羊毛"]).read(texts) == ["promotion", "news"]


def test_a_repeated_advert_stays_promotion_and_anything_else_becomes_a_copy():
    assert [voice_in_stream(form, True) for form in Voice] == ["copy", "copy", "promotion", "copy"]


def test_a_report_under_another_credit_is_a_near_copy_while_it_is_remembered():
    pasted = f"#汐州暴雨# {REPORT}（汐州晚报）"
    for between, known in ((REMEMBERED - 1, True), (REMEMBERED, False)):
        texts = [REPORT, *["下雨了"] * between, pasted]
        assert NearCopies().mark(texts) == [False] * (between + 1) + [known]
        assert NearCopies(texts[:-1]).mark([pasted]) == [known]
