"""The stored form of a generation of topics. It is part of the store's format."""

import numpy as np
from msgspec import Struct

from models.topics.interface import Fit
from models.topics.lineage import Generation


class PackedGeneration(Struct, frozen=True):
    """`cells` (uint32) are the places of the non-zero `counts` (float32) in words × topics."""

    ids: tuple[int, ...]
    vocabulary: tuple[str, ...]
    cells: bytes
    counts: bytes
    sizes: list[float]
    beta: float
    curves: list[list[float]] | None
    span: tuple[float, float]


def pack(generation: Generation) -> PackedGeneration:
    fit = generation.fit
    cells = np.flatnonzero(fit.counts)
    return PackedGeneration(
        generation.ids,
        fit.vocabulary,
        cells.astype("<u4").tobytes(),
        fit.counts.ravel()[cells].astype("<f4").tobytes(),
        fit.sizes.tolist(),
        fit.beta,
        None if fit.curves is None else fit.curves.tolist(),
        fit.span,
    )


def unpack(packed: PackedGeneration) -> Generation:
    """Give all that was packed, exactly. The fitted posts' labels are not kept."""
    counts = np.zeros((len(packed.vocabulary), len(packed.sizes)), np.float32)
    counts.ravel()[np.frombuffer(packed.cells, "<u4")] = np.frombuffer(packed.counts, "<f4")
    curves = None if packed.curves is None else np.array(packed.curves)
    sizes = np.array(packed.sizes)
    fit = Fit(packed.vocabulary, counts, sizes, packed.beta, curves=curves, span=packed.span)
    return Generation(fit, packed.ids)
