"""Open the console in the user's browser."""

import os
import sys
from threading import Thread
from urllib.parse import urlencode

from pydantic import SecretStr


def open_console(url: str, token: SecretStr | None) -> None:
    """Do nothing without a desktop, where a text browser would take the terminal."""
    import webbrowser

    desktop = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if desktop or sys.platform in ("darwin", "win32"):
        query = f"?{urlencode({'token': token.get_secret_value()})}" if token else ""
        Thread(target=webbrowser.open, args=[f"{url}/{query}"], daemon=True).start()
