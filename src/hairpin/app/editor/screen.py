"""`EditorScreen`: the track editor's keys, commands and layout, and driving the edited track."""

import ctypes
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from imgui_bundle import imgui

from hairpin.app.context import AppContext, BaseScreen
from hairpin.app.editor import panes
from hairpin.app.editor.file_dialogs import FileCommands
from hairpin.app.editor.map_canvas import MapCanvas
from hairpin.app.editor.map_layers import update_racing_line
from hairpin.app.editor.model.document import Document
from hairpin.app.editor.panes import Command, draw_side_panel
from hairpin.app.editor.profile_graphs import GRAPHS_HEIGHT, ProfileGraphs
from hairpin.app.editor.state import EditorState
from hairpin.app.editor.tools.picture import PictureTool
from hairpin.app.editor.tools.road_shape import HillsTool, PointsTool, WidthTool
from hairpin.app.editor.tools.scenery import BarrierTool, ConeTool, PaintTool
from hairpin.app.editor.tools.start_gates_pits import GatesTool, PitLaneTool, StartTool
from hairpin.app.editor.tools.tool import Tool
from hairpin.app.platform.sdl import SdlEvent, sdl2
from hairpin.app.screens.game.screen import GameScreen
from hairpin.content.cars.loading import load_car
from hairpin.content.formats.picture_file import PICTURE_SUFFIXES
from hairpin.game.app.runner import Runner
from hairpin.game.playground.main import one_race
from hairpin.game.playground.race_setup import RaceSetup
from hairpin.util.errors import InputError

_ROAD_TOOLS = WidthTool, HillsTool, PaintTool, StartTool, GatesTool, PitLaneTool, BarrierTool
_ARROWS = {"Left": (60, 0), "Right": (-60, 0), "Up": (0, 60), "Down": (0, -60)}  # pixels
_ZOOMS = {"=": 1.4, "+": 1.4, "Keypad +": 1.4, "-": 1 / 1.4, "Keypad -": 1 / 1.4}
_REPEATING = {"Ctrl+Z", "Ctrl+Y", "Ctrl+Shift+Z", *_ARROWS, *_ZOOMS}
_DRIVE_KEYS = sdl2.SDLK_RETURN, sdl2.SDLK_KP_ENTER
_GRID_GAP = 8.0  # m behind the start line


class EditorScreen(BaseScreen):
    """Closed in any way but by `leave`, as in a crash, it keeps unsaved work for recovery."""

    def __init__(self, context: AppContext, document: Document | None = None) -> None:
        super().__init__(context)
        self.state = state = EditorState(context, document or Document.new())
        self.files, self.canvas = FileCommands(state), MapCanvas(state)
        self.graphs = ProfileGraphs(state)
        self._points = PointsTool(state)
        self._picture = PictureTool(state, self.files.choose_picture)
        others = (kind(state) for kind in (*_ROAD_TOOLS, ConeTool))
        self.tools: list[Tool] = [self._points, *others, self._picture]
        self._tool: Tool = self._points
        self._hand = False
        self._car = load_car()
        with suppress(InputError):  # the menu tells of a car file that has gone
            self._car = load_car(context.settings.car)
        self._keys = self._bind_keys()
        state.defer(self.files.offer_recovery)

    @property
    def tool(self) -> Tool:
        usable = self.state.draft.road is not None or not self._tool.needs_road
        return self._tool if usable else self._points

    def handle(self, event: SdlEvent) -> None:
        super().handle(event)
        if event.type == sdl2.SDL_DROPFILE:
            self.state.defer(partial(self._take_dropped, _dropped_path(event)))
        elif event.type in (sdl2.SDL_KEYDOWN, sdl2.SDL_KEYUP):
            key, down = key_name(event), event.type == sdl2.SDL_KEYDOWN
            if event.key.keysym.sym == sdl2.SDLK_SPACE:
                self._hand = down
            fresh = down and (not event.key.repeat or key in _REPEATING)
            free = not (self.files.dialog or imgui.get_io().want_text_input)
            if fresh and free and key in self._keys:
                self.state.defer(partial(self._press, key))

    def update(self, seconds: float) -> None:
        super().update(seconds)
        state = self.state
        self.context.silence()
        self._layout = panes.lay_out(GRAPHS_HEIGHT if isinstance(self.tool, HillsTool) else 0)
        state.view.reframe(self._layout.map)
        state.image.update(state.draft.picture)
        state.document.car = self._car
        try:
            state.run_deferred()
        except InputError as error:
            self.files.warn(error)
        if self not in self.context.app.screens:
            return
        if state.document.dragging and not (self.canvas.dragging or imgui.is_any_item_active()):
            state.document.end(gently=True)
        self.canvas.update(self.tool, hand=self._hand)
        update_racing_line(state)
        if news := state.document.tick():
            state.say(news)

    def draw_gui(self) -> None:
        state, layout = self.state, self._layout
        self.canvas.draw(self.tool)
        panes.draw_commands(state, self._commands(), layout)
        draw_side_panel(state, self.tool, layout.side)
        panes.draw_hint(self.tool, layout.hint)
        if layout.graphs.top < layout.graphs.bottom and state.draft.road:
            self.graphs.draw(layout.graphs, state.draft.road)
        self._tool = panes.draw_tools(state, self.tools, self.tool, layout.tools)
        self.files.draw()
        self.context.notices.floor = imgui.get_io().display_size.y - layout.map.bottom
        super().draw_gui()

    def blocks_quit(self) -> bool:
        self._end_drag()
        self.files.confirm_discard(partial(self.state.defer, self._quit))
        return True

    def leave(self) -> None:
        """Close the editor. The work must have been saved or discarded."""
        self.state.document.close()
        self.context.app.pop()

    def close(self) -> None:
        self.state.image.close()
        self._write_recovery()

    def _write_recovery(self) -> None:
        """Write the recovery file now, since there may be no next frame."""
        self._end_drag()
        self.state.document.write_recovery()

    def _quit(self) -> None:
        if self in self.context.app.screens:
            self.leave()
            self.context.app.ask_to_quit()

    def _commands(self) -> list[list[Command]]:
        state, files, document = self.state, self.files, self.state.document
        undo, redo = document.history.undo_label, document.history.redo_label
        return [
            [
                Command("New", "Start an empty map (Ctrl+N)", files.new),
                Command("Open", "Open a track (Ctrl+O)", files.open),
                Command("Save", "Save the track (Ctrl+S)", files.save),
                Command("Save as", "Save it under another name (Ctrl+Shift+S)", files.save_as),
            ],
            [
                Command("Undo", f"Undo: {undo or 'nothing'} (Ctrl+Z)", self._undo, bool(undo)),
                Command("Redo", f"Redo: {redo or 'nothing'} (Ctrl+Y)", self._redo, bool(redo)),
            ],
            [
                Command("See it all", "Fit the track in the window (F)", state.fit),
                Command("Grid", "Show the grid (G)", self._keys["G"], lit=state.grid),
                Command("Snap", "Keep to the grid (S)", self._keys["S"], lit=state.snap),
                Command("Radii", "Show each corner's radius (R)", self._keys["R"], lit=state.radii),
                Command("Line", "Show the racing line (L)", self._keys["L"], lit=state.line),
            ],
            [
                Command("Drive", "Or point at the road and press Enter", self._drive, lit=True),
                Command("Close", "Leave the editor", partial(files.confirm_discard, self.leave)),
            ],
        ]

    def _bind_keys(self) -> dict[str, Callable[[], object]]:
        state, files, view = self.state, self.files, self.state.view

        def toggle(name: str) -> None:
            setattr(state, name, not getattr(state, name))

        def zoom(factor: float) -> None:
            view.zoom_at(view.rect.middle, factor)

        return {
            "Ctrl+N": files.new,
            "Ctrl+O": files.open,
            "Ctrl+S": files.save,
            "Ctrl+Shift+S": files.save_as,
            "Ctrl+Z": self._undo,
            "Ctrl+Y": self._redo,
            "Ctrl+Shift+Z": self._redo,
            "Return": self._drive,
            "Keypad Enter": self._drive,
            "Delete": self._delete,
            "Backspace": self._delete,
            "Escape": partial(setattr, state, "selected", None),
            "F": state.fit,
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
        if not self.state.document.dragging:
            self._keys[key]()
        elif key == "Escape":
            self.state.document.cancel()
            self._end_drag()

    def _end_drag(self) -> None:
        self.canvas.end_drag()
        self.graphs.end_drag()
        self.state.document.end()

    def _undo(self) -> None:
        self._step(self.state.document.undo, "Undone")

    def _redo(self) -> None:
        self._step(self.state.document.redo, "Redone")

    def _step(self, step: Callable[[], str | None], verb: str) -> None:
        state = self.state
        drawing_on = state.selected == len(state.draft.xy) - 1
        self._end_drag()
        if label := step():
            state.say(f"{verb}: {label}")
            state.selected = len(state.draft.xy) - 1 if drawing_on and len(state.draft.xy) else None

    def _delete(self) -> None:
        selected = self.state.selected
        if not self.canvas.remove_hot() and self.tool is self._points and selected is not None:
            self._points.remove(selected)

    def _drive(self) -> None:
        self._end_drag()
        errors = [one for one in self.state.document.analysis.problems if one.level == "error"]
        if errors:
            self.state.refuse(f"It can't be driven yet. {errors[0].message}")
        else:
            self._hand = False
            self._write_recovery()
            start_try_out(self.state)

    def _take_dropped(self, path: str) -> None:
        self._end_drag()
        if path.lower().endswith(PICTURE_SUFFIXES):
            self.files.open_picture(path)
            self._tool = self._picture
        else:
            self.files.open_track(path)


def key_name(event: SdlEvent) -> str:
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


class TryOutScreen(GameScreen):
    """Drives the track that is being edited. Enter starts the drive, and ends it."""

    def handle(self, event: SdlEvent) -> None:
        pressed = event.type == sdl2.SDL_KEYDOWN and not event.key.repeat
        busy = self.display.dialog or self.settings or imgui.get_io().want_text_input
        if pressed and event.key.keysym.sym in _DRIVE_KEYS and not busy:
            self.context.app.pop()
        else:
            super().handle(event)

    def update(self, seconds: float) -> None:
        try:
            super().update(seconds)
        except InputError as error:  # no race can be made on it
            self.context.app.pop()
            self.context.warn(error)

    def draw_gui(self) -> None:
        self.context.notices.show("Enter goes back to the editor", topic="editor")
        super().draw_gui()

    def close(self) -> None:
        self.context.notices.show("Back in the editor", topic="editor")
        super().close()


def start_try_out(state: EditorState) -> None:
    """From the road nearest the cursor, or from the start if the mouse is off the map."""
    context, draft, track = state.context, state.draft, state.document.track()
    start = -_GRID_GAP
    if state.cursor is not None and draft.road:
        start = draft.driven_distance(draft.road.nearest(state.cursor)[0])
    setup = RaceSetup(track, state.document.car, start=start)
    context.app.push(TryOutScreen(context, partial(Runner, one_race(setup))))
