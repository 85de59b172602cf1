"""The monitor's own forecasts of covid_2020, scored on a rolling origin beside simple ones."""

import json
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.data import path, print_table, run_parts, windvane

SEASONS = {"day": 7, "window": 6}
"""The lag of the seasonal-naive forecast: a week, and a day."""


def exported(db, kind, step):
    written = windvane("export", kind, "--by", step, "--db", db)
    return [json.loads(line) for line in written.split("\n")[:-1]]


def one_step(db, step, name):
    """Give the actual values, each method's forecasts of them, and ours in full."""
    field = "posts" if name == "volume" else name
    series = [row for row in exported(db, "series", step) if row[field] is not None]
    places, values = {row["start"]: at for at, row in enumerate(series)}, [r[field] for r in series]
    week, lag = 7 * (6 if step == "window" else 1), SEASONS[step]
    made = [
        row
        for row in exported(db, "forecasts", step)
        if row["series"] == name
        and row["made_at"] == row["target_time"]
        and row["error"] is not None
    ]
    ats = [places[row["target_time"]] for row in made]
    methods = {
        "Windvane": [row["value"] for row in made],
        "Last value": [values[at - 1] for at in ats],
        "Seasonal naive": [values[at - lag] for at in ats],
        "7-day mean": [np.mean(values[max(0, at - week) : at]) for at in ats],
    }
    return np.array([row["actual"] for row in made]), methods, made


def score(db):
    lines = []
    for step, name in ((s, n) for n in ("negative_share", "volume") for s in SEASONS):
        actual, methods, made = one_step(db, step, name)
        errors = {method: np.abs(np.array(found) - actual) for method, found in methods.items()}
        ours, form = errors["Windvane"], ".1f" if name == "volume" else ".4f"
        cells = [f"{e.mean():{form}} ({1 - ours.mean() / e.mean():.1%})" for e in errors.values()]
        mape = np.mean(ours[actual > 0] / actual[actual > 0])
        shares = np.mean([row["covered"] for row in made]), mape
        lines.append(
            (
                f"{name} by {step}",
                len(made),
                f"{ours.mean():{form}}",
                *cells[1:],
                *map("{:.0%}".format, shares),
            )
        )
    print_table(("Mean absolute error (our gain)", "Forecasts", *methods, "Covered", "MAPE"), lines)
    print(f"{simple_share(db):.0%} of forecasts use no ARMA.\n")


def simple_share(db):
    models = [row["model"] for step in SEASONS for row in exported(db, "forecasts", step)]
    return np.mean(["ARIMA" not in model for model in models])


def accuracy():
    with TemporaryDirectory() as folder:
        windvane("run", path("streams/covid_2020"), "--db", f"{folder}/b.db")
        score(f"{folder}/b.db")


if __name__ == "__main__":
    run_parts(__doc__, accuracy)
