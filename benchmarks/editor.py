"""What a frame costs while a point of Spa is dragged in the editor.

Work is this thread's CPU time. Usage: editor.py [TRACK]. It exits with 1 if more than one frame in
20 is too slow for 60 Hz.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from imgui_bundle import imgui

from hairpin.app.context import open_context
from hairpin.app.editor.model import feature_edits, point_edits
from hairpin.app.editor.model.document import Document
from hairpin.app.editor.screen import EditorScreen

SPA = Path(__file__).resolve().parents[2] / "shared/data/tracks/tum/Spa.csv"
FPS, FRAMES = 60, 240
LETTING_GO = 15  # frames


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
        return document.draft.road.left_edge, document.draft.road.right_edge, document.analysis

    print(f"{len(document.draft.xy):,} points, {document.analysis.length:.0f} m")
    document.begin()
    costs = [timed(frame, number) for number in range(FRAMES)]
    report("the model alone", costs)


def drag_in_window(document, zoom):
    """Whole frames, moved by the mouse: all but the graphics driver's filling of pixels."""
    with open_context(offscreen=True) as context:
        context.app.push(editor := EditorScreen(context, document))
        context.app.frame(1 / FPS, draw=False)
        view, mouse, before = editor.state.view, imgui.get_io(), document.draft
        home = view.to_screen(before.xy[len(before.xy) // 3])
        view.zoom_at(home, zoom)

        def frame(number):
            mouse.add_mouse_pos_event(*home + 20 * circling(number))
            context.app.frame(1 / FPS, draw=False)

        for down in False, False, True:
            mouse.add_mouse_button_event(0, down)
            frame(0)
        costs = [timed(frame, number) for number in range(FRAMES)]
        if document.draft is before or len(document.draft.xy) != len(before.xy):
            sys.exit("the drag missed its point")
        mouse.add_mouse_button_event(0, False)
        after = [timed(frame, FRAMES - 1) for _ in range(FPS)]
        editor.leave()
    share = report(f"the whole editor, at {zoom} times the zoom that shows it all", costs)
    print(
        f"  on letting go, the worst of {LETTING_GO} frames: {max(after[:LETTING_GO]) * 1e3:.0f} ms"
    )
    print(f"  the exact check, once the map is still: {max(after[LETTING_GO:]) * 1e3:.0f} ms")
    return share


def main(track):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HAIRPIN_DATA"] = folder
        drag_in_model(furnished(track))
        return max(drag_in_window(furnished(track), zoom) for zoom in (1, 10)) < 1


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1] if len(sys.argv) > 1 else SPA) else 1)
