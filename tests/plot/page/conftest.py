import os
import shutil

import pytest

import daskmux as dm
from tests.plot.page.reader import DESKTOP, DOWNLOADS, settle

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    """Chromium, or Firefox if DASKMUX_BROWSER names its program."""
    name = os.environ.get("DASKMUX_BROWSER", "chromium")
    if not (program := shutil.which(name)):
        pytest.skip(f"{name} is not on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        options = {"executable_path": program, "downloads_path": DOWNLOADS.name}
        if "firefox" in name:
            # Its panel of downloads would take the keyboard from the page.
            options["firefox_user_prefs"] = {
                "browser.download.alwaysOpenPanel": False,
                "browser.download.panel.shown": True,
            }
            yield playwright.firefox.launch(**options, channel="moz-firefox")
        else:
            yield playwright.chromium.launch(**options, args=QUIET)


@pytest.fixture
def page(browser, tmp_path):
    """The test fails on any error, message, dialog or request."""
    page, events = browser.new_page(viewport=DESKTOP), []
    page.set_default_timeout(60_000)
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda event: events.append(str(event)))
    page.on("request", lambda request: events.append(request.url))
    yield page
    page.close()
    itself = ("data:", "blob:", (tmp_path / "report.html").as_uri())
    assert [event for event in events if not event.startswith(itself)] == []


@pytest.fixture
def opened(page, tmp_path):
    """Opens a result's report, and waits for its figures."""

    def open_report(found):
        dm.report(found, tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        settle(page)
        return page

    return open_report
