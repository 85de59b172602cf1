"""Serve a model folder: cleaned posts in, vectors and sentiment out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from models.encoder.crf import log_marginals, viterbi
from models.encoder.folder import LABELS, UNSCORED, Manifest, ModelFolder
from models.encoder.tokens import Layout, Tokens
from models.encoder.vectors import quantise
from models.errors import ModelError
from models.text.cleaning import CleanText

Outputs = tuple[NDArray[np.float32], list[NDArray[np.float32]]]
Backend = Callable[[Sequence[Tokens]], Outputs]
"""Gives the posts' unit vectors, and each one's emissions."""

TaggedSentence = tuple[int, int, int, int, int, int]
"""Start and end in the text as written, label index, and the labels' probabilities per mille."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """What the model makes of one post. An unscored post has no probabilities and no vector."""

    label: str = UNSCORED
    per_mille: tuple[int, ...] = ()
    sentences: tuple[TaggedSentence, ...] = ()
    vector: bytes = b""


class Reader:
    """Runs the int8 graph on a CPU, or the torch modules on any other `device`.

    It may be called from several threads. On the int8 path a post's verdict never depends on the
    posts beside it.
    """

    def __init__(self, folder: ModelFolder, device: str = "cpu") -> None:
        self.manifest = folder.read_manifest()
        self._layout = Layout(
            Tokenizer.from_file(str(folder.tokenizer)), self.manifest.shape.window
        )
        self._transitions = np.array(self.manifest.transitions)
        self._centre = np.array(self.manifest.centre, np.float32)
        if device == "cpu":
            self._backend = _onnx_backend(folder)
        else:
            self._backend = _torch_backend(folder, self.manifest, device.removeprefix("torch-"))

    def read(self, posts: Sequence[CleanText]) -> list[Verdict]:
        """Give a verdict for each post."""
        judged = [post for post in posts if post.chinese]
        verdicts = iter(self._judge(judged) if judged else ())
        return [next(verdicts) if post.chinese else Verdict() for post in posts]

    def _judge(self, posts: Sequence[CleanText]) -> list[Verdict]:
        vectors, chains = self._backend(self._layout([post.sentences for post in posts]))
        probabilities, tags = decode(chains, self._transitions, self.manifest.sharpness)
        rows = np.concatenate([tags[..., None], np.rint(probabilities * 1000)], 2).astype(int)
        verdicts = []
        for post, vector, padded in zip(posts, quantise(vectors - self._centre), rows, strict=True):
            *nodes, (label, *per_mille) = padded[-len(post.sentences) - 1 :].tolist()
            sentences = tuple(
                (s.start, s.end, tag, negative, neutral, positive)
                for s, (tag, negative, neutral, positive) in zip(post.sentences, nodes, strict=True)
            )
            verdicts.append(Verdict(LABELS[label], tuple(per_mille), sentences, vector.tobytes()))
        return verdicts


def decode(
    chains: Sequence[NDArray[np.float32]], transitions: NDArray[np.float64], sharpness: float = 1
) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Give right-aligned marginals and tags.

    A post takes its most probable label, and its sentences the best path that ends in that label.
    A lone sentence is the post, so it takes the post's answer.
    """
    lengths = np.array([len(chain) for chain in chains])
    present = np.arange(lengths.max(), 0, -1) <= lengths[:, None]
    emissions = np.zeros((*present.shape, len(LABELS)))
    emissions[present] = np.concatenate(chains) * sharpness
    transitions = transitions * sharpness
    marginals, _ = log_marginals(np, emissions, present, transitions)
    probabilities = np.exp(marginals * present[..., None])
    ruled_out = np.arange(len(LABELS)) != probabilities[:, -1].argmax(1)[:, None]
    emissions[:, -1][ruled_out] = -np.inf
    tags = viterbi(emissions, present, transitions)
    lone = lengths == 2
    probabilities[lone, -2], tags[lone, -2] = probabilities[lone, -1], tags[lone, -1]
    return probabilities, tags


def _onnx_backend(folder: ModelFolder) -> Backend:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # every post has a shape of its own
    session = onnxruntime.InferenceSession(
        folder.graph,
        options,
        ["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # it makes the whole pass half as slow again
    )

    def run(posts: Sequence[Tokens]) -> Outputs:
        # One post a call: dynamic int8 takes its scale from everything in the call.
        outputs = [session.run(None, {"ids": post.ids, "nodes": post.nodes}) for post in posts]
        return np.stack([vector for vector, _ in outputs]), [chain for _, chain in outputs]

    return run


def _torch_backend(folder: ModelFolder, manifest: Manifest, device: str) -> Backend:
    try:
        import torch

        from models.encoder.devices import torch_device
        from models.encoder.network import Network
    except ModuleNotFoundError as error:
        raise ModelError(f'This device needs torch: pip install ".[torch]" ({error}).') from error
    network = Network.load(folder, manifest.shape).to(torch_device(device)).requires_grad_(False)
    if network.bert.device.type == "cuda":
        network.bert.half()  # which is how the weights are saved

    def run(posts: Sequence[Tokens]) -> Outputs:
        vectors, chains = network.read(posts)
        ends = np.cumsum([len(chain) for chain in chains])[:-1]
        return vectors.cpu().numpy(), np.split(torch.cat(chains).cpu().numpy(), ends)

    return run
