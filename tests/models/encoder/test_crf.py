from itertools import pairwise, product

import numpy as np
import pytest
import torch

from models.encoder.crf import log_marginals, viterbi
from models.encoder.reader import decode

LENGTHS = [1, 2, 3, 6, 4]


def chains(seed):
    rng = np.random.default_rng(seed)
    present = np.arange(6, 0, -1) <= np.array(LENGTHS)[:, None]
    return rng.normal(0, 2, (len(LENGTHS), 6, 3)), present, rng.normal(0, 1.5, (2, 3, 3))


def every_path(emissions, transitions):
    weights = {}
    for path in product(range(3), repeat=len(emissions)):
        steps = list(pairwise(path))
        score = sum(emissions[node, label] for node, label in enumerate(path))
        score += sum(transitions[0][step] for step in steps[:-1])
        score += sum(transitions[1][step] for step in steps[-1:])
        weights[path] = np.exp(score)
    return weights


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("xp", [np, torch], ids=["numpy", "torch"])
def test_partition_function_and_marginals_agree_with_brute_force(xp, seed):
    emissions, present, transitions = chains(seed)
    marginals, partition = log_marginals(xp, *map(xp.asarray, (emissions, present, transitions)))
    for row, length in enumerate(LENGTHS):
        weights = every_path(emissions[row, -length:], transitions)
        total, expected = sum(weights.values()), np.zeros((length, 3))
        for path, weight in weights.items():
            expected[np.arange(length), path] += weight / total
        assert float(partition[row]) == pytest.approx(np.log(total))
        assert np.exp(marginals[row, -length:].tolist()) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(8))
def test_viterbi_finds_the_best_of_all_paths(seed):
    emissions, present, transitions = chains(seed)
    paths = viterbi(emissions, present, transitions)
    for row, length in enumerate(LENGTHS):
        weights = every_path(emissions[row, -length:], transitions)
        assert tuple(paths[row, -length:]) == max(weights, key=weights.get)


@pytest.mark.parametrize("seed", range(8))
def test_sentences_take_the_best_path_that_ends_in_the_posts_likeliest_label(seed):
    emissions, _, transitions = chains(seed)
    weights = every_path(emissions[3], transitions)
    label = max(range(3), key=lambda end: sum(w for path, w in weights.items() if path[-1] == end))
    _, tags = decode([emissions[3], emissions[1, :2]], transitions)
    assert tuple(tags[0]) == max((path for path in weights if path[-1] == label), key=weights.get)
    assert tags[1, -2] == tags[1, -1]
