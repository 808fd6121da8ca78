"""`Tool`: what every tool has."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from hairpin.app.editor.desk import Desk
from hairpin.app.editor.pen import Pen
from hairpin.app.widgets import theme
from hairpin.util.arrays import Floats

# Told of each place that the mouse reaches. Each of its edits replaces the one before.
Drag: TypeAlias = Callable[[Floats], None]


class Grips(NamedTuple):
    """Things of one kind that can be dragged, and perhaps removed with the right button."""

    xy: Floats
    move: Callable[[int, Floats], None]
    remove: Callable[[int], None] | None = None
    colour: theme.Colour = theme.TEXT
    of_points: bool = False  # there is one for each of the track's points


class Tool:
    name: str
    hint: str
    needs_road = True

    def __init__(self, desk: Desk) -> None:
        self.desk = desk

    def grips(self) -> list[Grips]:
        return []

    def press(self, xy: Floats) -> Drag | None:
        """The left button has gone down away from any grip. The drag hears of this place too."""
        return None

    def draw(self, pen: Pen, *, pointing: bool) -> None:
        """Add to the map. While `pointing`, show what a click would do."""

    def draw_options(self) -> None:
        """Lay out the tool's settings in the side panel."""
