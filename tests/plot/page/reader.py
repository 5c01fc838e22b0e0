"""What a reader does with a page, by keyboard unless it is about the pointer."""

import io
import tempfile
from pathlib import Path

import pandas as pd

DESKTOP = {"width": 1100, "height": 900}
PHONE = {"width": 375, "height": 700}
DOWNLOADS = tempfile.TemporaryDirectory()
PLOT = ".js-plotly-plot"


def next_frame(page):
    """Events of scrolling and resizing come with the next frame."""
    page.evaluate("() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))")


def settle(page):
    page.locator("body:not(:has(figure[aria-busy=true]))").wait_for()


def figure(page, name):
    return page.locator(f"figure[data-name={name}]")


def type_into(field, text):
    field.focus()
    field.page.keyboard.press("Control+a")
    field.page.keyboard.press("Delete")
    field.page.keyboard.insert_text(text)
    field.page.keyboard.press("Enter")


def find(figure, name):
    type_into(figure.get_by_label("Find a name"), name)
    settle(figure.page)
    return figure.locator(".found")


def saved(part, kind):
    """The bytes of the file that a button gives."""
    folder = Path(DOWNLOADS.name)
    earlier = set(folder.iterdir())
    part.get_by_role("button", name=kind, exact=True).first.press("Enter")
    # Playwright tells of no download in Firefox, so the folder is watched.
    for _ in range(1200):
        part.page.wait_for_timeout(50)
        new = [path for path in set(folder.iterdir()) - earlier if path.name[0] != "."]
        if (
            len(new) == 1
            and new[0].suffix not in (".crdownload", ".part")
            and new[0].stat().st_size
        ):
            return new[0].read_bytes()
    raise AssertionError(f"{kind} saved no file")


def saved_table(part):
    """The table in a CSV file, without the apostrophes that keep formulas text."""
    table = pd.read_csv(io.BytesIO(saved(part, "CSV")))
    assert not any(str(cell).startswith(("=", "@", "+")) for cell in table.to_numpy().ravel())
    return table.replace(r"^'(?==)", "", regex=True)


def rows(table):
    """The text of the cells that stand in the page."""
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return table.locator("tbody tr").evaluate_all(script)


def pixel(plot, x, y):
    """Scroll to a plot, and give the place of one of its points on the screen."""
    plot.scroll_into_view_if_needed()
    next_frame(plot.page)
    box = plot.locator(".nsewdrag").first.bounding_box()
    across, upward = plot.evaluate("plot => [plot.layout.xaxis.range, plot.layout.yaxis.range]")
    right, up = ((at - low) / (high - low) for at, (low, high) in ((x, across), (y, upward)))
    return box["x"] + right * box["width"], box["y"] + (1 - up) * box["height"]


def tooltip(plot, x, y):
    plot.page.mouse.move(*pixel(plot, x, y))
    shown = plot.page.locator("#tooltip")
    shown.wait_for()
    return dict(line.rsplit(": ", 1) for line in shown.text_content().splitlines())
