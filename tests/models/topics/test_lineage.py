import numpy as np

from models.topics.corpus import Corpus
from models.topics.foci import group_topics
from models.topics.ktf_btm import KtfBtm
from models.topics.lineage import Horizon, refit
from models.topics.packing import pack, unpack

MODEL = KtfBtm(k=10, sweeps=10)


def horizon(stories, first=1):
    """`stories` maps each story's number to the letters that its words are drawn from."""
    rng, numbers = np.random.default_rng(first), np.repeat([*stories], 40)
    posts = [rng.choice([*stories[story]], 5, replace=False) for story in numbers]
    places = np.arange(first, first + len(posts))
    return Horizon(Corpus.build(posts), places, numbers, np.ones(len(posts), bool))


def topic_of(generation, words):
    return generation.label(MODEL, Corpus.build([words]))[0]


def test_topics_keep_their_ids_while_others_are_born_and_end():
    first, _ = refit(MODEL, horizon({1: "abcdefg", 2: "hijklmn"}), None, ())
    second, endings = refit(MODEL, horizon({2: "hijklmn", 3: "opqrstu"}, 500), first, {540})
    assert (topic_of(first, "abc"), topic_of(first, "hij")) == (1, 41)
    assert (topic_of(second, "hij"), topic_of(second, "opq")) == (41, 541)
    assert endings == {1: 0}


def test_two_topics_that_grow_together_are_recorded_as_a_merge():
    first, _ = refit(MODEL, horizon({1: "abcde", 2: "fghij", 3: "vwxyz"}), None, ())
    later = horizon({1: "abcdefghij", 3: "vwxyz"}, 500)
    second, endings = refit(KtfBtm(k=2, sweeps=30), later, first, ())
    assert endings in ({1: 41}, {41: 1})
    assert topic_of(second, "abj") in endings.values()


def test_topics_of_one_story_form_one_focus_which_keeps_its_id():
    posts = horizon({1: "abcdefg", 2: "hijklmn", 3: "opqrstu"})
    generation, _ = refit(MODEL, posts, None, ())
    joined = Horizon(posts.corpus, posts.numbers, posts.stories.clip(max=2), posts.fresh)
    assert group_topics(generation, joined, {41: 7, 81: 9}) == {1: 1, 41: 7, 81: 7}


def test_a_stored_generation_labels_as_it_did():
    posts = horizon({1: "abcdefg", 2: "efghijk"})
    generation, _ = refit(MODEL, posts, None, ())
    stored = unpack(pack(generation))
    assert np.array_equal(stored.label(MODEL, posts.corpus), generation.label(MODEL, posts.corpus))
    assert np.array_equal(stored.fit.phi, generation.fit.phi)
