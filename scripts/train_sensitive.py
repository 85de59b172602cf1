"""Train the sensitive foci's classifier: python -m scripts.train_sensitive

It is logistic regression on n-grams scaled by their naive Bayes log-odds (Wang and Manning, 2012).
The threshold is the lowest at which cross-validated precision, on the posts that were drawn
without the classifier's help, reaches 0.8. The test split is never read.
"""

from importlib.resources import files

import numpy as np
from scipy.sparse import csr_array, diags_array
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve
from sklearn.model_selection import KFold

from benchmarks.sensitive_data import labelled
from models.concerns.features import GRAMS, features, width
from models.concerns.sensitive import WEIGHT_UNIT, WEIGHTS_FILE
from models.text.cleaning import clean
from stream_app.pipeline.analysis import Analyser
from stream_app.settings import Settings

PRECISION = 0.8


def matrix(texts):
    analyses = Analyser(Settings()).analyse([clean(text) for text in texts])
    negatives = [(analysis.verdict.per_mille or [0])[0] for analysis in analyses]
    values, columns, starts = features(texts, negatives)
    return csr_array((values, columns, starts.astype(np.int32)), (len(texts), width()))


def fit(posts, truth):
    """Give one focus's weights."""
    held, share = (posts > 0).astype(float), truth.mean()
    inside, outside = held[truth].sum(0), held[~truth].sum(0)
    odds = (inside + 2 * share) / (outside + 2 * (1 - share)) * (1 - share) / share
    scales = 0.75 * np.log(odds) * (inside + outside > 1)
    scales[GRAMS:] = 1
    model = LogisticRegression(solver="liblinear", fit_intercept=False, random_state=0)
    return model.fit(posts @ diags_array(scales), truth).coef_[0] * scales


def fit_all(posts, truths):
    return np.stack([fit(posts, truth) for truth in truths.T])


def main():
    rows = labelled("train", "dev")
    posts, truths = matrix([row["text"] for row in rows]), np.array([row["truth"] for row in rows])
    scores = np.zeros(truths.shape)
    for fitted, held in KFold(8, shuffle=True, random_state=0).split(truths):
        scores[held] = posts[held] @ fit_all(posts[fitted], truths[fitted]).T
    fair = np.array([row["stratum"] != "uncertain" for row in rows])
    precisions, recalls, thresholds = precision_recall_curve(
        truths[fair].ravel(), scores[fair].ravel()
    )
    at = np.argmax(precisions >= PRECISION)
    print(f"Cross-validated: precision {precisions[at]:.3f}, recall {recalls[at]:.3f}.")
    weights = fit_all(posts, truths)
    weights[:, GRAMS] -= thresholds[at] / posts[0, GRAMS]  # that feature is a constant
    target = files("models.concerns").joinpath(WEIGHTS_FILE)
    np.savez_compressed(target, weights=np.rint(weights / WEIGHT_UNIT).astype(np.int16))


if __name__ == "__main__":
    main()
