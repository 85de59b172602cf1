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


def subjects(count, first):
    """All share some words with one another, and no story tells them apart."""
    rng, own = np.random.default_rng(first), np.arange(600) % count
    posts = [[*rng.choice([*"abcdef"], 2), *(f"{s}:{w}" for w in rng.choice(8, 4))] for s in own]
    places = np.arange(first, first + len(own))
    return Horizon(Corpus.build(posts), places, np.ones(len(own), int), places > 0), own


def test_a_topic_that_has_taken_in_many_subjects_is_divided_and_its_id_lives_on():
    model = KtfBtm(k=16, sweeps=10)
    generation, _ = refit(KtfBtm(k=1), subjects(6, 1)[0], None, ())
    for first in (1000, 2000):
        posts, own = subjects(6, first)
        generation, _ = refit(model, posts, generation, generation.ids)
    labels = generation.fit.labels
    assert generation.fit.posts.max() < len(own) / 4
    assert len({np.bincount(labels[own == subject]).argmax() for subject in range(6)}) == 6
    assert 1 in generation.ids


def test_one_subject_stays_one_topic_however_large():
    model = KtfBtm(k=16, sweeps=10)
    generation, _ = refit(model, subjects(1, 1)[0], None, ())
    generation, endings = refit(model, subjects(1, 1000)[0], generation, generation.ids)
    assert ([topic for topic in generation.ids if topic], endings) == ([1], {})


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
