"""The look that all charts share, and a chart as SVG text."""

import io
import warnings
from collections.abc import Callable
from functools import wraps
from threading import Lock
from typing import Any, ParamSpec

import matplotlib
from matplotlib.figure import Figure

from faultbook.views.pictures.shapes import INK, MUTED, RULE, SLATE

WIDTH = 9.0  # Inches.

STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # Text stays text, which the reader's browser has the glyphs for.
    "svg.hashsalt": "faultbook",  # The same log gives the same bytes.
    "text.parse_math": False,  # A name may hold dollar signs.
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "font.size": 10,
    "text.color": INK,
    "figure.constrained_layout.use": True,
    "axes.edgecolor": SLATE,
    "axes.labelcolor": MUTED,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.xmargin": 0.015,
    "axes.formatter.useoffset": False,
    "grid.color": RULE,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "legend.frameon": False,
}

P = ParamSpec("P")
_DRAWING = Lock()  # Matplotlib's settings belong to the whole process.


def as_svg(draw: Callable[P, Figure]) -> Callable[P, str]:
    """Turn a function that draws a figure into one that returns its SVG."""

    @wraps(draw)
    def chart(*args: P.args, **kwargs: P.kwargs) -> str:
        text = io.StringIO()
        with _DRAWING, matplotlib.rc_context(STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            blank = dict.fromkeys(("Creator", "Date", "Format", "Type"))
            draw(*args, **kwargs).savefig(text, format="svg", metadata=blank)
        svg = text.getvalue()
        return svg[svg.index("<svg") :]

    return chart
