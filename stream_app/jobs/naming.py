"""The foci that are judged post by post: the four sensitive ones, and the user's own."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from models.concerns.examples import Examples, Phrase
from models.concerns.sensitive import SENSITIVE_FOCI, cue_words, sensitive_scores
from models.text.cleaning import clean
from stream_app.settings import Settings
from stream_app.store.as_of import CitedPost, WindowPost


class NamedFoci:
    """It loads the encoder only if the user has given examples."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.names = tuple(dict.fromkeys([*SENSITIVE_FOCI, *(f.name for f in settings.foci)]))

    def judge(self, posts: Sequence[WindowPost]) -> list[str]:
        """Give each post's foci, joined by commas."""
        found: list[list[str]] = [[] for _ in posts]
        for at, focus in zip(*(self._margins(posts) > 0).nonzero(), strict=True):
            found[at].append(self.names[focus])
        return list(map(",".join, found))

    def clearest(self, name: str, posts: Sequence[CitedPost]) -> list[CitedPost]:
        """Order a focus's posts from the surest case."""
        margins = self._margins(posts)[:, self.names.index(name)]
        return [posts[at] for at in np.argsort(-margins, kind="stable")]

    def cues(self, name: str, post: CitedPost) -> list[str]:
        """Give the words to look for when quoting a post for a focus."""
        examples = "".join(e for f in self._settings.foci if f.name == name for e in f.examples)
        built_in = cue_words(name) if name in SENSITIVE_FOCI else []
        shared = [word for word in post.words.split() if word in examples]
        return [word for word in built_in if word in post.text] + shared

    def _margins(self, posts: Sequence[WindowPost | CitedPost]) -> NDArray[np.float32]:
        """Give posts × `names`: how far each post is above each threshold."""
        margins = np.full((len(posts), len(self.names)), -np.inf, np.float32)
        texts, negatives = [p.text for p in posts], [p.negative for p in posts]
        margins[:, : len(SENSITIVE_FOCI)] = sensitive_scores(texts, negatives)
        if self._settings.foci and posts:
            model, examples = self._examples
            phrases = [Phrase(p.words, p.vector if p.model == model else b"") for p in posts]
            for focus, matcher in zip(self._settings.foci, examples, strict=True):
                column = margins[:, self.names.index(focus.name)]
                np.maximum(column, matcher.scores(phrases) - focus.match_above, out=column)
        return margins

    @cached_property
    def _examples(self) -> tuple[str, list[Examples]]:
        from stream_app.pipeline.analysis import Analyser

        analyser = Analyser(self._settings)
        analysed = (analyser.analyse(list(map(clean, f.examples))) for f in self._settings.foci)
        examples = [
            Examples([Phrase(a.words, a.verdict.vector) for a in each]) for each in analysed
        ]
        return analyser.manifest.version, examples
