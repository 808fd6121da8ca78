"""What a frame costs while a point of Spa is dragged in the editor.

Work is this thread's CPU time, less what is spent in the calls that make the OpenGL driver draw.
Usage: editor.py [TRACK]. It exits with 1 if a target is missed.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from playground import DriverClock

from hairpin.app.editor.model import feature_edits, point_edits
from hairpin.app.editor.model.document import Document
from hairpin.app.editor.screen import EditorScreen
from hairpin.app.sdl import sdl2
from hairpin.app.stage import open_stage

SPA = Path(__file__).resolve().parents[2] / "shared/data/tracks/tum/Spa.csv"
FPS, FRAMES = 60, 240
WINDOW_FRAMES = 40  # fewer, since a software renderer is slow
MODEL_SHARE = 0.36  # of a frame: the rest is for drawing


def circling(frame):
    """A movement that never rests, in units of its radius."""
    return np.array([np.cos(frame / 20) - 1, np.sin(frame / 20)])


def timed(work, *args):
    start = time.thread_time()
    work(*args)
    return time.thread_time() - start


def report(name, costs):
    """Print the costs, and return the share of a frame that 19 frames in 20 stay under."""
    middle, most = np.percentile(costs, [50, 95])
    times = f"median {middle * 1e3:.1f} ms, 95th percentile {most * 1e3:.1f} ms"
    print(f"{name}: {times}, {most * FPS:.0%} of a 60 Hz frame")
    return most * FPS


def furnished(track):
    """With a pit lane and a start line, which the drag must keep in their places."""
    document = Document.open(track)
    total = document.draft.road.total
    document.do("Pit lane", feature_edits.set_pit_lane, total - 300, 200)
    document.do("Start", feature_edits.set_start, total - 50)
    return document


def drag_in_model(document):
    index = len(document.draft.xy) // 3
    home, reach = document.draft.xy[index], point_edits.soft_reach(document.draft, index)

    def frame(number):
        document.do("Move", point_edits.move_point, index, home + 8 * circling(number), reach)
        document.tick()
        return document.draft.road.left_edge, document.draft.road.right_edge, document.figures

    print(f"{len(document.draft.xy):,} points, {document.figures.length:.0f} m")
    document.begin()
    costs = [timed(frame, number) for number in range(FRAMES)]
    document.end()
    share = report("the model alone", costs)
    print(f"the exact check on letting go: {timed(lambda: document.figures) * 1e3:.0f} ms, once")
    return share


def mouse(stage, kind, pixel):
    """Send one event, and run one frame."""
    event = sdl2.SDL_Event(type=kind)
    event.motion.x, event.motion.y = np.round(pixel).astype(int).tolist()
    if kind != sdl2.SDL_MOUSEMOTION:
        event.button.button, event.button.state = (
            sdl2.SDL_BUTTON_LEFT,
            kind == sdl2.SDL_MOUSEBUTTONDOWN,
        )
    sdl2.SDL_PushEvent(event)
    stage.app.frame(1 / FPS)


def drag_on_screen(document):
    """With the whole track in view, which is the most that there is to draw."""
    driver, costs = DriverClock(), []
    with open_stage(offscreen=True) as stage:
        screen, before = EditorScreen(stage, document), document.draft
        stage.app.push(screen)
        for _ in range(5):
            stage.app.frame(1 / FPS)
        home = screen.desk.view.to_screen(before.xy[len(before.xy) // 3])
        for kind in (sdl2.SDL_MOUSEMOTION,) * 3 + (sdl2.SDL_MOUSEBUTTONDOWN,):
            mouse(stage, kind, home)
        changes = 0
        for number in range(WINDOW_FRAMES):
            driver.seconds, shown = 0.0, document.draft
            cost = timed(mouse, stage, sdl2.SDL_MOUSEMOTION, home + 6 * circling(8 * number))
            costs.append(cost - driver.seconds)
            changes += document.draft.points is not shown.points
        mouse(stage, sdl2.SDL_MOUSEBUTTONUP, home)
        screen.leave()
    if changes < 0.9 * WINDOW_FRAMES:
        sys.exit(f"the drag missed its point: the road changed in {changes} frames")
    return report("in the window", costs)


def main(track):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HAIRPIN_DATA"] = folder
        model, window = drag_in_model(furnished(track)), drag_on_screen(furnished(track))
    return model < MODEL_SHARE and window < 1


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1] if len(sys.argv) > 1 else SPA) else 1)
