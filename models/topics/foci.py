"""Group topics into foci, which the KTF-BTM paper's coders did by hand."""

from collections.abc import Mapping

import numpy as np

from models.topics.lineage import Generation, Horizon
from models.topics.profiles import profiles

_JOIN_ABOVE = 0.3


def group_topics(
    generation: Generation, horizon: Horizon, earlier: Mapping[int, int]
) -> dict[int, int]:
    """Map each topic's id to its focus's, by average linkage on shared words and shared stories.

    A focus keeps the id that `earlier` gave its largest topic. A new one takes a topic's id.
    """
    fit, ids = generation.fit, generation.ids
    stories = np.unique(horizon.stories, return_inverse=True)[1]
    in_story = np.zeros((fit.k + 1, stories.max(initial=0) + 1))
    np.add.at(in_story, (fit.labels, stories), horizon.stories > 0)
    in_story = in_story[:-1] / fit.posts.clip(min=1)[:, None]
    shared = np.array([np.minimum(row, in_story).sum(1) for row in in_story])
    by_word = profiles(fit.counts, horizon.corpus)
    alike = (shared + by_word @ by_word.T) / 2

    groups = [[topic] for topic in np.argsort(-fit.posts, kind="stable").tolist() if ids[topic]]
    while len(groups) > 1:
        shares = np.zeros((len(groups), fit.k))
        for at, group in enumerate(groups):
            shares[at, group] = fit.posts[group] / fit.posts[group].sum()
        between = np.triu(shares @ alike @ shares.T, 1)
        if between.max() < _JOIN_ABOVE:
            break
        first, second = divmod(int(between.argmax()), len(groups))
        groups[first] += groups.pop(second)

    foci: dict[int, int] = {}
    for group in sorted(groups, key=lambda group: -fit.posts[group].sum()):
        own = [ids[topic] for topic in group]
        wishes = [earlier.get(own[0], own[0]), *own]
        used = set(foci.values())
        free = next((focus for focus in wishes if focus not in used), max(used, default=0) + 1)
        foci |= dict.fromkeys(own, free)
    return foci
