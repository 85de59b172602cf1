"""The stored form of a similarity vector."""

import numpy as np
from numpy.typing import NDArray


def quantise(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    """Scale each row to fill int8. Only a row's direction means anything."""
    peaks = np.maximum(np.abs(vectors).max(1, keepdims=True), 1e-12)
    return np.asarray(np.rint(vectors / peaks * 127), np.int8)


def unit(vectors: NDArray[np.generic]) -> NDArray[np.float32]:
    """Give rows of length one; a row of zeros stays as it is."""
    rows = vectors.astype(np.float32)
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12))
