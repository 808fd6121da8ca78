"""Opens the playground: at the menu, in a race, or offscreen for a screenshot."""

import math
from dataclasses import replace
from pathlib import Path

from hairpin.api.race.race import Race
from hairpin.app.context import InitialView, open_context
from hairpin.app.screens.driving import DrivingScreen
from hairpin.app.screens.loading import load_race
from hairpin.app.screens.main_menu import MenuScreen
from hairpin.game.live_reload import LiveReload
from hairpin.game.playground.race_setup import RaceSetup

_UNSEEN_FPS = 30
_SETTLING_FRAMES = 2  # ImGui measures a window in one frame, and places it in the next


class _FirstRace(DrivingScreen):
    """The race that the playground was opened with."""

    closes_at = math.inf  # s of the world's time

    def update(self, seconds: float) -> None:
        super().update(seconds)
        if self.race.world.time >= self.closes_at:
            self.context.app.quit()


def open_menu(size: tuple[int, int], view: InitialView) -> None:
    with open_context(size, view) as context:
        context.app.push(MenuScreen(context))
        context.app.run()


def open_race(
    size: tuple[int, int],
    view: InitialView,
    setup: RaceSetup,
    live: LiveReload,
    seconds: float | None,
) -> None:
    """Open straight into a race. Leaving it goes to the main menu."""

    def begin(race: Race) -> DrivingScreen:
        screen = _FirstRace(context, setup, race, live, view.panel)
        screen.closes_at = math.inf if seconds is None else seconds
        return screen

    with open_context(size, view) as context:
        context.app.push(MenuScreen(context))
        load_race(context, setup, begin, must_load=True)
        context.app.run()


def take_screenshot(
    size: tuple[int, int],
    view: InitialView,
    setup: RaceSetup,
    live: LiveReload,
    seconds: float,
    to: Path,
) -> None:
    setup = replace(setup, self_driving=True)
    with open_context(size, view, offscreen=True) as context:
        context.app.push(DrivingScreen(context, setup, setup.make_race(), live, view.panel))
        frames = max(math.ceil(seconds * _UNSEEN_FPS), _SETTLING_FRAMES + 1)
        for n in range(frames, 0, -1):
            context.app.frame(seconds / frames, draw=n == 1)
        context.window.save_screenshot(to)
        for fault in live.faults:
            context.warn(fault)
