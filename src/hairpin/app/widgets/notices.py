"""`Notices`: short messages that show for a while at the bottom of the window."""

from collections import deque
from dataclasses import dataclass

from imgui_bundle import imgui

from hairpin.app.widgets import theme
from hairpin.app.widgets.text import lines

_MOST = 3
_WIDTH = 440.0
_SHORTEST, _READING_SPEED = 2.0, 15.0  # s, and characters a second
_LONGEST_FRAME = 0.1  # s: a pause for loading doesn't count as reading time


@dataclass
class _Notice:
    text: str
    topic: str
    colour: theme.Colour
    seconds_left: float


class Notices:
    def __init__(self) -> None:
        self.floor = 0.0  # pixels at the bottom that something else has taken in this frame
        self._shown: deque[_Notice] = deque(maxlen=_MOST)

    @property
    def texts(self) -> list[str]:
        return [notice.text for notice in self._shown]

    def show(self, text: str, *, topic: str = "", colour: theme.Colour = theme.TEXT) -> None:
        """It replaces any other on the same topic."""
        topic = topic or text
        self._shown = deque((one for one in self._shown if one.topic != topic), _MOST)
        self._shown.append(_Notice(text, topic, colour, _SHORTEST + len(text) / _READING_SPEED))

    def draw(self, seconds: float) -> None:
        floor, self.floor = self.floor, 0.0
        if not self._shown:
            return
        size, unit, kind = imgui.get_io().display_size, theme.scale(), imgui.WindowFlags_
        at = size.x / 2, size.y - floor - 12 * unit
        with theme.box("notices", at, (0.5, 1.0), kind.no_inputs | kind.tooltip), theme.font(16):
            for notice in self._shown:
                lines.write(notice.text, notice.colour, _WIDTH * unit)
                notice.seconds_left -= min(seconds, _LONGEST_FRAME)
        self._shown = deque((one for one in self._shown if one.seconds_left > 0), _MOST)
