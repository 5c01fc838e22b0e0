"""Users' labels in figures: literal, short enough to fit, and in a font that has their letters."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import takewhile
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.axis import Axis
from matplotlib.textpath import text_to_path

from daskmux.errors import printable, whole_number
from daskmux.plot.chart import MOST_LABELS, Values

LONGEST = 40
LINE_SPACING = 1.25


@dataclass(frozen=True)
class Names:
    """The labels of an axis: all of them, or one in every `stride` if they are too many."""

    texts: list[str]
    stride: int
    font: dict[str, Any]

    @classmethod
    def of(cls, labels: Values, most: int = MOST_LABELS) -> Names:
        stride = -(-len(labels) // whole_number("most_labels", most, 1))
        texts, font = literal(labels[::stride])
        size = 9 if len(texts) <= 20 else 7.5 if len(texts) <= 40 else 6
        return cls(texts, stride, font | {"size": size})

    @cached_property
    def width(self) -> float:
        """Of the widest label, in inches."""
        font = font_manager.FontProperties(family=self.font["family"], size=self.font["size"])
        measure = text_to_path.get_text_width_height_descent
        return max(measure(text, font, ismath=False)[0] for text in self.texts) / 72

    @property
    def height(self) -> float:
        """Of all labels, one under the other, in inches."""
        return float(len(self.texts) * self.font["size"] * LINE_SPACING / 72)

    @property
    def is_short(self) -> bool:
        """Whether they can stand on end under a matrix."""
        return self.width <= 0.7

    def put_on(self, axis: Axis, **options: Any) -> None:
        places = range(0, len(self.texts) * self.stride, self.stride)
        axis.set_ticks(places, self.texts, **self.font, **options)
        axis.set_tick_params(length=0 if self.stride == 1 else 2, width=0.5)


def literal(labels: Iterable[Any], longest: int = LONGEST) -> tuple[list[str], dict[str, Any]]:
    """Labels as they can be drawn, shortened, and the text properties to draw them with."""
    texts, font = _drawable(labels)
    return _shortened(texts, longest), font


def as_written(text: str) -> tuple[str, dict[str, Any]]:
    """A text of several lines as it can be drawn, and the text properties to draw it with."""
    lines, font = _drawable(text.splitlines())
    return "\n".join(lines), font


def _drawable(labels: Iterable[Any]) -> tuple[list[str], dict[str, Any]]:
    texts = [printable(str(label)) for label in labels]
    families = list(rcParams["font.family"])
    usual = font_manager.findfont(font_manager.FontProperties(family=families))
    others = {c: _family_with(c) for c in set("".join(texts)) if ord(c) not in _letters(usual)}
    # Code points keep labels apart, where Matplotlib would draw equal boxes and warn of each.
    spelled = {ord(c): f"<{ord(c):04X}>" for c, family in others.items() if family is None}
    if spelled:
        _advise_font()
    texts = [text.translate(spelled) for text in texts]
    families += sorted({family for family in others.values() if family})
    return texts, {"family": families, "parse_math": False, "usetex": False}


def _shortened(texts: list[str], longest: int) -> list[str]:
    """Long labels lose their middles. Those that would look alike keep the part that differs."""
    third, alike = longest // 3, defaultdict(list)
    short = [t if len(t) <= longest else f"{t[: longest - third - 1]}…{t[-third:]}" for t in texts]
    for at, text in enumerate(short):
        alike[text].append(at)
    for places in alike.values():
        whole = {texts[at] for at in places}
        shared = list(takewhile(lambda letters: len(set(letters)) == 1, zip(*whole, strict=False)))
        start = max(third, len(shared) - third // 2)
        for at in places if len(whole) > 1 else ():
            rest, room = texts[at][start:], longest - third - 2
            short[at] = f"{texts[at][:third]}…{rest[:room]}{'…' * (len(rest) > room)}"
    uses = Counter(text for text, _ in set(zip(short, texts, strict=True)))
    return [f"{text} [{at + 1}]" if uses[text] > 1 else text for at, text in enumerate(short)]


@cache
def _letters(font_file: str) -> frozenset[int]:
    return frozenset(font_manager.get_font(font_file).get_charmap())


@cache
def _family_with(letter: str) -> str | None:
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.name):
        is_plain = font.style == "normal" and font.weight == 400 and "Last Resort" not in font.name
        if is_plain and font_manager.get_font(font.fname).get_char_index(ord(letter)):
            return font.name
    return None


@cache
def _advise_font() -> None:
    logging.getLogger("daskmux").warning(
        "No installed font has every letter of the labels, so figures show some by their code "
        "points. Install a font for their script, such as Noto Sans."
    )
