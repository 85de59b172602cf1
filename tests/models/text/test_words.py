from models.text.words import Segmenter


def test_user_lists_add_words_and_stop_words_for_that_segmenter_alone():
    text = "幸福家园的车库进水了"
    own = Segmenter(dictionary=["幸福家园 500 ns", "", "  "], stop_words=[" 車庫 "])
    assert own.words(text) == ("幸福家园", "进水")
    assert "幸福家园" not in Segmenter().words(text)


def test_the_site_s_name_is_not_glued_to_its_neighbours():
    assert Segmenter().words("带着微博去旅行,微博上说下雪") == ("带", "旅行", "下雪")
