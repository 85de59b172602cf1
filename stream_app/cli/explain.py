"""`windvane explain`."""

from typing import Annotated

from typer import Argument

from stream_app.cli.options import Config
from stream_app.wording.printable import printable


def explain(
    texts: Annotated[list[str], Argument(metavar="TEXT...", help="Posts, each in quotes.")],
    config: Config = None,
) -> None:
    """Score texts by the lexicon, and show which words counted."""
    from models.text.cleaning import clean
    from stream_app.settings import load_settings
    from stream_app.trends.lexicon import lexicon_scorer

    scorer = lexicon_scorer(load_settings(config).lexicon)
    for text in texts:
        opinion = scorer.score(clean(text))
        print(f"{opinion.label} {opinion.value:+.2f}  {printable(text)}")
        for word in opinion.words:
            phrase = " ".join([*word.modifiers, word.text, *"!" * word.exclaimed])
            print(f"  {word.contribution:+6.2f}  {printable(phrase)} (alone {word.weight:+.2f})")
        if opinion.position:
            print(f"  {opinion.position:+6.2f}  first and last sentence")
