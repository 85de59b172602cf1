"""Compile the monitor's kernels ahead of their first use: python -m stream_app.kernels"""

from models.concerns.sensitive import sensitive_scores
from models.events.single_pass import load_kernel
from stream_app.jobs.fitting import load_kernels

if __name__ == "__main__":
    load_kernel()
    load_kernels()
    sensitive_scores([], [])
