"""Driving the track that is being edited."""

from imgui_bundle import imgui

from hairpin.app.editor.desk import Desk
from hairpin.app.platform.sdl import SdlEvent, sdl2
from hairpin.app.screens.driving import DrivingScreen
from hairpin.app.screens.loading import LoadingScreen
from hairpin.app.session.lineup import Lineup

_DRIVE_KEYS = sdl2.SDLK_RETURN, sdl2.SDLK_KP_ENTER
_GRID_GAP = 8.0  # m behind the start line


class TrialScreen(DrivingScreen):
    """The key that began the drive ends it."""

    def handle(self, event: SdlEvent) -> None:
        pressed = event.type == sdl2.SDL_KEYDOWN and not event.key.repeat
        if pressed and event.key.keysym.sym in _DRIVE_KEYS and not (self.pause or _typing()):
            self.stage.app.pop()
        else:
            super().handle(event)

    def draw_gui(self) -> None:
        self.stage.notices.show("Enter goes back to the editor", topic="editor")
        super().draw_gui()

    def close(self) -> None:
        self.stage.notices.show("Back in the editor", topic="editor")
        super().close()


def _typing() -> bool:
    return imgui.get_io().want_text_input


def start_trial(desk: Desk) -> None:
    """From the road nearest the cursor, or from the start if the mouse is off the map."""
    stage, draft, track = desk.stage, desk.draft, desk.document.track()
    start = -_GRID_GAP
    if desk.cursor is not None and draft.road:
        start = draft.driven_distance(draft.road.nearest(desk.cursor)[0])
    lineup = Lineup(track, desk.document.car, start=start)
    stage.app.push(LoadingScreen(stage, lineup, lambda race: TrialScreen(stage, lineup, race)))
