from pathlib import Path

import pytest

from stream_app.errors import ServiceError
from stream_app.settings import load_settings


def test_options_beat_variables_which_beat_the_file(monkeypatch):
    toml = 'db = "file.db"\nthreads = 3\n[kafka]\ngroup = "desk"\nbroker = "file:1"\n'
    Path("windvane.toml").write_text(toml, encoding="utf-8-sig")
    monkeypatch.setenv("WINDVANE_DB", "variable.db")
    monkeypatch.setenv("WINDVANE_KAFKA__BROKER", "variable:1")
    settings = load_settings(db="option.db")
    assert settings.db.get_secret_value() == "option.db"
    assert (settings.kafka.broker, settings.kafka.group, settings.threads) == (
        "variable:1",
        "desk",
        3,
    )


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("[events]\njoin_abov = 0.3", r"no setting `events\.join_abov`"),
        ('timezone = "Beijing"', "`timezone` is wrong"),
        ('author_key = "hunter2"', "`author_key` is wrong"),
        ('[[watches]]\nname = "a"\n[[watches]]\nname = "a"', "same name"),
        ("db = ", "not valid TOML"),
    ],
)
def test_a_bad_setting_is_named_and_a_secret_is_not_shown(toml, message):
    Path("windvane.toml").write_text(toml)
    with pytest.raises(ServiceError, match=message) as raised:
        load_settings()
    assert "hunter2" not in str(raised.value)
