"""A picture of a model in which every name can be read.

Causes stand in one column and tests in another, joined by their links. A symptom is linked to many
causes, and its lines would hide all the others, so each symptom is a column of dots instead.
"""

from collections import Counter
from collections.abc import Sequence
from xml.etree.ElementTree import tostring

import numpy as np

from faultbook.views.pictures.network_layout import rows_of
from faultbook.views.pictures.shapes import AMBER, BLUE, MUTED, RULE, SLATE, Canvas, pixels, styled
from faultbook_replay.model.links import telling_links
from faultbook_replay.model.model import Model

MOST_CAUSES, MOST_TESTS, MOST_COLUMNS = 150, 200, 16
MANY_LINKS = 16
"""The number of causes from which a test is drawn as a symptom is."""

WIDTH, ROW, COLUMN, BAR, LINKS = 900, 17, 18, 44, 150  # Pixels; long names widen the picture.
LETTERS = 56


def network_picture(model: Model) -> str:
    """The model as SVG text. Of a very large one, the likeliest causes and their tests."""
    return tostring(_Picture(model).svg, encoding="unicode")


class _Picture(Canvas):
    def __init__(self, model: Model) -> None:
        self.model, self.priors = model, model.network.priors
        self.causes = sorted(self.priors, key=lambda cause: -self.priors[cause])[:MOST_CAUSES]
        shown = set(self.causes)
        telling = [link for link in telling_links(model) if link.cause in shown]
        self.links = {(link.cause, link.test): sum(link.strength) for link in telling}
        self.learned = {(link.cause, link.test) for link in telling if link.learned}
        self.columns, self.tests = self._sort_tests()
        linked = [[(cause, test) in self.links for test in self.tests] for cause in self.causes]
        rows = rows_of(np.array(linked, dtype=bool).reshape(len(self.causes), len(self.tests)))
        self.top = 40 + 0.71 * _room([model.tests[test].name for test in self.columns])
        self.y = {
            id: self.top + ROW * row
            for ids, heights in zip((self.causes, self.tests), rows, strict=True)
            for id, row in zip(ids, heights, strict=True)
        }
        self.names_end = _room([model.causes[cause].name for cause in self.causes])
        self.left = self.names_end + 12 + COLUMN * len(self.columns) + BAR
        beyond = _room([model.tests[test].name for test in self.tests or self.columns])
        self.right = max(WIDTH - beyond, self.left + LINKS)
        self.width = self.right + beyond
        self.foot = max(self.y.values(), default=self.top) + ROW
        super().__init__(self.width, self.foot + (47 if self.learned else 30))
        self._draw_causes()
        self._draw_columns()
        self._draw_tests()

    def _sort_tests(self) -> tuple[list[str], list[str]]:
        links = Counter(test for _, test in self.links)
        # A test whose causes are all left out would look as if it had none.
        hidden = {test for _, test in self.model.network.strengths} - set(links)
        tests = [test.id for test in self.model.tests if test.id not in hidden]
        tests.sort(key=lambda test: -links[test])
        wide = (t for t in tests if self.model.tests[t].symptom or links[t] >= MANY_LINKS)
        columns = list(wide)[:MOST_COLUMNS]
        return columns, [test for test in tests if test not in columns][:MOST_TESTS]

    def _draw_causes(self) -> None:
        self.text("Causes", self.names_end, self.top - 20, text_anchor="end", font_weight="bold")
        likeliest = max(self.priors.values(), default=0) or 1
        for cause in self.causes:
            y, bar = self.y[cause], max(1, (BAR - 8) * self.priors[cause] / likeliest)
            self.name(self.model.causes[cause].name, LETTERS, self.names_end, y, text_anchor="end")
            self.add("line", x1=self.names_end + 6, x2=self.left, y1=y, y2=y, stroke=RULE)
            self.add("rect", x=self.left - bar, y=y - 4, width=bar, height=8, fill=BLUE)
        key = "A longer bar is a more frequent cause; a heavier line or dot is a stronger link."
        drawn = len(self.y) + len(self.columns)
        if left_out := len(self.priors) + len(self.model.network.leaks) - drawn:
            key += f" {left_out:,} rarer causes and tests are not shown."
        self.text(key, self.width / 2, self.foot + 14, text_anchor="middle", fill=MUTED)
        if self.learned:
            key = "Dashed lines and hollow dots were learned from repairs; weak ones are left out."
            self.text(key, self.width / 2, self.foot + 31, text_anchor="middle", fill=MUTED)

    def _draw_columns(self) -> None:
        for n, test in enumerate(self._by_height(self.columns)):
            x, y = self.names_end + 18 + COLUMN * n, self.top - 14
            self.add("line", x1=x, x2=x, y1=y + 4, y2=self.foot - ROW / 2, stroke=RULE)
            self.name(
                self.model.tests[test].name,
                LETTERS,
                x,
                y,
                fill=AMBER,
                transform=f"rotate(-45 {x} {y:.0f})",
            )
            for cause in self.causes:
                if (strength := self.links.get((cause, test))) is not None:
                    dot = self.add(
                        "circle", cx=x, cy=self.y[cause], r=2 + 2.5 * strength, fill=AMBER
                    )
                    if (cause, test) in self.learned:
                        styled(dot, fill="white", stroke=AMBER)

    def _draw_tests(self) -> None:
        if self.tests:
            self.text("Tests", self.right + 8, self.top - 20, font_weight="bold")
        middle = (self.left + self.right) / 2
        for (cause, test), strength in self.links.items():
            if test in self.y:
                a, b = round(self.y[cause]), round(self.y[test])
                curve = f"M{self.left} {a}C{middle} {a} {middle} {b} {self.right} {b}"
                weight = {"stroke_width": 0.5 + strength, "opacity": 0.25 + 0.35 * strength}
                line = self.add("path", d=curve, fill="none", stroke=BLUE, **weight)
                if (cause, test) in self.learned:
                    styled(line, stroke_dasharray="5 3")
        for test in self.tests:
            self.add("circle", cx=self.right, cy=self.y[test], r=3, fill=SLATE)
            self.name(self.model.tests[test].name, LETTERS, self.right + 8, self.y[test])

    def _by_height(self, tests: Sequence[str]) -> list[str]:
        def height(test: str) -> float:
            own = [self.y[cause] for cause in self.causes if (cause, test) in self.links]
            return float(np.mean(own or [self.foot]))

        return sorted(tests, key=height)


def _room(names: Sequence[str]) -> int:
    """The pixels that the widest of these names needs."""
    return 20 + round(max((pixels(name, LETTERS) for name in names), default=40))
