"""The numbers of the training recipe. A recipe file overrides any of them."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, NonNegativeInt, PositiveInt

Share = Annotated[float, Field(ge=0, le=1)]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class MaskedWords(_Section):
    """Continue the BERT's own pre-training on the corpus."""

    steps: NonNegativeInt = 1800
    batch: PositiveInt = 512
    rate: NonNegativeFloat = 1e-4


class SentimentTeacher(_Section):
    """Fine-tune the BERT `runs` times on the labels, and average the weights."""

    epochs: NonNegativeFloat = 2
    runs: PositiveInt = 2
    batch: PositiveInt = 64
    rate: NonNegativeFloat = 4e-5
    agreement: NonNegativeFloat = 2
    """The weight of R-Drop's term."""


class SimilarityTeacher(_Section):
    """Fine-tune the BERT on pairs of texts that share a subject."""

    steps: PositiveInt = 1000
    batch: PositiveInt = 320
    rate: NonNegativeFloat = 4e-5
    dimensions: PositiveInt = 256


class Student(_Section):
    """Distil both teachers into one small BERT."""

    layers: PositiveInt = 3
    width: PositiveInt = 256
    attention_heads: PositiveInt = 4
    feed_forward: PositiveInt = 512
    steps: PositiveInt = 6700
    batch: PositiveInt = 512
    rate: NonNegativeFloat = 1.2e-3
    noise: Annotated[float, Field(ge=0, le=0.5)] = 0.1


class Heads(_Section):
    """Train both heads, and the BERT under them unless `bert_rate` is 0."""

    epochs: NonNegativeFloat = 2
    """Passes over the labelled texts."""
    least_steps: PositiveInt = 40
    batch: PositiveInt = 32
    teacher_batch: PositiveInt = 72
    pair_batch: NonNegativeInt = 48
    rate: NonNegativeFloat = 1e-3
    bert_rate: NonNegativeFloat | None = None
    """By default 1e-4 at width 256, and less for a wider BERT."""
    dropout: Share = 0.0
    gru_width: PositiveInt = 32
    teacher_texts: PositiveInt = 80_000
    """How many corpus texts the teachers label for this stage."""


class Phrases(_Section):
    """Blend a linear model of tokens and token pairs into the sentiment emissions."""

    weight: Share = 0.35
    network_weight: Share = 0.8
    freedom: Annotated[float, Field(gt=0)] = 0.03
    """The inverse of the L2 penalty."""


class Recipe(_Section):
    """Every stage's numbers."""

    seed: NonNegativeInt = 0
    window: Annotated[int, Field(ge=8, le=512, multiple_of=8)] = 128
    temperature: Annotated[float, Field(gt=0)] = 0.07
    labelled_share: Annotated[float, Field(ge=0, lt=1)] = 0.3
    """The least share of labelled texts in what the masked words and the student read."""
    masked_words: MaskedWords = MaskedWords()
    sentiment_teacher: SentimentTeacher = SentimentTeacher()
    similarity_teacher: SimilarityTeacher = SimilarityTeacher()
    student: Student = Student()
    heads: Heads = Heads()
    phrases: Phrases = Phrases()
