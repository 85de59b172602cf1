"""Compile the monitor's kernels ahead of their first use: python -m stream_app.kernels"""

import numpy as np

from models.concerns.sensitive import sensitive_scores
from models.events.single_pass import load_kernel
from models.text.sketches import sketches
from models.trends.arma import Arma
from models.trends.forecast import forecast_count
from models.voices.near_copies import NearCopies
from models.voices.reader import VoiceReader
from stream_app.jobs.fitting import load_kernels

if __name__ == "__main__":
    load_kernel()
    load_kernels()
    sketches([])
    sensitive_scores([], [])
    NearCopies().mark([])
    VoiceReader().read([])
    forecast_count(np.arange(12.0), season=1)
    Arma((0.0,), 0, (0.5,), ()).paths(np.zeros(1), 1)
