"""Score the configured models on a labelled file, storing nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from models.encoder.folder import LABELS
from models.encoder.reader import Verdict
from models.events.single_pass import PostFeatures, SinglePass
from models.labelled import LabelledText, Span, best_overlap, text_key
from models.lexicon.thresholds import Thresholds, choose_thresholds
from models.scores import (
    EventScores,
    SentimentScores,
    calibration_error,
    score_events,
    score_sentiment,
)
from models.text.cleaning import clean
from producers.errors import InputError
from producers.hints import Hints
from producers.inputs import Listener
from producers.tables import read_table
from stream_app.pipeline.analysis import Analyser, Analysis, model_folder
from stream_app.pipeline.enrich import BATCH
from stream_app.pipeline.offline import analyse_all, final_events
from stream_app.settings import Settings
from stream_app.studies.datasets import EventText, event_texts, labelled_texts
from stream_app.trends.lexicon import lexicon_scorer


@dataclass
class Evaluation:
    """The scores that the file's columns allow."""

    model: str
    left_out: int = 0
    """Rows with no text, or no usable label."""
    seen_in_training: int = 0
    sentiment: SentimentScores | None = None
    calibration_error: float | None = None
    sentences: SentimentScores | None = None
    sentences_copying_post: SentimentScores | None = None
    events: EventScores | None = None
    lexicon: SentimentScores | None = None
    best_lexicon_thresholds: Thresholds | None = None
    """Those with the best F1 on this file."""


class Evaluator:
    """Runs the same analysis and clusterer as the monitor."""

    def __init__(self, settings: Settings, progress: Callable[[int, int], None]) -> None:
        self._settings, self._progress = settings, progress
        self._analyser = Analyser(settings)

    def evaluate(
        self,
        path: Path,
        keep_seen: bool = False,
        hints: Hints | None = None,
        listener: Listener | None = None,
    ) -> Evaluation:
        """Score a `label` column, an `event` column, or both."""
        table = list(read_table(path, hints, listener=listener))
        result = Evaluation(self._analyser.manifest.version)
        columns = {name for _, row in table for name in row}
        if not columns & {"label", "event"}:
            raise InputError(f"{path} has neither a `label` nor an `event` column; add one.")
        if "event" in columns:
            zone = self._settings.timezone  # only events need the times, and any hint for them
            timed = (
                list(read_table(path, hints, zone)) if path.is_file() or path.is_dir() else table
            )
            posts = event_texts(timed, path, zone)
            result.events, result.left_out = self._events(posts), len(table) - len(posts)
        if "label" in columns:
            file = labelled_texts(table, path)
            seen = set() if keep_seen else model_folder(self._settings).read_seen()
            rows = [row for row in file.rows if text_key(row.text) not in seen]
            if not rows:
                raise InputError(
                    f"The model was trained on all of {path}; --keep-seen scores it anyway."
                )
            result.left_out, result.seen_in_training = file.left_out, len(file.rows) - len(rows)
            self._sentiment(rows, result)
            self._lexicon(rows, result)
        return result

    def _sentiment(self, rows: Sequence[LabelledText], result: Evaluation) -> None:
        verdicts = [analysis.verdict for analysis in self._analyse([row.text for row in rows])]
        result.sentiment = score_sentiment([row.label for row in rows], [v.label for v in verdicts])
        scored = [(v, row) for v, row in zip(verdicts, rows, strict=True) if v.per_mille]
        if scored:
            result.calibration_error = calibration_error(
                [max(v.per_mille) / 1000 for v, _ in scored],
                [v.label == row.label for v, row in scored],
            )
        sentences = [
            (label, _tag_at(span, verdict), verdict.label)
            for row, verdict in zip(rows, verdicts, strict=True)
            for span, label in row.sentences
        ]
        if sentences:
            truth, tags, copied = zip(*sentences, strict=True)
            result.sentences = score_sentiment(truth, tags)
            result.sentences_copying_post = score_sentiment(truth, copied)

    def _lexicon(self, rows: Sequence[LabelledText], result: Evaluation) -> None:
        scorer, truth = lexicon_scorer(self._settings.lexicon), [row.label for row in rows]
        opinions = [scorer.score(clean(row.text)) for row in rows]
        result.lexicon = score_sentiment(truth, [opinion.label for opinion in opinions])
        if len(set(truth)) > 1:
            result.best_lexicon_thresholds = choose_thresholds([o.value for o in opinions], truth)

    def _events(self, rows: Sequence[EventText]) -> EventScores:
        dimensions = self._analyser.manifest.shape.dimensions
        clusterer = SinglePass(dimensions, self._settings.events.parameters())
        return score_events(
            [row.event for row in rows], final_events(clusterer, self.features(rows))
        )

    def features(self, rows: Sequence[EventText]) -> list[PostFeatures]:
        return [
            PostFeatures(row.created_at, a.words, a.hashtags, a.verdict.vector, a.fingerprint)
            for row, a in zip(rows, self._analyse([row.text for row in rows]), strict=True)
        ]

    def _analyse(self, texts: Sequence[str]) -> list[Analysis]:
        done: list[Analysis] = []
        for analysis in analyse_all(self._analyser, texts, self._settings.thread_count()):
            done.append(analysis)
            if len(done) % BATCH == 0 or len(done) == len(texts):
                self._progress(len(done), len(texts))
        return done


def _tag_at(span: Span, verdict: Verdict) -> str:
    if not verdict.sentences:
        return verdict.label
    match, _ = best_overlap(span, [sentence[:2] for sentence in verdict.sentences])
    return LABELS[verdict.sentences[match][2]]
