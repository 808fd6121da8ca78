"""The three ways in: at the menu, straight into a race, and with no display, for a picture."""

import math
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hairpin.api.race.race import Race
from hairpin.app.context import Stage, open_stage
from hairpin.app.screens.driving import DrivingScreen
from hairpin.app.screens.loading import LoadingScreen
from hairpin.app.screens.menu import MenuScreen
from hairpin.app.session.lineup import Lineup
from hairpin.game.live_reload import Workshop

_UNSEEN_FPS = 30
_SETTLING_FRAMES = 2  # ImGui measures a window in one frame, and places it in the next


class Look(NamedTuple):
    """What to show at first. None leaves it as it was last time."""

    camera: str | None = None
    overlays: tuple[str, ...] | None = None
    panel: str | None = None

    def apply(self, stage: Stage) -> None:
        stage.settings.camera = self.camera or stage.settings.camera
        if self.overlays is not None:
            stage.settings.overlays = self.overlays


class _FirstRace(DrivingScreen):
    """The race that the playground was opened with."""

    closes_at = math.inf  # s of the world's time

    def update(self, seconds: float) -> None:
        super().update(seconds)
        if self.race.world.time >= self.closes_at:
            self.stage.app.quit()


def open_menu(size: tuple[int, int], look: Look) -> None:
    with open_stage(size) as stage:
        look.apply(stage)
        stage.app.push(MenuScreen(stage))
        stage.app.run()


def open_race(
    size: tuple[int, int], look: Look, lineup: Lineup, workshop: Workshop, seconds: float | None
) -> None:
    """The menu waits underneath."""

    def begin(race: Race) -> DrivingScreen:
        screen = _FirstRace(stage, lineup, race, workshop, look.panel)
        screen.closes_at = math.inf if seconds is None else seconds
        return screen

    with open_stage(size) as stage:
        look.apply(stage)
        stage.app.push(MenuScreen(stage))
        stage.app.push(LoadingScreen(stage, lineup, begin, must_load=True))
        stage.app.run()


def photograph(
    size: tuple[int, int], look: Look, lineup: Lineup, workshop: Workshop, seconds: float, to: Path
) -> None:
    lineup = replace(lineup, self_driving=True)
    with open_stage(size, offscreen=True) as stage:
        look.apply(stage)
        stage.app.push(DrivingScreen(stage, lineup, lineup.make_race(), workshop, look.panel))
        frames = max(math.ceil(seconds * _UNSEEN_FPS), _SETTLING_FRAMES + 1)
        for n in range(frames, 0, -1):
            stage.app.frame(seconds / frames, draw=n == 1)
        stage.window.save_screenshot(to)
        for fault in workshop.faults:
            stage.complain(fault)
