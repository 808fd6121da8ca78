"""`Tool`: the base class of the editor's tools."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from hairpin.app.editor.map_view import MapPainter
from hairpin.app.editor.state import EditorState
from hairpin.app.widgets import theme
from hairpin.util.arrays import Floats

# Called with each place that the mouse reaches. Each of its edits replaces the one before.
Drag: TypeAlias = Callable[[Floats], None]


class Handles(NamedTuple):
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

    def __init__(self, state: EditorState) -> None:
        self.state = state

    def handles(self) -> list[Handles]:
        return []

    def press(self, xy: Floats) -> Drag | None:
        """Start a drag away from any handle. The drag is called with this place too."""
        return None

    def draw(self, painter: MapPainter, *, pointing: bool) -> None:
        """Add to the map. While `pointing`, show what a click would do."""

    def draw_options(self) -> None:
        """Lay out the tool's settings in the side panel."""
