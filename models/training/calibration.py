"""Scale the sentiment scores, so that a probability of 0.8 is right four times in five."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.optimize import minimize_scalar

from models.encoder.network import Network
from models.encoder.reader import decode
from models.training.targets import Example

_BOUNDS = (0.25, 2.0)


@torch.no_grad()
def best_sharpness(network: Network, held_out: Sequence[Example]) -> float:
    """Temperature scaling, on labels that training has not seen."""
    head, truth = network.sentiment, np.stack([example.target[-1] for example in held_out])
    chains = [c.cpu().numpy() for c in network.eval().read([e.tokens for e in held_out])[1]]
    transitions = head.transitions.cpu().double().numpy()

    def surprise(sharpness: float) -> float:
        probabilities, _ = decode(chains, transitions, sharpness)
        return float(-np.log((probabilities[:, -1] * truth).sum(1)).mean())

    return round(float(minimize_scalar(surprise, bounds=_BOUNDS).x), 3)
