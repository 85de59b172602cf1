"""The table of `windvane topics --forecast`."""

from typing import TextIO

from models.trends.forecast import Forecast
from stream_app.cli.tables import print_table
from stream_app.cli.wording import Phrases
from stream_app.settings import Settings
from stream_app.studies.prospects import prospects
from stream_app.studies.topics import TopicStudy
from stream_app.trends.lexicon import lexicon_scorer
from stream_app.trends.series import NEGATIVE_SHARE, VOLUME


def print_prospects(study: TopicStudy, settings: Settings, words: Phrases, file: TextIO) -> None:
    calendar, rows = settings.calendar(), []
    target, found = prospects(study, lexicon_scorer(settings.lexicon), calendar)
    for prospect in found:
        volume, share = (prospect.forecasts.get(name) for name in (VOLUME, NEGATIVE_SHARE))
        sides = (
            f"{posts:,} ({mean:+.1f})" for posts, mean in (prospect.negative, prospect.positive)
        )
        methods = " | ".join(dict.fromkeys(_method(each, words) for each in (volume, share)))
        name = str(prospect.topic or words.everything)
        rows.append((name, *sides, _range(volume, ",.0f"), _range(share, ".0%"), methods))
    print("\n" + words.prospects.format(*map(calendar.local, target)), file=file)
    print_table(words.prospect_headings, rows, file, numeric=range(5))
    if any(prospect.forecasts for prospect in found):
        print("\n" + words.methods, file=file)


def _method(forecast: Forecast | None, words: Phrases) -> str:
    if forecast is None:
        return words.too_short
    arma = (f"{name} {weight:.0%}" for name, weight in forecast.methods.items() if "ARIMA" in name)
    return next(arma, words.simple)


def _range(forecast: Forecast | None, form: str) -> str:
    if forecast is None:
        return "-"
    return f"{forecast.values[0]:{form}} ({forecast.lows[0]:{form}}–{forecast.highs[0]:{form}})"
