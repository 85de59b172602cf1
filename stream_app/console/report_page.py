"""A report as one HTML file, with its style inside and no script."""

from base64 import b64encode
from functools import cache
from hashlib import sha256

from markupsafe import Markup

from stream_app.console.assets import stylesheet
from stream_app.console.render import render
from stream_app.console.reports import Report, first_evidence
from stream_app.console.ui import Ui


def report_page(ui: Ui, report: Report, toolbar: Ui | None = None) -> str:
    """With `toolbar`, it has the console's links to other periods and to its downloads."""
    head = {"style": Markup(stylesheet()), "policy": policy()}
    return render(
        "report.html", ui, view=report, toolbar=toolbar, first_evidence=first_evidence, **head
    )


@cache
def policy() -> str:
    """Allow the page's own style, and nothing from anywhere."""
    digest = b64encode(sha256(stylesheet().encode()).digest()).decode()
    return (
        f"default-src 'none'; style-src 'sha256-{digest}'; img-src data:; "
        "form-action 'none'; base-uri 'none'"
    )
