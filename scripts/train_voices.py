"""Train the voices' classifier: python -m scripts.train_voices

It is a logistic regression over the three forms, with the classes weighted towards balance. The
test split is never read.
"""

from importlib.resources import files

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report
from sklearn.model_selection import KFold, cross_val_predict

from benchmarks.reading_data import labelled
from models.voices.features import GRAMS, features
from models.voices.reader import FORMS, WEIGHT_UNIT, WEIGHTS_FILE


def matrix(texts):
    grams, starts, values, counts = features(texts)
    rows = np.repeat(values, np.diff(starts)), grams[: starts[-1]], starts.astype(np.int32)
    return hstack([csr_array(rows, (len(texts), GRAMS)), csr_array(counts)]).tocsr()


def classifier():
    return LogisticRegression(
        alpha=1 / 1.5, fit_intercept=False, class_weight={0: 1, 1: 1.3, 2: 1.3}, max_iter=500
    )


def main():
    rows = labelled("dev")
    posts = matrix([row["text"] for row in rows])
    truth = np.array([FORMS.index(row["form"]) for row in rows])
    used = np.unique(posts.indices)
    guessed = cross_val_predict(
        classifier(), posts[:, used], truth, cv=KFold(5, shuffle=True, random_state=0)
    )
    fair = np.array([row["stratum"] in ("random", "selling") for row in rows])
    print("Cross-validated, on the posts that were drawn without the classifier's help:")
    print(classification_report(truth[fair], guessed[fair], target_names=FORMS, digits=3))
    weights = np.zeros((posts.shape[1], len(FORMS)))
    weights[used] = classifier().fit(posts[:, used], truth).coef_.T
    target = files("models.voices").joinpath(WEIGHTS_FILE)
    np.savez_compressed(target, weights=np.rint(weights / WEIGHT_UNIT).astype(np.int16))


if __name__ == "__main__":
    main()
