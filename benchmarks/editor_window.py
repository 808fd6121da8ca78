"""What a whole frame of the editor costs while the mouse drags a point of Spa.

Work is this thread's CPU time. Usage: editor_window.py [TRACK]. It exits with 1 if more than one
frame in 20 is too slow for 60 Hz.
"""

import os
import sys
import tempfile

from editor import FPS, FRAMES, SPA, circling, furnished, report, timed
from imgui_bundle import imgui

from hairpin.app.editor.screen import EditorScreen
from hairpin.app.stage import open_stage


def drag_in_window(document, zoom):
    """Whole frames, moved by the mouse: all but the graphics driver's filling of pixels."""
    with open_stage(offscreen=True) as stage:
        stage.app.push(editor := EditorScreen(stage, document))
        stage.app.frame(1 / FPS, draw=False)
        view, mouse = editor.desk.view, imgui.get_io()
        home = view.to_screen(document.draft.xy[len(document.draft.xy) // 3])
        view.zoom_at(home, zoom)

        def frame(number):
            mouse.add_mouse_pos_event(*home + 20 * circling(number))
            stage.app.frame(1 / FPS, draw=False)

        before = document.draft
        for down in False, False, True:
            mouse.add_mouse_button_event(0, down)
            frame(0)
        costs = [timed(frame, number) for number in range(FRAMES)]
        assert document.dragging
        assert len(document.draft.xy) == len(before.xy)
        assert document.draft is not before
    return report(f"the whole editor, zoomed in {zoom} times", costs)


def main(track):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HAIRPIN_DATA"] = folder
        return max(drag_in_window(furnished(track), zoom) for zoom in (1, 10)) < 1


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1] if len(sys.argv) > 1 else SPA) else 1)
