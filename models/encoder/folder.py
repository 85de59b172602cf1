"""The files of a model folder, as `windvane train` writes it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, PositiveFloat, ValidationError

from models.errors import ModelError

LABELS = ("negative", "neutral", "positive")
UNSCORED = "unscored"
BUNDLED = Path(__file__).parent / "compact"


class Shape(BaseModel, frozen=True):
    """The sizes that the BERT's own configuration does not give."""

    window: int
    gru_width: int
    dimensions: int


class Manifest(BaseModel, frozen=True):
    """What serving needs besides the graph."""

    format: Literal[1] = 1
    version: str
    """A hash of the weights. Vectors of different versions are never compared."""
    shape: Shape
    transitions: list[list[list[float]]]
    centre: list[float]
    """The mean vector of ordinary posts, taken off so that unrelated posts score near zero."""
    sharpness: PositiveFloat = 1.0
    """The factor on the CRF's scores that calibrates its probabilities. It changes no vector."""


@dataclass(frozen=True)
class ModelFolder:
    """Names each file once."""

    path: Path = BUNDLED

    @property
    def manifest(self) -> Path:
        return self.path / "windvane.json"

    @property
    def bert_config(self) -> Path:
        return self.path / "config.json"

    @property
    def weights(self) -> Path:
        return self.path / "network.safetensors"

    @property
    def graph(self) -> Path:
        return self.path / "network.int8.onnx"

    @property
    def tokenizer(self) -> Path:
        return self.path / "tokenizer.json"

    @property
    def seen(self) -> Path:
        return self.path / "seen.npy"

    def read_seen(self) -> set[int]:
        """Give the keys of the labelled texts that the model was trained on."""
        return set(np.load(self.seen).tolist())

    def write_seen(self, keys: set[int]) -> None:
        np.save(self.seen, np.array(sorted(keys), np.uint32))

    def read_manifest(self) -> Manifest:
        """Raise ModelError unless this is a whole model folder."""
        for needed in (self.manifest, self.graph, self.tokenizer, self.seen):
            if not needed.is_file():
                raise ModelError(
                    f"{self.path} has no {needed.name}; "
                    "set `model` to a folder that `windvane train` wrote."
                )
        try:
            return Manifest.model_validate_json(self.manifest.read_bytes())
        except ValidationError as error:
            raise ModelError(
                f"{self.manifest} is damaged or from a newer release; train the model again."
            ) from error
