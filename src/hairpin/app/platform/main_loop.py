"""The game's loop, and the stack of screens that it runs."""

import time

from hairpin.app.platform.sdl import SdlEvent, sdl2
from hairpin.app.platform.window import Window

_SHORTEST_FRAME = 1 / 250  # s: where nothing waits for the display, don't spin


class Screen:
    """What fills the window: the menu, a race, a replay. Override what you need.

    Each frame calls these in order. ImGui may be used from `update` on.
    """

    def handle(self, event: SdlEvent) -> None:
        """Handle one of SDL's events."""

    def update(self, seconds: float) -> None:
        """Move on by a frame's time."""

    def draw_scene(self) -> None:
        """Draw with OpenGL. It is skipped in frames that nobody will see."""

    def draw_gui(self) -> None:
        """Lay out whatever ImGui draws over the scene."""

    def blocks_quit(self) -> bool:
        """Return True to ask the player something first, and then call `App.ask_to_quit` again."""
        return False

    def close(self) -> None:
        """Release its resources, on leaving the stack."""


class App:
    """Runs the screen on top of the stack, until the stack is empty."""

    def __init__(self, window: Window) -> None:
        self.window = window
        self.screens: list[Screen] = []

    def push(self, screen: Screen) -> None:
        self.screens.append(screen)

    def pop(self) -> None:
        """Close the top screen, and go back to the one under it."""
        self.screens.pop().close()

    def replace(self, screen: Screen) -> None:
        self.pop()
        self.push(screen)

    def quit(self) -> None:
        while self.screens:
            self.pop()

    def ask_to_quit(self) -> None:
        """Close screens from the top down, as far as one that has unsaved work."""
        while self.screens and not self.screens[-1].blocks_quit():
            self.pop()

    def run(self) -> None:
        last = time.perf_counter()
        try:
            while self.screens:
                time.sleep(max(last + _SHORTEST_FRAME - time.perf_counter(), 0.0))
                now = time.perf_counter()
                self.frame(now - last)
                self.window.present()
                last = now
        finally:
            self.quit()

    def frame(self, seconds: float, *, draw: bool = True) -> None:
        for event in self.window.events():
            self._handle(event)
        self.window.begin_frame(seconds, draw=draw)
        try:
            self._run_top_screen(seconds, draw)
        finally:
            self.window.end_frame(draw=draw)

    def _handle(self, event: SdlEvent) -> None:
        if event.type == sdl2.SDL_QUIT:
            self.ask_to_quit()
        elif self.screens:
            self.screens[-1].handle(event)

    def _run_top_screen(self, seconds: float, draw: bool) -> None:
        if not self.screens:
            return
        screen = self.screens[-1]
        screen.update(seconds)
        if screen in self.screens:  # it may just have left
            if draw:
                screen.draw_scene()
            screen.draw_gui()
