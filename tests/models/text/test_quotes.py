from hypothesis import given
from hypothesis import strategies as st

from models.text.quotes import QUOTE_LENGTH, quotation

PIECES = [
    "车库进水了",
    "，",
    "。",
    "#暴雨#",
    "[泪]",
    " ",
    "\n",
    "【",
    "】",
    "很长" * 30,
    "//@小风:",
]
FURNITURE = ["网页链接", " 小风的微博视频", "展开全文c", "http://t.cn/x "]


@given(st.lists(st.sampled_from(PIECES + FURNITURE), max_size=14).map("".join))
def test_a_quotation_is_a_short_piece_of_the_post_without_the_site_s_phrases(text):
    quote = quotation(text, ["车库"])
    assert quote in text
    assert len(quote) <= QUOTE_LENGTH
    assert not any(
        part in quote for part in ("网页链接", "微博视频", "展开全文", "http", "//@", "\n")
    )


def test_the_sentence_that_holds_the_words_is_chosen():
    text = "今天一早就出门了，" * 9 + "一路都好。回来发现车库进水，车全泡了。"
    assert quotation(text, ["车库", "进水"]).endswith("回来发现车库进水，车全泡了。")
