"""Rebuild the bundled lexicon: python scripts/derive_lexicon.py DEV TRAIN[:SHARE]...

The words and their weights come from the TRAIN files, and the two thresholds from DEV.
A word is a candidate if the posts that hold it lean one way. The weights are then fitted together,
through the scorer's own rules, so that a word gets no credit for the company it keeps.

The bundled files were smp2020_usual.dev, then smp2020_usual.train, smp2020_virus.train:0.6 and
weibo2018.train:0.2. The last has no neutral posts, so it counts least.
"""

import re
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, pairwise
from pathlib import Path

import jieba
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import coo_array, csr_array
from scipy.special import expit

from models.encoder.folder import LABELS
from models.labelled import text_key
from models.lexicon.entries import WORDS_FILE, Lexicon
from models.lexicon.scorer import Scorer
from models.lexicon.thresholds import choose_thresholds
from models.text.cleaning import HAN, CleanText, clean
from producers.tables import read_table
from stream_app.studies.datasets import labelled_texts

MODELS = Path(__file__).parent.parent / "models"

LEAST_POSTS = 6
LEAST_POSTS_OF_A_CHARACTER = 30  # a rare lone character is a fragment of some longer word
PRIOR_POSTS = 4  # a word starts with this many posts that lean neither way
LEAST_LEAN = 0.12
LEAST_WEIGHT = 0.15
PULL = 1.5  # of each weight towards twice the word's lean
COST = 1.0  # of each unit of weight, which keeps the lexicon small
NEUTRAL_COST = 0.25  # added for each neutral post that holds the word
FORGIVENESS = 0.7  # q of the generalised cross-entropy, so that irony does not drag weights about
# Praise is often ironic or a wish, and the fit alone would leave 很好 and 满意 neutral.
PRAISE_LEAN, PRAISE_POSTS, PRAISE_WEIGHT = 0.3, 30, 0.8
GOOD = "好"  # the one word that is both praise and a degree adverb

_EMOTICON = re.compile(r"(\[[^\[\]]{1,24}\])")
_WORD = re.compile(rf"[{HAN}]{{1,6}}|[a-z]{{2,12}}")
_NO_FEELING = {"ns", "nt", "m", "q", "r", "t", "p", "f"}  # places, numbers, pronouns and the like
# Naming a person, a body or a kind of people must not move a score, whatever the labels say.
_NAMES = re.compile(
    "gay|girl|zf|exo|gd|justin|tfboys|ems|佩兰|徐太宇|少女时代|于汉超|钟汉良|宫崎骏|华晨|湖人"
    "|华为|腾讯|联通|汇通|美的|广电|足协|南方周末|齐鲁晚报|政府|警察|城管|医生|护士|老师|学长"
    "|大妈|同性恋|.{1,3}国人|[男女][人生的]?|日本人|黑人|农民工?|穆斯林|请问"
)

Vector = NDArray[np.float64]


@dataclass(frozen=True)
class Posts:
    """One file's posts, their labels as -1, 0 or 1, and how much each counts."""

    texts: list[CleanText]
    signs: list[int]
    shares: list[float]


@dataclass(frozen=True)
class Usage:
    """How many posts hold a word, and their mean label."""

    posts: int
    lean: float


def main(dev: str, *training: str) -> None:
    seen: set[int] = set()
    files = [read(source, seen) for source in training]
    lexicon = derive(files)
    scorer, posts = Scorer(lexicon), read(dev, seen)
    thresholds = choose_thresholds(
        [scorer.score(text).value for text in posts.texts],
        [LABELS[sign + 1] for sign in posts.signs],
    )
    plain = Lexicon.blank().words
    lines = [f"# thresholds\t{thresholds.negative:.4f}\t{thresholds.positive:.4f}"]
    lines += [f"{w}\t{weight:g}" for w, weight in sorted(lexicon.words.items()) if w not in plain]
    (MODELS / "lexicon" / WORDS_FILE).write_text("\n".join(lines) + "\n", encoding="utf-8")
    total = sum(len(posts.texts) for posts in files)
    print(f"{len(lines) - 1:,} entries from {total:,} posts; {thresholds}")


def read(source: str, seen: set[int]) -> Posts:
    """Give the posts not yet in `seen`, and add them to it. Each label weighs alike in all."""
    name, _, share = source.partition(":")
    texts, signs = [], []
    for row in labelled_texts(list(read_table(Path(name))), Path(name)).rows:
        if (key := text_key(row.text)) not in seen:
            seen.add(key)
            texts.append(clean(row.text))
            signs.append(LABELS.index(row.label) - 1)
    sizes = Counter(signs)
    each_label = float(share or 1) * len(signs) / len(sizes)
    return Posts(texts, signs, [each_label / sizes[sign] for sign in signs])


def derive(files: list[Posts]) -> Lexicon:
    usage = count_usage(files)
    words = {word: use.lean for word, use in usage.items() if is_candidate(word, use)}
    for _ in range(3):  # dropping a word changes what is matched around it
        fitted = fit(assemble(words, usage), files, usage)
        words = {word: weight for word, weight in fitted.items() if abs(weight) >= LEAST_WEIGHT}
    return assemble({word: round(weight, 1) for word, weight in words.items()}, usage)


def count_usage(files: list[Posts]) -> dict[str, Usage]:
    signed, weighed = defaultdict[str, float](float), defaultdict[str, float](float)
    counts = Counter[str]()
    for posts in files:
        for text, sign, share in zip(posts.texts, posts.signs, posts.shares, strict=True):
            for word in vocabulary(text):
                signed[word] += sign * share
                weighed[word] += share
                counts[word] += 1
    return {
        word: Usage(count, signed[word] / (weighed[word] + PRIOR_POSTS))
        for word, count in sorted(counts.items())
        if count >= LEAST_POSTS
    }


def vocabulary(post: CleanText) -> set[str]:
    """Give a post's emoticons and words, and each word with the 不 or 没 before it."""
    parts = _EMOTICON.split(" ".join(sentence.text for sentence in post.sentences))
    words = jieba.lcut(" ".join(parts[::2]))
    negated = [first + second for first, second in pairwise(words) if first in ("不", "没")]
    return {*parts[1::2], *filter(_WORD.fullmatch, words + negated)}


@cache
def word_classes() -> dict[str, str]:
    with jieba.get_dict_file() as lines:
        return {word: kind for word, _, kind in (line.decode().split() for line in lines)}


def is_candidate(word: str, use: Usage) -> bool:
    return (
        abs(use.lean) >= LEAST_LEAN
        and word_classes().get(word) not in _NO_FEELING
        and not _NAMES.fullmatch(word)
        and (len(word) > 1 or use.posts >= LEAST_POSTS_OF_A_CHARACTER)
    )


def assemble(words: dict[str, float], usage: dict[str, Usage]) -> Lexicon:
    """Leave to the rules what they can read, and add the plain words that hide a false match."""
    blank = Lexicon.blank()
    taken = {*blank.words, *blank.modifiers} - {GOOD}
    words = {word: weight for word, weight in words.items() if word not in taken}
    plain = plain_words(usage, {word for word in chain(words, taken) if len(word) == 1}) - taken
    entries = {
        word: weight
        for word, weight in sorted((dict.fromkeys(plain, 0.0) | words).items())
        if not follows_rules(word, usage[word].lean, words, blank)
    }
    return replace(blank, words={**blank.words, **entries})


def plain_words(usage: dict[str, Usage], characters: set[str]) -> set[str]:
    """Give the words without feeling that hold a one-character entry, as 天气 holds 气."""
    stop_words = set((MODELS / "text" / "stop_words.txt").read_text(encoding="utf-8").split())
    return {
        word
        for word, use in usage.items()
        if len(word) > 1 and word in word_classes() and characters.intersection(word)
        if abs(use.lean) <= LEAST_WEIGHT or word in stop_words
    }


def follows_rules(word: str, lean: float, words: dict[str, float], blank: Lexicon) -> bool:
    """Say whether a word is a modifier and a word of feeling, and leans as they predict."""
    if len(word) == 2 and word.startswith("不") and word in word_classes() and word in words:
        return False  # 不错 and 不好 say more than the opposites of 错 and 好
    return any(
        blank.modifiers.get(word[:cut], 0) * words.get(word[cut:], 0) * lean > 0
        for cut in range(1, len(word))
    )


def fit(lexicon: Lexicon, files: list[Posts], usage: dict[str, Usage]) -> dict[str, float]:
    """Fit an ordinal regression, with two cuts for each file, in which no word changes its sign."""
    words = [word for word, weight in lexicon.words.items() if weight]
    prior = 2 * np.array([usage[word].lean for word in words])
    tables = [(factors(lexicon, p, words), np.array(p.signs), np.array(p.shares)) for p in files]
    in_neutral = sum(abs(matrix).T @ ((signs == 0) * shares) for matrix, signs, shares in tables)
    costs = np.sign(prior) * (COST + NEUTRAL_COST * in_neutral)

    def loss(point: Vector) -> tuple[float, Vector]:
        weights, cuts = point[: len(words)], point[len(words) :].reshape(-1, 2)
        total = costs @ weights + PULL / 2 * ((weights - prior) ** 2).sum()
        slopes = [costs + PULL * (weights - prior)]
        for (matrix, signs, shares), file_cuts in zip(tables, cuts, strict=True):
            misfit, errors = ordinal_loss((matrix @ weights)[:, None] - file_cuts, signs, shares)
            total += misfit
            slopes[0] += matrix.T @ errors.sum(1)
            slopes.append(-errors.sum(0))
        return total, np.concatenate(slopes)

    limits = [bounds(word, usage[word]) for word in words] + [(-np.inf, np.inf)] * 2 * len(files)
    start = np.concatenate([prior, [-1, 1] * len(files)])
    best = minimize(loss, start, jac=True, bounds=limits, method="L-BFGS-B").x
    return dict(zip(words, best[: len(words)].tolist(), strict=True))


def ordinal_loss(margins: Vector, signs: Vector, shares: Vector) -> tuple[float, Vector]:
    """Give the loss of each post's margins over the two cuts, and its slope in each margin."""
    sides = np.where(signs[:, None] > [-1, 0], 1, -1)
    right = expit(sides * margins)
    tempered = right**FORGIVENESS
    loss = shares @ (1 - tempered).sum(1) / FORGIVENESS
    return loss, -shares[:, None] * sides * tempered * (1 - right)


def bounds(word: str, use: Usage) -> tuple[float, float]:
    if use.lean < 0:
        return -np.inf, 0
    praise = len(word) > 1 and use.lean >= PRAISE_LEAN and use.posts >= PRAISE_POSTS
    return PRAISE_WEIGHT if praise or word == GOOD else 0, np.inf


def factors(lexicon: Lexicon, posts: Posts, words: list[str]) -> csr_array:
    """Give, by post and word, what the rules multiply the word's weight by."""
    scorer, columns = Scorer(lexicon), {word: at for at, word in enumerate(words)}
    cells = [
        (word.contribution / word.weight, row, columns[word.text])
        for row, text in enumerate(posts.texts)
        for word in scorer.score(text).words
    ]
    values, *places = zip(*cells, strict=True)
    return coo_array((values, places), shape=(len(posts.texts), len(words))).tocsr()


if __name__ == "__main__":
    main(*sys.argv[1:])
