"""The models that the settings name, as one step from text to features."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from models.encoder.folder import ModelFolder
from models.encoder.reader import Reader, Verdict
from models.text.cleaning import CleanText
from models.text.copies import fingerprint
from models.text.words import Segmenter
from stream_app.settings import Settings, read_user_text


@dataclass(frozen=True, slots=True)
class Analysis:
    """Everything that is computed from a text."""

    words: str
    hashtags: str
    fingerprint: int
    verdict: Verdict


class Analyser:
    """Holds the segmenter and the encoder. It may be called from several threads."""

    def __init__(self, settings: Settings) -> None:
        self._reader = Reader(model_folder(settings), settings.device)
        self.manifest = self._reader.manifest
        self._segmenter = segmenter(settings)

    def analyse(self, posts: Sequence[CleanText]) -> list[Analysis]:
        words = self._segmenter.post_words
        return [
            Analysis(" ".join(words(post)), "#".join(post.hashtags), fingerprint(post), verdict)
            for post, verdict in zip(posts, self._reader.read(posts), strict=True)
        ]


def segmenter(settings: Settings) -> Segmenter:
    return Segmenter(_lines(settings.text.dictionaries), _lines(settings.text.stop_words))


def model_folder(settings: Settings) -> ModelFolder:
    return ModelFolder(settings.model) if settings.model else ModelFolder()


def _lines(files: Sequence[Path]) -> list[str]:
    return [line for file in files for line in read_user_text(file).splitlines()]
