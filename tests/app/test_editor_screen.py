"""The track editor in the real window, worked by the mouse and the keyboard."""

import gc
import os
import threading
from contextlib import closing

import numpy as np
import pytest
from editor_rig import LOOP, Author
from PIL import Image
from playground import Playground, choose, wait_until

import hairpin as hp
from hairpin.app.context import AppContext
from hairpin.app.editor.model.document import Document
from hairpin.app.editor.model.point_edits import add_point
from hairpin.app.editor.screen import TryOutScreen
from hairpin.app.platform.main_loop import App
from hairpin.app.platform.sdl import sdl2
from hairpin.app.settings import Settings
from hairpin.cli.main import main

PIXEL = 1.0  # m: a little more than a pixel of the first view, which is as well as a mouse can aim


@pytest.fixture
def context(window, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    window.resize((1280, 720))
    with closing(AppContext(App(window), Settings(quality="low"))) as context:
        yield context


@pytest.fixture
def blank(context):
    return Author(context.window).start(context)


@pytest.fixture
def author(context):
    """With the loop unsaved, and the view as it is on an empty map."""
    author = Author(context.window).start(context)
    for xy in LOOP:
        author.state.document.do("add a point", add_point, xy)
    author.frames(2)
    return author


def near(found, expected, within=PIXEL):
    return np.asarray(found) == pytest.approx(np.asarray(expected, float), abs=within)


def tried_car(author):
    wait_until(author, lambda: isinstance(author.screen, TryOutScreen))
    wait_until(author, lambda: author.screen.display.scene, patience=300)
    return author.screen.display.scene.source.cars[0]


def test_a_track_is_drawn_painted_saved_reopened_and_driven(blank, tmp_path):
    author = blank
    author.draw_road()
    assert near(author.draft.xy, LOOP)
    spot = LOOP[1]
    dry = author.colour_at((20, -90))
    author.choose("Paint", "Wet")
    author.stroke((-30, -90), spot, (40, -90))
    red, _, blue = author.colour_at((20, -90))
    assert blue > red + 60 > dry[2]
    author.ctrl("z")
    assert not author.settings.patches
    author.choose("Redo")
    author.ctrl("s")
    author.enter("puddle")
    author.choose("New")
    assert len(author.draft.xy) == 0
    author.ctrl("o")
    author.enter("puddle.toml")
    assert near(author.draft.xy, LOOP)
    assert [patch.surface for patch in hp.load_track("puddle.toml").spec.patches] == ["wet"]

    author.point_at(spot)
    author.tap("Return")
    car = tried_car(author)
    author.run(0.3)
    assert near(car.position[:2], spot, 2 * PIXEL)
    assert {wheel.surface for wheel in car.wheels} == {"wet"}
    author.press("Up")
    author.run(1.5)
    author.release("Up")
    assert car.position[0] > spot[0] + 2
    author.tap("Return")
    assert author.screen is author.editor

    author.stroke((0, 0))
    author.choose("Drive")
    assert near(tried_car(author).position[:2], LOOP[0], 10)
    author.close_window()
    assert (author.screen, author.dialog) == (author.editor, "Save your changes?")
    author.choose("Save changes")
    assert not author.app.screens
    assert len(hp.load_track(tmp_path / "puddle.toml").spec.points) == len(LOOP) + 1


def test_points_are_dragged_inserted_and_removed(author):
    author.stroke(LOOP[3], (220, 10), (240, 20))
    assert near(author.draft.xy[3], (240, 20))
    author.ctrl("z")
    assert near(author.draft.xy, LOOP)
    author.stroke(LOOP[2])
    assert author.state.document.history.redo_label, "a click that moves nothing is not an edit"
    between = author.draft.road.at(60)
    author.stroke(between)
    assert near(author.draft.xy, [LOOP[0], between, *LOOP[1:]])
    author.right_click(between)
    author.point_at(LOOP[7])
    author.tap("Delete")
    assert near(author.draft.xy, LOOP[:7])


def test_escape_calls_off_a_drag(author):
    author.point_at(LOOP[0])
    author.button(True)
    author.point_at((0, 0))
    author.tap("Escape")
    author.point_at((10, 10))
    author.button(False)
    assert near(author.draft.xy, LOOP)


def test_the_map_zooms_to_the_cursor_pans_and_snaps(author):
    view = author.state.view
    author.move(400, 300)
    held, zoom = view.to_map((400, 300)), view.zoom
    author.scroll(3)
    assert view.zoom > 1.5 * zoom
    assert near(view.to_screen(held), (400, 300), 1e-6)
    author.tap("F")
    x, y = view.to_screen(LOOP[0])
    author.drag((x, y), (x + 50, y - 30), sdl2.SDL_BUTTON_RIGHT)
    assert near(view.to_screen(author.draft.xy[0]), (x + 50, y - 30), 2)
    assert len(author.draft.xy) == len(LOOP), "a right-drag from a point doesn't remove it"
    author.choose("Snap")
    author.stroke(LOOP[1], (17, -117))
    assert author.draft.xy[1].tolist() == [20, -120]


def test_an_edge_is_dragged(author):
    author.choose("Width")
    author.stroke((0, -84), (0, -75))
    assert near((author.draft.left[1], author.draft.right[1]), (15, 6))
    author.choose("Whole road")
    assert near(author.draft.left + author.draft.right, [21] * 8, 0.5)  # the slider's middle


@pytest.mark.parametrize(("graph", "field"), [("Height", "z"), ("Banking", "banking")])
def test_the_graph_raises_and_banks_a_point(author, graph, field):
    author.choose("Hills")
    box, road = author.state.widgets.places[f"{graph} strip"], author.draft.road
    x, y = box.left + box.size[0] * road.point_distances[3] / road.total, box.middle[1]
    author.drag((x, y), (x, y - box.size[1] / 4))  # a flat road's axis runs from -10 to 10
    assert near(getattr(author.draft, field), [0, 0, 0, 5, 0, 0, 0, 0], 0.4)
    author.ctrl("z")
    assert not getattr(author.draft, field).any()


def test_the_start_and_gates_are_placed(author):
    road = author.draft.road
    author.tap("5")
    author.stroke(LOOP[5])
    author.choose("Race the other way")
    assert near(road.at(author.settings.start), LOOP[5])
    assert author.settings.reverse
    author.choose("Gates", "Sector lines")
    author.stroke(road.at(100))
    author.stroke(road.at(100), road.at(140))
    assert len(author.settings.sectors) == 3
    assert near(min(author.settings.sectors), 140)
    author.choose("Lap gates")
    gates = list(author.state.document.analysis.gates)
    author.right_click(road.at(gates.pop(2)))
    assert near(sorted(author.settings.gates), sorted(gates), 0.01)
    author.choose("Space them evenly")
    assert not author.settings.gates


def test_a_pit_lane_is_laid_on_the_side_that_is_dragged_along(author):
    road = author.draft.road
    author.choose("Pit lane")
    author.stroke(road.at(270, -15), road.at(30, -15))
    author.stroke(road.at(270), road.at(250))
    lane = author.settings.pit_lane
    assert near((lane.start, lane.end), (30, 250), 2 * PIXEL)
    assert lane.side == "right"
    author.choose("Swap sides")
    assert author.settings.pit_lane.side == "left"
    author.choose("Remove it")
    assert author.settings.pit_lane is None


def test_barriers_cones_and_paint_are_placed_moved_and_removed(author):
    author.choose("Barriers")
    author.stroke((-50, 0), (0, 0), (50, 0))
    author.stroke((50, 0), (50, 30))
    assert near(author.settings.barriers[0].points, [(-50, 0), (50, 30)], 2 * PIXEL)
    author.right_click((-50, 0))
    author.choose("Cones")
    author.stroke((0, 90))
    author.stroke((30, 90))
    author.stroke((0, 90), (0, 70))
    author.right_click((30, 90))
    assert near([(prop.x, prop.y) for prop in author.settings.props], [(0, 70)], 2 * PIXEL)
    author.choose("Paint", "Ice")
    author.stroke(LOOP[3])
    assert author.settings.patches[0].surface == "ice"
    author.choose("Rub out")
    author.stroke((196, -10), (196, 10), (204, 10), (204, -10))
    assert not author.settings.barriers + author.settings.patches


def test_typing_a_name_sets_off_no_keys_and_is_one_step(author):
    author.choose("Name")
    author.tap("S", "4", "Backspace")
    author.enter("100%s ##")
    assert author.settings.name == "my trac100%s ##"
    assert (author.screen, author.editor.tool.name) == (author.editor, "Road")
    assert not author.state.snap
    author.ctrl("z")
    assert author.settings.name == "my track"


def test_a_dropped_picture_is_shown_moved_and_sized(blank, tmp_path):
    picture = Image.new("RGB", (200, 100), "blue")
    picture.paste("red", (0, 0, 100, 50))
    picture.save(tmp_path / "map.png")
    blank.drop(tmp_path / "map.png")
    assert [blank.colour_at(xy).argmax() for xy in ((-105, 55), (-105, -55))] == [0, 2]
    blank.stroke((0, 0), (20, 10))
    corners = blank.state.image.corners(blank.draft.picture)
    assert near(corners.mean(axis=0), (20, 10))
    blank.stroke(corners[0], (20, 10))
    assert near(blank.state.image.corners(blank.draft.picture)[::2], [(20, 10), corners[2]], 2)


@pytest.mark.parametrize("name", ["broken.png", "broken.csv"])
def test_a_bad_file_is_explained_and_loses_nothing(author, tmp_path, name):
    (tmp_path / name).write_text("not what it claims")
    author.drop(tmp_path / name)
    assert name in author.editor.files.dialog.text
    author.tap("Escape")
    assert author.dialog is None
    assert near(author.draft.xy, LOOP)


def test_a_problem_is_marked_where_it_is(author):
    author.stroke(LOOP[7], (-175, 0), (150, 0))
    problem = author.state.document.analysis.problems[0]
    author.choose("Problem 1")
    assert near(author.state.view.centre, problem.xy)
    red, _, blue = author.colour_at(np.add(problem.xy, (author.state.metres(18.7), 0)))
    assert red > blue + 60


def test_an_unfinished_track_says_why_it_cannot_be_driven(blank, context):
    blank.draw_road(LOOP[:2])
    blank.tap("Return")
    assert blank.screen is blank.editor
    assert "3 points" in context.notices.texts[-1]


def test_closing_asks_and_another_file_is_not_replaced_unasked(author, tmp_path):
    (tmp_path / "notes.toml").write_text("# mine")
    (tmp_path / "taken.toml").write_text(taken := "format = 1\npoints = []\n")
    author.close_window()
    author.stroke((0, 120))
    author.choose("Cancel")
    assert near(author.draft.xy, LOOP)
    author.choose("Close", "Save changes")
    author.enter("notes")
    assert "not a track's file" in author.editor.files.dialog.problem
    assert (tmp_path / "notes.toml").read_text() == "# mine"
    author.choose("Cancel", "Close", "Save changes")
    author.enter("taken")
    assert author.dialog == "Replace the file?"
    assert (tmp_path / "taken.toml").read_text() == taken
    author.choose("Replace it")
    assert not author.app.screens
    assert len(hp.load_track("taken.toml").spec.points) == len(LOOP)


def test_work_comes_back_after_a_crash_but_not_after_it_is_thrown_away(context):
    first = Author(context.window).start(context)
    first.draw_road(LOOP[:3])
    context.app.quit()
    del first
    gc.collect()
    second = Author(context.window).start(context)
    second.choose("Get it back")
    assert near(second.draft.xy, LOOP[:3])
    second.choose("Close", "Don't save")
    assert Author(context.window).start(context).dialog is None


def test_the_menu_leads_to_the_editor_and_offers_what_was_saved(context, tmp_path):
    context.settings.track = "oval"
    menu, author = Playground(context), Author(context.window)
    author.app = context.app
    choose(author, "Make a track")
    assert len(author.screen.state.draft.xy) == 0
    author.start(context, Document.open("oval"))
    author.ctrl("s")
    author.enter("Icy heart")
    author.ctrl("o")
    author.choose("Icy heart")
    assert (author.dialog, author.settings.name) == (None, "Icy heart")
    author.choose("Close")
    context.app.pop()
    author.frames(3)
    assert {row.label: row.value for row in menu.display.dialog.rows}["Track"] == "Icy heart"
    assert menu.race.track.name == "Icy heart"
    choose(author, "Track", share=0.95)
    assert context.settings.track == "circuit"
    author.tap("Left")
    assert context.settings.track == str(tmp_path / "Icy heart.toml")


def test_the_menu_is_dim_for_as_long_as_its_preview_is_not_of_the_choice(context, tmp_path):
    (file := tmp_path / "mine.toml").write_text("format = 1\n")
    context.settings.track, context.settings.car = "rallycross", str(file)
    menu, author = Playground(context, threaded=True), Author(context.window)
    author.app = context.app
    wait_until(author, lambda: menu.scene.view, patience=300)
    scene = np.s_[100:250, 900:, :3]
    bright = author.look()[scene].mean()

    def goes_dim_until_it_shows(name):
        held = threading.Event()
        context.loader.start(held.wait)  # as a slow track would
        try:
            author.run(0.6)
            assert author.look()[scene].mean() < bright / 2
        finally:
            held.set()
        wait_until(author, lambda: not menu.display.loading)
        assert menu.race.cars[0].spec.name == name
        assert author.look()[scene].mean() > bright / 2

    for version, name in enumerate(["Mine", "Edited"]):
        file.write_text(f'format = 1\nname = "{name}"\n')
        os.utime(file, (version, version))
        goes_dim_until_it_shows(name)


def test_the_command_refuses_a_missing_track_before_it_opens_a_window(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["edit", "nowhere.toml"])
    assert "nowhere.toml" in capsys.readouterr().err


def test_an_open_road_has_a_finish_and_every_tool_can_draw_it(author):
    author.choose("Join the ends into a lap", "Start")
    author.stroke(LOOP[7], LOOP[6], LOOP[5])
    assert near(author.draft.road.at(author.settings.finish), LOOP[5], 2 * PIXEL)
    for key, tool in zip("1234567890", author.editor.tools, strict=True):
        author.tap(key)
        assert author.editor.tool is tool


def test_the_racing_line_is_stale_during_an_edit_and_then_found_again(author):
    state, finder = author.state, author.state.line_solver

    def fresh():
        return finder.knows(state.draft, state.document.car)

    author.choose("Line")
    wait_until(author, fresh)
    before = finder.line
    assert before.lap_time == pytest.approx(state.document.analysis.lap_time, rel=0.1)
    state.document.do("add a point", add_point, (-150, -150))
    assert not fresh()
    assert finder.line is before
    wait_until(author, fresh)
    assert finder.line.length > before.length + 10
