"""`EditorState`: the open document, the view and the selection, shared by the editor's parts."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hairpin.app.context import AppContext
from hairpin.app.editor.map_view import MapView
from hairpin.app.editor.model.document import Document
from hairpin.app.editor.model.draft import Draft
from hairpin.app.editor.reference_image import ReferenceImage
from hairpin.app.editor.widgets import Widgets
from hairpin.app.session.racing_lines import LineSolver
from hairpin.app.widgets import theme
from hairpin.util.arrays import Floats
from hairpin.util.charts.ticks import round_up
from hairpin.util.errors import InputError

_GRID_PIXELS = 18.0  # the least between lines


class EditorState:
    def __init__(self, context: AppContext, document: Document) -> None:
        self.context, self.document = context, document
        self.view, self.widgets, self.image = MapView(), Widgets(), ReferenceImage(context)
        self.snap, self.grid, self.radii = False, True, True
        self.line, self.line_solver = False, LineSolver()
        self.cursor: Floats | None = None  # on the map, while the mouse is over it
        self._selected: int | None = None
        self._deferred: list[Callable[[], object]] = [self.fit]

    @property
    def draft(self) -> Draft:
        return self.document.draft

    @property
    def selected(self) -> int | None:
        """The point that was last touched."""
        exists = self._selected is not None and self._selected < len(self.draft.xy)
        return self._selected if exists else None

    @selected.setter
    def selected(self, index: int | None) -> None:
        self._selected = index

    @property
    def grid_step(self) -> float:
        return round_up(self.metres(_GRID_PIXELS))

    def metres(self, pixels: float) -> float:
        """Convert a length in pixels to metres on the map."""
        return pixels * theme.scale() / self.view.zoom

    def snapped(self, xy: Floats) -> Floats:
        step = self.grid_step
        return np.round(xy / step) * step if self.snap else xy.round(2)

    def stepped(self, value: float, step: float) -> float:
        """A width, a height or an angle: in whole steps when snapping, and otherwise in tenths."""
        return round(value / step) * step if self.snap else round(value, 1)

    def do(self, label: str, edit: Callable[..., Draft], *args: Any, **named: Any) -> None:
        """Make an edit, or say why it can't be made."""
        try:
            self.document.do(label, edit, *args, **named)
        except InputError as error:
            self.refuse(error)

    def do_live(self, label: str, edit: Callable[..., Draft], *args: Any, **named: Any) -> None:
        """Like `do`, for a slider or a text field: its edits make one undo step."""
        if not self.document.dragging:
            self.document.begin()
        self.do(label, edit, *args, **named)

    def say(self, text: str) -> None:
        self.context.notices.show(text, topic="editor")

    def refuse(self, reason: object) -> None:
        self.context.notices.show(str(reason), topic="editor", colour=theme.BAD)

    def defer(self, action: Callable[[], object]) -> None:
        """Run `action` before the next frame, since it may change what this one is drawing."""
        self._deferred.append(action)

    def run_deferred(self) -> None:
        actions, self._deferred = self._deferred, []
        for action in actions:
            action()

    def set_document(self, document: Document) -> None:
        """Replace the open document, which must have been saved or discarded."""
        self.document.close()
        self.document, self.selected, self.line_solver = document, None, LineSolver()
        self.image.update(self.draft.picture)
        self.fit()

    def fit(self) -> None:
        road, picture = self.draft.road, self.draft.picture
        if road is None and picture:
            self.view.fit(self.image.corners(picture))
        else:
            self.view.fit(self.draft.xy if road is None else road.centre)
