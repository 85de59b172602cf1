"""The manual's links lead somewhere, and its list of settings is whole."""

import re
from pathlib import Path
from typing import get_args

from pydantic import BaseModel

from stream_app.settings import Settings

ROOT = Path(__file__).parents[1]


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def keys(annotation):
    for name, field in annotation.model_fields.items() if is_section(annotation) else ():
        yield name
        yield from keys(field.annotation)
    for argument in get_args(annotation):
        yield from keys(argument)


def is_section(annotation):
    return isinstance(annotation, type(BaseModel))


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_settings_page_names_every_key():
    page = prose(ROOT / "docs/settings.md")
    named = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`]+`", page))))
    assert {"match_above", "quiet_hours"} < set(keys(Settings)) <= named
