"""The lexicon that the settings name, and the public form of its opinions."""

from dataclasses import replace

from models.lexicon.entries import Lexicon
from models.lexicon.files import Kind, LexiconFile, read_files
from models.lexicon.scorer import Opinion, Scorer
from models.lexicon.thresholds import Thresholds
from stream_app.settings import LexiconSettings

OPINION_COLUMNS = ("lexicon_sentiment", "lexicon_score", "lexicon_words")
_KINDS: tuple[Kind, ...] = ("positive", "negative", "degree", "negation")


def lexicon_scorer(settings: LexiconSettings) -> Scorer:
    lexicon = Lexicon.bundled() if settings.bundled else Lexicon.blank()
    named = [LexiconFile(path, kind) for kind in _KINDS for path in getattr(settings, kind)]
    if sources := [*map(LexiconFile, settings.files), *named]:
        lexicon = read_files(sources, lexicon)
    if settings.thresholds:
        lexicon = replace(lexicon, thresholds=Thresholds(*settings.thresholds))
    return Scorer(lexicon)


def opinion_values(opinion: Opinion) -> tuple[object, ...]:
    words = [
        {"word": word.text, "modifiers": word.modifiers, "value": round(word.contribution, 3)}
        for word in opinion.words
    ]
    return opinion.label, round(opinion.value, 3), words
