"""Templates into HTML. Every value is escaped unless it is `Markup`."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from stream_app.console import figures, map_figures, theme_figures, trend
from stream_app.console.assets import asset_url
from stream_app.console.ui import Ui, stamp, web_link


def render(template: str, ui: Ui, **values: object) -> str:
    return environment().get_template(template).render(ui=ui, t=ui.t, **values)


@cache
def environment() -> Environment:
    made = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    made.globals |= {"figures": figures, "charts": trend, "asset_url": asset_url}
    made.globals |= {"themes": theme_figures, "maps": map_figures}
    made.filters |= {"number": figures.number, "percent": figures.percent}
    made.filters |= {"web_link": web_link, "stamp": stamp}
    return made
