"""Fit the phrase weights that stand beside the network, and blend the two."""

import warnings
from collections.abc import Sequence

import numpy as np
import torch
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from models.encoder.network import PHRASE_BUCKETS, Network, phrase_buckets
from models.training.recipe import Phrases
from models.training.targets import Example


@torch.no_grad()
def blend_phrases(network: Network, labelled: Sequence[Example], plan: Phrases) -> None:
    """Add a logistic regression on tokens and token pairs to the emissions.

    It is fitted apart from the network, which has all but learnt these texts by heart and would
    leave it nothing to do. Their mistakes differ, so the blend beats either.
    """
    labels = np.array([example.target[-1].argmax() for example in labelled])
    if not plan.weight or len(set(labels)) < len(labelled[0].target[-1]):
        return
    ids = [torch.from_numpy(example.tokens.ids).reshape(1, -1) for example in labelled]
    lengths = np.array([row.numel() for row in ids])
    buckets = torch.cat([phrase_buckets(row).flatten() for row in ids]).numpy()
    rows = np.repeat(np.arange(len(ids)), 2 * lengths)
    features = csr_array((lengths[rows] ** -0.5, (rows, buckets)), (len(ids), PHRASE_BUCKETS))
    rarity = 1 + np.log(len(ids) / (1 + np.bincount(features.indices, minlength=PHRASE_BUCKETS)))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = LogisticRegression(alpha=1 / plan.freedom, max_iter=200)
        fitted.fit(features * rarity, labels)
    head = network.sentiment
    for part in (head.dense.weight, head.dense.bias, head.transitions):
        part *= plan.network_weight
    head.dense.bias.add_(torch.tensor(plan.weight * fitted.intercept_).to(head.dense.bias))
    head.phrases.weight.copy_(torch.tensor(plan.weight * (fitted.coef_ * rarity).T))
