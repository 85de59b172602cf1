"""A linear-chain CRF over the sentences of one post, then a last node for the whole post.

The sums are written once for NumPy (serving) and torch (training): `xp` is either module.
Chains are right-aligned, so node -1 is always the post:

    emissions    [posts, nodes, labels]
    present      [posts, nodes], false for the padding on the left of a short chain
    transitions  [2, labels, labels]: sentence to sentence, and last sentence to post
"""

from functools import reduce
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = Any  # an ndarray or a Tensor, as `xp` says


def log_marginals(
    xp: ModuleType, emissions: Array, present: Array, transitions: Array
) -> tuple[Array, Array]:
    """Give each node's log marginals, and each chain's log partition function."""
    nodes = emissions.shape[1]
    forward, backward = [emissions[:, 0]], [xp.zeros_like(emissions[:, 0])]
    for node in range(1, nodes):
        paths = forward[-1][:, None, :] + _into(transitions, node, nodes).T
        reached = xp.where(present[:, node - 1, None], _log_sum(xp, paths), 0.0)
        forward.append(emissions[:, node] + reached)
    for node in range(nodes - 1, 0, -1):
        onward = (emissions[:, node] + backward[-1])[:, None, :]
        backward.append(_log_sum(xp, _into(transitions, node, nodes) + onward))
    log_partition = _log_sum(xp, forward[-1])
    joint = xp.stack(forward, 1) + xp.stack(backward[::-1], 1)
    return joint - log_partition[:, None, None], log_partition


def viterbi(
    emissions: NDArray[np.float64], present: NDArray[np.bool_], transitions: NDArray[np.float64]
) -> NDArray[np.intp]:
    """Give the best label path of each chain. Labels on padding mean nothing."""
    posts, nodes, _ = emissions.shape
    best, came_from = emissions[:, 0], []
    for node in range(1, nodes):
        paths = best[:, :, None] + _into(transitions, node, nodes)
        came_from.append(paths.argmax(1))
        best = emissions[:, node] + np.where(present[:, node - 1, None], paths.max(1), 0.0)
    path = [best.argmax(1)]
    for previous in reversed(came_from):
        path.append(previous[np.arange(posts), path[-1]])
    return np.stack(path[::-1], 1)


def _into(transitions: Array, node: int, nodes: int) -> Array:
    return transitions[int(node == nodes - 1)]


def _log_sum(xp: ModuleType, scores: Array) -> Array:
    return reduce(xp.logaddexp, (scores[..., label] for label in range(scores.shape[-1])))
