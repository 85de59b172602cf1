"""A watch's two topic models, and one refit of both."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
from msgspec import Struct, json, msgpack
from numpy.typing import NDArray

from models.topics.corpus import Corpus
from models.topics.dmmot import Dmmot
from models.topics.foci import group_topics
from models.topics.interface import TopicModel
from models.topics.ktf_btm import KtfBtm
from models.topics.lineage import Generation, Horizon, refit
from models.topics.packing import PackedGeneration, pack, unpack
from models.topics.profiles import keywords
from stream_app.settings import TopicSettings
from stream_app.store.findings import TopicRow

KTF_BTM, DMMOT = "ktf-btm", "dmmot"

# A refit starts warm, so a few sweeps and a narrow window are enough.
_MODELS: dict[str, TopicModel] = {KTF_BTM: KtfBtm(sweeps=10, window=6), DMMOT: Dmmot(sweeps=8)}
_POST_WORDS = 30
_KEPT_WORDS = 16


class _State(Struct, frozen=True):
    generations: dict[str, PackedGeneration]
    foci: dict[int, int]


@dataclass(frozen=True)
class Topics:
    """Each model's latest generation, and the focus of each KTF-BTM topic."""

    generations: dict[str, Generation]
    foci: dict[int, int]

    @classmethod
    def decode(cls, stored: bytes) -> Self:
        state = msgpack.decode(stored, type=_State)
        return cls({name: unpack(packed) for name, packed in state.generations.items()}, state.foci)

    def encode(self) -> bytes:
        packed = {name: pack(generation) for name, generation in self.generations.items()}
        return msgpack.encode(_State(packed, self.foci))

    def label(self, model: str, corpus: Corpus) -> NDArray[np.int64]:
        return self.generations[model].label(_MODELS[model], corpus)


class Fitted(Struct, frozen=True, gc=False):
    """What the topic models read of a post."""

    number: int
    event: int | None
    time: int
    words: tuple[str, ...]

    @classmethod
    def of(cls, number: int, event: int | None, time: int, words: str) -> Self:
        """Take the first words, each once. A lone character says too little to be one."""
        first = dict.fromkeys(words.split(None, _POST_WORDS)[:_POST_WORDS])
        return cls(number, event, time, tuple([word for word in first if len(word) > 1]))


class Fitter:
    """Turns stored words into corpora, and corpora into the next topics."""

    def __init__(self, settings: TopicSettings) -> None:
        self._most = settings.most_topics
        self._synonyms = settings.folded_synonyms()

    def corpus(self, posts: Sequence[Fitted]) -> Corpus:
        return Corpus.build([p.words for p in posts], [p.time for p in posts], self._synonyms)

    def refit(
        self, horizon: Horizon, last: Topics | None, taken: Container[int], end: int, seed: int
    ) -> tuple[Topics, list[TopicRow]]:
        """Give the new topics, and a row for each that was born, kept, merged or ended."""
        generations, rows, foci = {}, list[TopicRow](), last.foci if last else {}
        for name, model in _MODELS.items():
            previous = last.generations[name] if last else None
            seeded = replace(model, k=self._most, seed=seed)
            generations[name], endings = refit(seeded, horizon, previous, taken)
            rows += _living(name, generations[name], previous, horizon, end)
            rows += [
                TopicRow(end, name, topic, "merged" if into else "ended", merged_into=into or None)
                for topic, into in endings.items()
            ]
        grouped = group_topics(generations[KTF_BTM], horizon, foci)
        return Topics(generations, grouped), [_in_focus(row, foci | grouped) for row in rows]


def _living(
    name: str, generation: Generation, previous: Generation | None, horizon: Horizon, end: int
) -> Iterator[TopicRow]:
    fit = generation.fit
    for at, words in enumerate(keywords(fit, horizon.corpus, _KEPT_WORDS)):
        if topic := generation.ids[at]:
            change = "kept" if previous and topic in previous.ids else "born"
            curve = None
            if fit.curves is not None:
                curve = json.encode([*fit.span, *fit.curves[at].round(4).tolist()]).decode()
            yield TopicRow(
                end, name, topic, change, " ".join(words), int(fit.posts[at]), curve=curve
            )


def _in_focus(row: TopicRow, foci: Mapping[int, int]) -> TopicRow:
    return row._replace(focus=foci[row.merged_into or row.id]) if row.model == KTF_BTM else row


@cache
def load_kernels() -> None:
    """Compile the stream's samplers, or load them from disk, ahead of their first use."""
    corpus = Corpus.build([["台风", "登陆"]] * 2, [0, 1])
    for model in _MODELS.values():
        model.assign(model.fit(corpus), corpus)
