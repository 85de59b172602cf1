"""Voices, figures and the list of what needs a look: python -m benchmarks.reading

The labels are model-labelled; `reading_data.py` says how the posts were drawn.
"""

import json
import tempfile
import time
from collections import Counter
from datetime import datetime
from pathlib import Path

from sklearn.metrics import precision_recall_fscore_support

from benchmarks.data import path, print_table, rows, run_parts, windvane
from benchmarks.reading_data import labelled
from models.events.single_pass import SinglePass
from models.figures.figure import Standing
from models.figures.reader import FigureReader
from models.text.cleaning import clean
from models.text.copies import fingerprint
from models.voices.near_copies import NearCopies
from models.voices.reader import VoiceReader
from models.voices.voice import voice_in_stream


def repeated(file, wanted):
    """Give those of the wanted texts that, when they first come, track would take for copies."""
    if file.startswith("corpus/"):  # it has no order
        return set()
    texts = [row["text"] for row in rows(file)]
    seen, found, last = set(), set(), {}
    for at, (text, near) in enumerate(zip(texts, NearCopies().mark(texts), strict=True)):
        mark = fingerprint(clean(text))
        exact = mark in last and last[mark] >= SinglePass.horizon(at)
        if text in wanted and text not in seen and (near or exact):
            found.add(text)
        seen.add(text)
        last[mark] = at
    return found


def print_scores(title, truth, guessed):
    names = sorted(set(truth))
    *scores, counts = precision_recall_fscore_support(truth, guessed, labels=names, average=None)
    lines = [*zip(names, counts, *scores, strict=True)]
    lines.append(("macro average", len(truth), *(column.mean() for column in scores)))
    print_table([title, "Posts", "Precision", "Recall", "F1"], lines)


def voices():
    posts = labelled("test")
    texts = [post["text"] for post in posts]
    forms = VoiceReader().read(texts)
    copies = {file: repeated(file, set(texts)) for file in {post["file"] for post in posts}}
    guessed = [
        str(voice_in_stream(form, post["text"] in copies[post["file"]]))
        for post, form in zip(posts, forms, strict=True)
    ]
    truth = [post["voice"] for post in posts]
    print_scores("Voice in the stream", truth, guessed)
    drawn = [at for at, post in enumerate(posts) if post["stratum"] == "random"]
    print_scores("Random posts only", [truth[at] for at in drawn], [guessed[at] for at in drawn])
    print_scores("By form alone", [post["form"] for post in posts], [*map(str, forms)])


def figures():
    reader, tallies = FigureReader(), {2: Counter(), 3: Counter()}
    for post in labelled("test"):
        truth = [(*figure.split(":"), "")[:3] for figure in post["figures"].strip("-").split()]
        stated = [f for f in reader.read(post["text"]) if f.standing is Standing.STATED]
        guessed = [(str(f.kind), str(f.count), "part" * f.part) for f in stated]
        for fields, tally in tallies.items():
            right, given = ({figure[:fields] for figure in side} for side in (truth, guessed))
            tally.update(true=len(right), given=len(given), both=len(right & given))
    names = "Kind and number", "And whether it is a part"
    lines = [
        (name, t["true"], t["both"] / t["given"], t["both"] / t["true"])
        for name, t in zip(names, tallies.values(), strict=True)
    ]
    print_table(["A post's stated figures", "Figures", "Precision", "Recall"], lines)


def speed():
    texts = [row["text"] for row in rows("streams/bangkok_2023")]
    batches = [texts[at : at + 64] for at in range(0, len(texts), 64)]
    voice_reader, figure_reader, lines = VoiceReader(), FigureReader(), []
    for name, read in (
        ("Voices", voice_reader.read),
        ("Near-copies", NearCopies().mark),
        ("Figures", lambda batch: [*map(figure_reader.read, batch)]),
    ):
        read(batches[0])
        start = time.process_time()
        for batch in batches:
            read(batch)
        lines.append((name, round((time.process_time() - start) / len(texts) * 1e6)))
    print_table(["On bangkok_2023", "CPU µs a post"], lines)


def review():
    stream = "streams/campus_2024"
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder) / "review.db"
        windvane("run", path(stream), "--db", store)
        export = windvane("export", "review", "--db", store, "--lang", "en")
    items = [json.loads(line) for line in export.split("\n")[:-1]]
    days = {datetime.fromisoformat(row["created_at"]).date() for row in rows(stream)}
    print_table(
        ["First post", "Kind", "Reason"],
        [(item["first_seen"][:16], item["kind"], item["reason"]) for item in items],
    )
    print(f"{len(items) / len(days):.2f} new items a day, over {len(days)} days with posts.")


if __name__ == "__main__":
    run_parts(__doc__, voices, figures, speed, review)
