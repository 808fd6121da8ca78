"""`EditorScreen`: the track editor. It joins the keys and the bars to the map, tools and files."""

import ctypes
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from imgui_bundle import imgui

from hairpin.app.context import Stage, StageScreen
from hairpin.app.editor import bars, strip, tracing
from hairpin.app.editor.bars import Command
from hairpin.app.editor.canvas import Canvas
from hairpin.app.editor.desk import Desk
from hairpin.app.editor.filing import Filing
from hairpin.app.editor.line_layer import keep_line_up
from hairpin.app.editor.model.document import Document
from hairpin.app.editor.side_panel import draw_side_panel
from hairpin.app.editor.tools.marks import GatesTool, PitLaneTool, StartTool
from hairpin.app.editor.tools.picture import PictureTool
from hairpin.app.editor.tools.scenery import BarrierTool, ConeTool, PaintTool
from hairpin.app.editor.tools.shape import HillsTool, PointsTool, WidthTool
from hairpin.app.editor.tools.tool import Tool
from hairpin.app.editor.trial import start_trial
from hairpin.app.platform.sdl import SdlEvent, sdl2
from hairpin.content.cars.loading import load_car
from hairpin.util.errors import InputError

_ROAD_TOOLS = WidthTool, HillsTool, PaintTool, StartTool, GatesTool, PitLaneTool, BarrierTool
_ARROWS = {"Left": (60, 0), "Right": (-60, 0), "Up": (0, 60), "Down": (0, -60)}  # pixels
_ZOOMS = {"=": 1.4, "+": 1.4, "Keypad +": 1.4, "-": 1 / 1.4, "Keypad -": 1 / 1.4}
_REPEATING = {"Ctrl+Z", "Ctrl+Y", "Ctrl+Shift+Z", *_ARROWS, *_ZOOMS}


class EditorScreen(StageScreen):
    """Closed in any way but by `leave`, as in a crash, it keeps unsaved work for recovery."""

    def __init__(self, stage: Stage, document: Document | None = None) -> None:
        super().__init__(stage)
        self.desk = desk = Desk(stage, document or Document.new())
        self.filing, self.canvas, self.strip = Filing(desk), Canvas(desk), strip.Strip(desk)
        self._points = PointsTool(desk)
        self._picture = PictureTool(desk, self.filing.choose_picture)
        others = (kind(desk) for kind in (*_ROAD_TOOLS, ConeTool))
        self.tools: list[Tool] = [self._points, *others, self._picture]
        self._tool: Tool = self._points
        self._hand = False
        self._car = load_car()
        with suppress(InputError):  # the menu tells of a car file that has gone
            self._car = load_car(stage.settings.car)
        self._keys = self._bind_keys()
        desk.later(self.filing.offer_recovery)

    @property
    def tool(self) -> Tool:
        usable = self.desk.draft.road is not None or not self._tool.needs_road
        return self._tool if usable else self._points

    def handle(self, event: SdlEvent) -> None:
        super().handle(event)
        if event.type == sdl2.SDL_DROPFILE:
            self.desk.later(partial(self._take_dropped, _dropped_path(event)))
        elif event.type in (sdl2.SDL_KEYDOWN, sdl2.SDL_KEYUP):
            key, down = _key_name(event), event.type == sdl2.SDL_KEYDOWN
            if event.key.keysym.sym == sdl2.SDLK_SPACE:
                self._hand = down
            fresh = down and (not event.key.repeat or key in _REPEATING)
            free = not (self.filing.dialog or imgui.get_io().want_text_input)
            if fresh and free and key in self._keys:
                self.desk.later(partial(self._press, key))

    def update(self, seconds: float) -> None:
        super().update(seconds)
        desk = self.desk
        self.stage.silence()
        self._layout = bars.lay_out(strip.HEIGHT if isinstance(self.tool, HillsTool) else 0)
        desk.view.reframe(self._layout.map)
        desk.tracing.keep_up(desk.draft.picture)
        desk.document.car = self._car
        try:
            desk.run_errands()
        except InputError as error:
            self.filing.complain(error)
        if self not in self.stage.app.screens:
            return
        if desk.document.dragging and not (self.canvas.dragging or imgui.is_any_item_active()):
            desk.document.end(gently=True)
        self.canvas.update(self.tool, hand=self._hand)
        keep_line_up(desk)
        if news := desk.document.tick():
            desk.say(news)

    def draw_gui(self) -> None:
        desk, layout = self.desk, self._layout
        self.canvas.draw(self.tool)
        bars.draw_commands(desk, self._commands(), layout)
        draw_side_panel(desk, self.tool, layout.side)
        bars.draw_hint(self.tool, layout.hint)
        if layout.strip.top < layout.strip.bottom and desk.draft.road:
            self.strip.draw(layout.strip, desk.draft.road)
        self._tool = bars.draw_tools(desk, self.tools, self.tool, layout.tools)
        self.filing.draw()
        self.stage.notices.floor = imgui.get_io().display_size.y - layout.map.bottom
        super().draw_gui()

    def holds_up_quitting(self) -> bool:
        self._let_go()
        self.filing.when_safe(partial(self.desk.later, self._quit))
        return True

    def leave(self) -> None:
        """Go, with the work saved or unwanted."""
        self.desk.document.close()
        self.stage.app.pop()

    def close(self) -> None:
        self.desk.tracing.close()
        self._keep_safe()

    def _keep_safe(self) -> None:
        """Write the recovery file now, since there may be no next frame."""
        self._let_go()
        self.desk.document.keep_safe()

    def _quit(self) -> None:
        if self in self.stage.app.screens:
            self.leave()
            self.stage.app.ask_to_quit()

    def _commands(self) -> list[list[Command]]:
        desk, filing, document = self.desk, self.filing, self.desk.document
        undo, redo = document.undo_label, document.redo_label
        return [
            [
                Command("New", "Start an empty map (Ctrl+N)", filing.new),
                Command("Open", "Open a track (Ctrl+O)", filing.open),
                Command("Save", "Save the track (Ctrl+S)", filing.save),
                Command("Save as", "Save it under another name (Ctrl+Shift+S)", filing.save_as),
            ],
            [
                Command("Undo", f"Undo: {undo or 'nothing'} (Ctrl+Z)", self._undo, bool(undo)),
                Command("Redo", f"Redo: {redo or 'nothing'} (Ctrl+Y)", self._redo, bool(redo)),
            ],
            [
                Command("See it all", "Fit the track in the window (F)", desk.fit),
                Command("Grid", "Show the grid (G)", self._keys["G"], lit=desk.grid),
                Command("Snap", "Keep to the grid (S)", self._keys["S"], lit=desk.snap),
                Command("Radii", "Show each corner's radius (R)", self._keys["R"], lit=desk.radii),
                Command("Line", "Show the racing line (L)", self._keys["L"], lit=desk.line),
            ],
            [
                Command("Drive", "Or point at the road and press Enter", self._drive, lit=True),
                Command("Close", "Leave the editor", partial(filing.when_safe, self.leave)),
            ],
        ]

    def _bind_keys(self) -> dict[str, Callable[[], object]]:
        desk, filing, view = self.desk, self.filing, self.desk.view

        def toggle(name: str) -> None:
            setattr(desk, name, not getattr(desk, name))

        def zoom(factor: float) -> None:
            view.zoom_at(view.rect.middle, factor)

        return {
            "Ctrl+N": filing.new,
            "Ctrl+O": filing.open,
            "Ctrl+S": filing.save,
            "Ctrl+Shift+S": filing.save_as,
            "Ctrl+Z": self._undo,
            "Ctrl+Y": self._redo,
            "Ctrl+Shift+Z": self._redo,
            "Return": self._drive,
            "Keypad Enter": self._drive,
            "Delete": self._delete,
            "Backspace": self._delete,
            "Escape": partial(setattr, desk, "selected", None),
            "F": desk.fit,
            "G": partial(toggle, "grid"),
            "S": partial(toggle, "snap"),
            "R": partial(toggle, "radii"),
            "L": partial(toggle, "line"),
            **{key: partial(view.pan, pixels) for key, pixels in _ARROWS.items()},
            **{key: partial(zoom, factor) for key, factor in _ZOOMS.items()},
            **{
                str(n % 10): partial(setattr, self, "_tool", t) for n, t in enumerate(self.tools, 1)
            },
        }

    def _press(self, key: str) -> None:
        """In a drag, the only key is Esc, which calls it off."""
        if not self.desk.document.dragging:
            self._keys[key]()
        elif key == "Escape":
            self.desk.document.cancel()
            self._let_go()

    def _let_go(self) -> None:
        self.canvas.let_go()
        self.strip.let_go()
        self.desk.document.end()

    def _undo(self) -> None:
        self._step(self.desk.document.undo, "Undone")

    def _redo(self) -> None:
        self._step(self.desk.document.redo, "Redone")

    def _step(self, step: Callable[[], str | None], verb: str) -> None:
        desk = self.desk
        drawing_on = desk.selected == len(desk.draft.xy) - 1
        self._let_go()
        if label := step():
            desk.say(f"{verb}: {label}")
            desk.selected = len(desk.draft.xy) - 1 if drawing_on and len(desk.draft.xy) else None

    def _delete(self) -> None:
        selected = self.desk.selected
        if not self.canvas.remove_hot() and self.tool is self._points and selected is not None:
            self._points.remove(selected)

    def _drive(self) -> None:
        self._let_go()
        errors = [one for one in self.desk.document.figures.troubles if one.level == "error"]
        if errors:
            self.desk.refuse(f"It can't be driven yet. {errors[0].message}")
        else:
            self._hand = False
            self._keep_safe()
            start_trial(self.desk)

    def _take_dropped(self, path: str) -> None:
        self._let_go()
        if path.lower().endswith(tracing.SUFFIXES):
            self.filing.take_picture(path)
            self._tool = self._picture
        else:
            self.filing.take_track(path)


def _key_name(event: SdlEvent) -> str:
    """Such as "Ctrl+Shift+Z". Cmd counts as Ctrl, and the digits go by their place."""
    key = event.key.keysym
    is_digit = sdl2.SDL_SCANCODE_1 <= key.scancode <= sdl2.SDL_SCANCODE_0
    name = sdl2.SDL_GetScancodeName(key.scancode) if is_digit else sdl2.SDL_GetKeyName(key.sym)
    ctrl, shift = bool(key.mod & (sdl2.KMOD_CTRL | sdl2.KMOD_GUI)), bool(key.mod & sdl2.KMOD_SHIFT)
    return "Ctrl+" * ctrl + "Shift+" * (ctrl and shift) + str(name.decode(errors="replace"))


def _dropped_path(event: SdlEvent) -> str:
    """SDL leaves the name for us to free."""
    path = str(event.drop.file.decode(errors="replace"))
    sdl2.SDL_free(ctypes.c_void_p.from_buffer(event.drop, type(event.drop).file.offset))
    return path
