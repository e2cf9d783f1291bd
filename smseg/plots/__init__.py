"""Pictures, drawn with matplotlib, which is optional."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from smseg.errors import SmsegError, require
from smseg.io.output import opened
from smseg.io.paths import suffix

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TYPES = ("png", "svg", "pdf")
# Names are shown as they are, never as mathematics. Later fonts fill in the scripts that one lacks.
STYLE = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "smseg",
    "font.size": 10,
}
FONTS = ("DejaVu Sans", "Noto Sans CJK KR", "NanumGothic", "Apple SD Gothic Neo", "Noto Sans")


def printable(text: str) -> str:
    """Return `text` with a question mark for each character that can't be drawn."""
    return "".join(c if c.isprintable() else "?" for c in text)


@contextmanager
def picture(path: str | None) -> Iterator[Figure]:
    """Yield a figure, which is saved once it has been drawn on."""
    kind = suffix(path or "")[1:] or "png"
    if kind not in TYPES:
        raise SmsegError(f"{path}: a picture's name must end in one of {', '.join(TYPES)}")
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    matplotlib = require("matplotlib", "matplotlib")
    from matplotlib.figure import Figure
    from matplotlib.font_manager import get_font_names

    fonts = [name for name in FONTS if name in get_font_names()]
    with opened(path, binary=True) as file, matplotlib.rc_context(STYLE | {"font.family": fonts}):
        figure = Figure(dpi=110, layout="constrained")
        yield figure
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure.savefig(file, format=kind, metadata={"Date": None} if kind == "svg" else None)
