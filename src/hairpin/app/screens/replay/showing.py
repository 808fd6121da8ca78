"""The two ways to show a replay: in the window, and as a video, which needs no display."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hairpin.app.context import Stage, open_stage
from hairpin.app.opening import Look
from hairpin.app.platform.main_loop import Screen
from hairpin.app.screens.loading import WaitingScreen, rehearse_showing
from hairpin.app.screens.replay.screen import ReplayScreen
from hairpin.app.screens.viewer import Viewer
from hairpin.app.session.replay_feed import ReplayFrames
from hairpin.record.replay.replay import Replay
from hairpin.util.files.text import PathLike

_RUN_UP = 2.0  # s unseen before a clip, for the camera, the smoke and the plots to get going


class Clip(NamedTuple):
    replay: Replay
    car: int
    start: float
    end: float


def watch(clip: Clip, size: tuple[int, int], look: Look) -> None:
    def rehearse() -> None:
        feed = ReplayFrames(clip.replay)
        feed.go_to(max(clip.start, 0.0))
        rehearse_showing(feed)

    def begin(_: None) -> Screen:
        screen = ReplayScreen(stage, clip.replay, clip.car, clip.start)
        screen.viewer.panels.shown = look.panel
        return screen

    with open_stage(size) as stage:
        look.apply(stage)
        stage.app.push(WaitingScreen(stage, rehearse, begin, must_load=True))
        stage.app.run()


def film(
    clip: Clip,
    size: tuple[int, int],
    look: Look,
    path: PathLike,
    fps: int,
    progress: Callable[[float], None],
) -> int:
    """Returns the number of pictures in the video."""
    from hairpin.app.screens.replay.video import check_video, write_video

    check_video(path, size)
    with open_stage(size, offscreen=True) as stage:
        look.apply(stage)
        screen = _Filmed(stage, clip)
        screen.viewer.panels.shown = look.panel
        stage.app.push(screen)
        count = max(math.ceil(round((clip.end - clip.start) * fps, 6)), 1)

        def pictures() -> Iterator[NDArray[np.uint8]]:
            for n in range(-math.ceil(_RUN_UP * fps), count):
                screen.feed.go_to(clip.start + n / fps)
                stage.app.frame(1 / fps, draw=n >= 0)
                if n >= 0:
                    yield stage.window.screenshot()
                    progress((n + 1) / count)

        return write_video(path, pictures(), size, fps)


class _Filmed(Screen):
    """A replay with no timeline or keys."""

    def __init__(self, stage: Stage, clip: Clip) -> None:
        self.feed = ReplayFrames(clip.replay)
        self.viewer = Viewer(stage, self.feed, (clip.car,))

    def update(self, seconds: float) -> None:
        self.viewer.hud.hear(self.feed.events)
        self.viewer.update(seconds)

    def draw_scene(self) -> None:
        self.viewer.draw_scene()

    def draw_gui(self) -> None:
        self.viewer.draw_gui()

    def close(self) -> None:
        self.viewer.close()
