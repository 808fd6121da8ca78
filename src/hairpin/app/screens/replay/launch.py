"""The two ways to show a replay: in the window, and as a video, which needs no display."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hairpin.app.context import AppContext, open_context
from hairpin.app.launch import InitialView
from hairpin.app.platform.main_loop import Screen
from hairpin.app.screens.loading import WaitingScreen, warm_up_drawing
from hairpin.app.screens.replay.screen import ReplayScreen
from hairpin.app.screens.viewer import Viewer
from hairpin.app.session.feeds import ReplayFrames
from hairpin.record.replay.replay import Replay
from hairpin.util.files.text import PathLike

_RUN_UP = 2.0  # s unseen before a clip, for the camera, the smoke and the plots to get going


class Clip(NamedTuple):
    replay: Replay
    car: int
    start: float
    end: float


def watch(clip: Clip, size: tuple[int, int], view: InitialView) -> None:
    def warm_up() -> None:
        feed = ReplayFrames(clip.replay)
        feed.go_to(max(clip.start, 0.0))
        warm_up_drawing(feed)

    def begin(_: None) -> Screen:
        screen = ReplayScreen(context, clip.replay, clip.car, clip.start)
        screen.viewer.panels.shown = view.panel
        return screen

    with open_context(size) as context:
        view.apply(context)
        context.app.push(WaitingScreen(context, warm_up, begin, must_load=True))
        context.app.run()


def export_video(
    clip: Clip,
    size: tuple[int, int],
    view: InitialView,
    path: PathLike,
    fps: int,
    progress: Callable[[float], None],
) -> int:
    """Returns the number of pictures in the video."""
    from hairpin.app.screens.replay.video import check_video, write_video

    check_video(path, size)
    with open_context(size, offscreen=True) as context:
        view.apply(context)
        screen = _VideoScreen(context, clip)
        screen.viewer.panels.shown = view.panel
        context.app.push(screen)
        count = max(math.ceil(round((clip.end - clip.start) * fps, 6)), 1)

        def pictures() -> Iterator[NDArray[np.uint8]]:
            for n in range(-math.ceil(_RUN_UP * fps), count):
                screen.feed.go_to(clip.start + n / fps)
                context.app.frame(1 / fps, draw=n >= 0)
                if n >= 0:
                    yield context.window.screenshot()
                    progress((n + 1) / count)

        return write_video(path, pictures(), size, fps)


class _VideoScreen(Screen):
    """A replay with no timeline or keys."""

    def __init__(self, context: AppContext, clip: Clip) -> None:
        self.feed = ReplayFrames(clip.replay)
        self.viewer = Viewer(context, self.feed, (clip.car,))

    def update(self, seconds: float) -> None:
        self.viewer.hud.add_events(self.feed.events)
        self.viewer.update(seconds)

    def draw_scene(self) -> None:
        self.viewer.draw_scene()

    def draw_gui(self) -> None:
        self.viewer.draw_gui()

    def close(self) -> None:
        self.viewer.close()
