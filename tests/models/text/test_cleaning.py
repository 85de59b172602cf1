import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.text.cleaning import MAX_SENTENCES, clean, strip_markup
from models.text.copies import fingerprint

WEIBO_LIKE = st.lists(
    st.sampled_from(
        [*"#@/:。！?\n 台风a1😀\x01\x1f\u200b【】[]", "//@", "http://", "[泪]", "转发微博"]
    )
    | st.characters()
).map("".join)


def read(text):
    return "".join(sentence.text for sentence in clean(text).sentences)


@pytest.mark.parametrize(
    ("written", "cleaned"),
    [
        ("ＡＢＣ颱風１２", "abc台风12"),
        ("看 https://t.cn/A6?x=1 吧", "看 吧"),
        ("@小风-01 你好", "你好"),
        ("回复@小风:同意", "同意"),
        ("好\u200b的\xa0\ue627", "好的"),
        ("难过😭[泪]", "难过[放声大哭][泪]"),
        ("现场画面 汐州新闻的微博视频 展开全文c", "现场画面"),
        ("下雨了 [组图共3张] 原图", "下雨了"),
        ("请大家转发一下", "请大家转发一下"),
        ("请查看图中位置", "请查看图中位置"),
        ("家里全淹了小王的微博视频", "家里全淹了小王"),
        ("@汐州发布今天台风登陆了房子都被淹了太惨了", "@汐州发布今天台风登陆了房子都被淹了太惨了"),
    ],
)
def test_cleaning_keeps_only_what_the_author_said(written, cleaned):
    assert read(written) == cleaned


def test_spans_point_into_the_text_as_written():
    text = "水退了！[鼓掌]#还停电吗？#看 http://t.cn/a?b 这里。還沒來電"
    spans = [text[sentence.start : sentence.end] for sentence in clean(text).sentences]
    assert spans == ["水退了！[鼓掌]", "#还停电吗？#看 http://t.cn/a?b 这里。", "還沒來電"]


def test_a_repost_chain_is_marked_as_quoted():
    post = clean("说得对//@甲:转发微博//@乙:太过分了！必须查")
    assert [(s.text, s.quoted) for s in post.sentences] == [
        ("说得对", False),
        ("//太过分了!", True),
        ("必须查", True),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "转发微博",
        "Repost",
        "轉發微博。",
        "@甲 @乙",
        "http://t.cn/x",
        "123",
        "We are all safe 😀",
        "今日はとても楽しかったです",
    ],
)
def test_text_without_chinese_words_cannot_be_judged(text):
    assert not clean(text).chinese


@pytest.mark.parametrize("text", ["好", "😭😭", "[怒]", "这个 app 真 low", "转发微博//@甲:太好了"])
def test_chinese_and_emoticons_can_be_judged(text):
    assert clean(text).chinese


def test_endless_sentences_are_grouped_and_none_is_lost():
    post = clean("好。" * 5000)
    assert len(post.sentences) <= MAX_SENTENCES
    assert "".join(sentence.text for sentence in post.sentences) == "好。" * 5000


@given(WEIBO_LIKE)
def test_any_text_gives_ordered_spans(text):
    post = clean(text)
    edges = [edge for sentence in post.sentences for edge in (sentence.start, sentence.end)]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)
    assert post.sentences or not post.chinese
    assert not any("#" in tag for tag in post.hashtags)


def test_markup_goes_and_a_hashtag_that_is_a_clause_stays():
    assert strip_markup("#汐州#昨夜，#车库进水#。[泪] @甲 http://t.cn/x") == "昨夜，车库进水。"


def test_copies_share_a_fingerprint_whatever_decorates_them():
    advert = "限时特价全场五折今天下单明天送到包邮到家快来抢购吧"
    same = [advert, f"#台风#{advert}！[爱你] http://t.cn/1", f"转发微博//@甲:{advert}"]
    assert len({fingerprint(clean(text)) for text in same}) == 1
    assert fingerprint(clean("#台风#加油")) != fingerprint(clean("#高考#加油"))
    assert fingerprint(clean("[泪]")) != fingerprint(clean("[哈哈]"))
