"""`hairpin edit level.glb`: a route is drawn over the level with the mouse, and saved."""

import math
from contextlib import closing

import numpy as np
import pytest
from editor_rig import Author
from levels.building import block, export, field, ring
from playground import wait_until

import hairpin as hp
from hairpin.app.context import AppContext
from hairpin.app.editor.level_screen import LevelScreen
from hairpin.app.editor.model.route_draft import RouteDraft
from hairpin.app.platform.main_loop import App
from hairpin.app.settings import Settings


@pytest.mark.slow
def test_a_route_is_drawn_over_the_level_and_saved(window, tmp_path):
    yard = field("tarmac", 60.0, colour=(0.6, 0.02, 0.02))
    path = export(tmp_path / "yard.glb", yard, block("Shed", (0, 0, 1), (6, 6, 2)))
    window.resize((960, 540))
    with closing(AppContext(App(window), Settings(quality="low"))) as context:
        author, screen = Author(window), LevelScreen(context, RouteDraft(path))
        author.app, author.state = context.app, screen
        context.app.push(screen)
        wait_until(author, lambda: screen.is_fitted, patience=120)
        assert "hairpin edit" in screen.problem
        red, green, _ = author.colour_at((30, 30))[:3]
        assert red > 3 * green

        author.draw_road([*ring(30, 8)[:, :2], (-50, 50)])
        author.right_click((-50, 50))
        author.stroke((30, 0), (35, 0), (45, 0))
        assert screen.draft.points[0] == pytest.approx((45, 0), abs=0.5)
        author.ctrl("z")
        assert screen.draft.points == pytest.approx(ring(30, 8)[:, :2], abs=0.5)
        wait_until(author, lambda: screen.is_fitted, patience=120)
        author.close_window()
        author.choose("Save")

    level = hp.load_track(tmp_path / "yard.toml")
    assert level == screen.level
    assert level.length == pytest.approx(math.tau * 30, rel=0.02)
    assert np.array_equal(RouteDraft(path).points, screen.draft.points)  # it finds that file again
