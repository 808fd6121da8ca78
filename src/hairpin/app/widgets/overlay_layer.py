"""`OverlayLayer`: draws the chosen overlays, and a script's own sketch, over the scene."""

from collections.abc import Iterable

from imgui_bundle import imgui

from hairpin.app.session.feeds import Feed
from hairpin.app.widgets import theme
from hairpin.app.widgets.draw_lists import compile_strokes, draw_strokes, packed
from hairpin.app.widgets.overlay_labels import LabelLayer
from hairpin.app.widgets.overlay_legend import LegendCard
from hairpin.app.widgets.theme import Area
from hairpin.overlay import projection
from hairpin.overlay.frame import Frame
from hairpin.overlay.kinds.wheel_shapes import compile_wheel_shapes
from hairpin.overlay.label_layout import Block, outline_of
from hairpin.overlay.overlays import OverlaySet
from hairpin.overlay.sketch import Sketch
from hairpin.overlay.view import View

_MOST_VIEWS = 4


def compile_overlays() -> None:
    """Call this while a race loads, on any thread, or the first overlay may stall it."""
    compile_wheel_shapes()
    table, lens = Sketch().buffer.rows, projection.view_arrays(View.from_above((0, 0), (1, 1), 1))
    projection.dots(table, lens)
    projection.strokes(table, lens)
    compile_strokes()


class OverlayLayer(OverlaySet):
    """Call `draw` for each view in every frame, even with none on, and then `draw_legends`."""

    def __init__(self, feed: Feed, names: str | Iterable[str] = ()) -> None:
        super().__init__(feed.track, names, "km/h")
        self.avoid: list[Area] = []  # what else is on the screen, which labels keep off
        self.blocks: list[Block] = []  # the labels of the last view, where they were put
        self._labels: dict[tuple[float, float], LabelLayer] = {}  # by the origin of the view
        self._column: list[Area] = []
        self._sketch, self._cards = Sketch(), (LegendCard(), LegendCard())

    def draw(
        self,
        frame: Frame,
        view: View,
        car: int,
        origin: tuple[float, float] = (0, 0),
        sketch: Sketch | None = None,
    ) -> None:
        """`origin` is the view's top left corner in the window."""
        whole, labels, self.blocks = self._sketch, self._labels_at(origin), []
        wording = self.shown, self.units, car, bool(frame.present[car])
        state = wording, len(frame.wheels.car), view.size, tuple(self._column), len(self.avoid)
        scripted = sketch is not None and bool(sketch.buffer.labels)  # these may follow anything
        due = scripted or labels.is_due(state, frame.time)
        whole.clear()
        anchors = self.add_shapes(whole, frame, car, labelled=due)
        if sketch is not None:
            whole.extend(sketch)
        if not len(whole):
            return
        (left, top), lens = origin, projection.view_arrays(view, theme.scale())
        drawing = imgui.get_background_draw_list()
        drawing.push_clip_rect(origin, (left + view.size[0], top + view.size[1]))
        draw_strokes(drawing, projection.strokes(whole.buffer.rows, lens), origin)
        for (x, y), colour, size in projection.dots(whole.buffer.rows, lens):
            drawing.add_circle_filled((left + x, top + y), size / 2, packed(colour))
        if due:
            subject, avoid = outline_of(frame, car, lens), [*self.avoid, *self._column]
            state_kept = None if scripted else state
            labels.write(state_kept, frame.time, whole.buffer.labels, anchors, lens, subject, avoid)
        else:
            labels.follow(anchors, lens)
        self.blocks = labels.blocks
        drawing.pop_clip_rect()

    def draw_legends(self, *rooms: Area) -> None:
        """In the top left of one room, or shared between two, with as much detail as fits."""
        each, self._column = -(-len(self.shown) // len(rooms)), []
        for n, (card, room) in enumerate(zip(self._cards, rooms, strict=False)):
            card.draw(self, room, slice(n * each, (n + 1) * each))
            self._column.append(card.rect)

    def _labels_at(self, origin: tuple[float, float]) -> LabelLayer:
        if origin not in self._labels:
            if len(self._labels) == _MOST_VIEWS:  # the window is being resized
                self._labels.clear()
            self._labels[origin] = LabelLayer(origin)
        return self._labels[origin]
