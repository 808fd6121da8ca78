"""A player at the real window, offscreen."""

import math
import webbrowser
from contextlib import closing

import numpy as np
import pytest
from imgui_bundle import imgui
from playground import Pad, Playground, Rig, choose, wait_until

import hairpin as hp
from hairpin.app.context import AppContext
from hairpin.app.platform.input.inputs import Inputs
from hairpin.app.platform.main_loop import Screen
from hairpin.app.render.cars.liveries import car_colours
from hairpin.app.settings import Settings
from hairpin.app.widgets.hud.painter import HudPainter
from hairpin.game.playground.race_setup import RaceSetup
from hairpin.overlay.cameras import CAMERAS
from hairpin.overlay.overlays import OVERLAYS
from hairpin.util.files.user_folders import data_folder

ANGLES = np.linspace(0, math.tau, 24, endpoint=False)
RING = hp.Track.from_points(25 * np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]), width=12)


@pytest.fixture(scope="module")
def shared_context(window):
    """It keeps the scenery from one test to the next."""
    with closing(AppContext(Rig(window).app, Settings())) as context:
        yield context


@pytest.fixture
def context(shared_context, rig):
    rig.fps, shared_context.app = 20, rig.app
    shared_context.inputs.close()
    shared_context.settings = Settings.load()
    shared_context.inputs = Inputs(shared_context.settings)
    shared_context.settings.quality = "low"
    return shared_context


def drive(context, track="oval", script=None, **choices):
    setup = RaceSetup(track, hp.load_car("roadster"), **choices)
    screen = Playground(context, setup, script)
    return screen, screen.race.cars[setup.rivals]


def hold(rig, key, seconds):
    rig.press(key)
    rig.run(seconds)
    rig.release(key)


def test_a_player_drives_brakes_to_a_stop_and_reverses(rig, context):
    _, car = drive(context)
    hold(rig, "Up", 3)
    assert car.local_velocity[0] > 10
    rig.press("Down")
    wait_until(rig, lambda: car.speed < 0.3)
    assert car.gear > 0
    rig.run(2)
    assert car.gear == -1
    assert car.local_velocity[0] < -2


def test_the_brake_held_on_the_grid_does_not_select_reverse(rig, context):
    screen, car = drive(context, laps=1)
    hold(rig, "Down", 2)
    assert screen.race.time < 0
    assert car.gear > 0


@pytest.mark.parametrize("fps", [17, 144])
def test_physics_keeps_its_rate_and_the_drawn_car_moves_evenly(rig, context, fps):
    screen, car = drive(context)
    car.reset(speed=20)
    rig.fps, places = fps, []
    for _ in range(fps):
        rig.frames()
        places.append(screen.viewer.frame.position[0])
    assert screen.race.world.time == pytest.approx(1.0, abs=1 / 120)
    # Coasting loses under 5% in a second. Without interpolation, some frames would not move at all.
    speeds = np.linalg.norm(np.diff(places[2:], axis=0), axis=1) * fps
    assert speeds == pytest.approx(19.5, rel=0.05)


def test_keys_choose_overlays_cameras_and_cars(rig, context):
    viewer = drive(context, rivals=1)[0].viewer
    rig.tap("P")
    plain = rig.look()
    rig.tap("5")
    assert viewer.overlays.shown == ("springs",)
    assert (rig.look() != plain).any(axis=2).sum() > 200
    rig.tap("0")
    assert viewer.overlays.shown == ()
    rig.tap("0")
    assert set(viewer.overlays.shown) == set(OVERLAYS)
    seen = []
    for _ in CAMERAS:
        seen.append(viewer.viewports[0].camera.name)
        rig.tap("C")
    assert tuple(seen) == CAMERAS
    rig.tap("V")
    assert viewer.viewports[0].car == 0


def test_dragging_the_mouse_orbits_the_car(rig, context):
    screen, car = drive(context)
    rig.drag((300, 180), (310, 180))
    before = screen.viewer.views[0].position - car.position
    rig.drag((300, 180), (390, 180))
    after = screen.viewer.views[0].position - car.position
    assert np.linalg.norm(after) == pytest.approx(np.linalg.norm(before), rel=0.01)
    assert np.linalg.norm(after - before) > 3


def test_freeze_step_slow_motion_and_rewind(rig, context):
    screen, car = drive(context)
    world = screen.race.world
    hold(rig, "Up", 2)
    rig.tap("P")
    time, speed = world.time, car.speed
    rig.tap("N")
    assert world.time == pytest.approx(time + world.dt)
    rig.tap("T", "P")
    time = world.time
    rig.run(1)
    assert world.time == pytest.approx(time + 0.5, abs=world.dt)
    hold(rig, "B", 1.5)  # at twice the half speed
    assert world.time == pytest.approx(time - 1.0, abs=0.1)
    assert car.speed < 0.7 * speed
    speed = car.speed
    hold(rig, "Up", 2)
    assert car.speed > speed + 2


def test_reset_returns_the_car_to_the_road_and_restart_to_the_grid(rig, context):
    screen, car = drive(context)
    track, start = screen.race.track, car.position
    hold(rig, "Up", 1)
    car.reset(track.point(0.0, -track.widths(0.0)[1] - 1.5))
    assert not track.locate(car.position).on_road
    rig.tap("R")
    assert track.locate(car.position).on_road
    rig.tap("F5")
    assert screen.race.time < 0.2
    assert screen.race.cars[0].position == pytest.approx(start, abs=0.01)


def advice_on_screen(rig):
    texts, write = set(), HudPainter.text
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            HudPainter,
            "text",
            lambda *given, **named: (texts.add(given[3]), write(*given, **named))[1],
        )
        rig.frames(2)
    return {text for text in texts if text.startswith("Press")}


@pytest.mark.parametrize(
    ("players", "roll", "key", "advice"),
    [
        (1, math.pi, "R", "Press R to reset"),
        (2, math.pi / 2, "U", "Press U to reset"),
    ],
    ids=["roof", "side, with another key"],
)
def test_an_overturned_player_is_told_the_key_that_rescues_them(
    rig, context, players, roll, key, advice
):
    if key == "U":
        context.settings.keys = context.settings.keys.rebound("reset_2", "u")
    screen, _ = drive(context, players=players)
    wait_until(rig, lambda: screen.race.time > 1)
    assert not advice_on_screen(rig)
    car = screen.race.cars[-1]
    car.place(np.add(car.position, (0, 0, 0.5)), (math.sin(roll / 2), 0, 0, math.cos(roll / 2)))
    rig.run(0.5)
    assert advice_on_screen(rig) == {advice}
    rig.tap(key)
    assert not advice_on_screen(rig)
    assert abs(car.roll) < 0.3


def test_two_players_have_their_own_keys_and_halves(rig, context):
    screen, first = drive(context, players=2)
    hold(rig, "W", 1.5)
    assert first.speed < 0.1 < 3 < screen.race.cars[1].speed
    left, right = (viewport.area for viewport in screen.viewer.viewports)
    assert left[0] + left[2] <= right[0] < right[0] + right[2] <= rig.window.size[0]
    picture = rig.look()
    assert all(picture[:, x : x + width].std() > 20 for x, _, width, _ in (left, right))


def test_a_slider_changes_the_car_and_that_lasts_through_a_restart(rig, context, monkeypatch):
    screen, car = drive(context)
    mass, places, slider = car.spec.body.mass, {}, imgui.slider_float

    def noting_its_place(label, value, *rest):
        result = slider(label, value, *rest)
        places[value] = np.add(tuple(imgui.get_item_rect_min()), (8, 4))
        return result

    monkeypatch.setattr(imgui, "slider_float", noting_its_place)
    rig.tap(*["Tab"] * 5)
    rig.drag(places[mass] + (40, 0), places[mass])
    lighter = car.spec.body.mass
    assert lighter < 0.9 * mass
    rig.tap("F5")
    assert screen.race.cars[0].spec.body.mass == lighter


def test_a_saved_script_reloads_and_a_fault_does_not_stop_the_game(rig, context, tmp_path):
    script = tmp_path / "lesson.py"
    script.write_text("def on_setup(game):\n    game.show('one')\n")
    screen, car = drive(context, script=script)
    script.write_text("def on_input(senses):\n    return {'throttle': 1.0}\n")
    wait_until(rig, lambda: car.speed > 2)
    script.write_text("def on_step(game):\n    pass\n    1 / 0\n")
    wait_until(rig, lambda: screen.live.faults)
    assert screen.live.faults[0].line == 3
    time = screen.race.time
    rig.run(0.5)
    assert screen.race.time > time + 0.4


def test_saving_an_experiment_starts_it_again_though_it_has_paused(rig, context, tmp_path):
    script = tmp_path / "lesson.py"
    source = (
        "import hairpin as hp\n"
        "RESTART, CAR = True, hp.load_car('roadster').change({'body.mass': %d})\n"
        "def on_setup(game):\n    game.show(f'{game.car.spec.body.mass:g} kg at {game.time:g} s')\n"
        "def on_step(game):\n    if game.time > 0.2:\n        game.stop()\n"
    )
    script.write_text(source % 1150)
    screen, _ = drive(context, script=script)
    wait_until(rig, lambda: screen.display.scene.status == "Frozen")
    script.write_text(source % 900)
    wait_until(rig, lambda: not screen.display.scene.status)
    assert screen.live.message.replace("-0", "0") == "900 kg at 0 s"


def test_a_scripts_rivals_outlast_a_reload_and_more_start_a_new_race(rig, context, tmp_path):
    script = tmp_path / "lesson.py"
    source = (
        "def on_setup(game):\n    for _ in range(%d):\n"
        "        game.race.add_car(game.car.spec, driver=lambda senses: None)\n"
        "    game.show('%s')\n"
    )
    script.write_text(source % (1, "first"))
    screen, _ = drive(context, script=script)
    race = screen.race
    for rivals, text in (1, "again"), (2, "one more"), (0, "alone"):
        rig.run(0.3)
        script.write_text(source % (rivals, text))
        wait_until(rig, lambda: screen.live.message == text)  # noqa: B023
        assert (len(screen.race.world.cars), screen.live.faults) == (1 + rivals, [])
        assert (screen.race is race) == (rivals == 1)


def test_a_script_that_is_mended_or_edited_gets_all_its_choices(rig, context, tmp_path):
    script = tmp_path / "lesson.py"
    source = (
        "import hairpin as hp\nSIDE = %s\n"
        "TRACK = hp.Track.from_points([(0, 0), (SIDE, 0), (SIDE, 40), (0, 40)], name=str(SIDE))\n"
        "CAR, RIVALS, LAPS, OVERLAYS, PANEL = 'truck', 1, 2, ['grip'], 'drag'\n"
    )
    script.write_text(source % "40 m")
    screen, _ = drive(context, script=script)
    for side in "40", "60":
        script.write_text(source % side)
        wait_until(rig, lambda: screen.race.track.name == side)  # noqa: B023
        rig.frames(2)
    viewer = screen.viewer
    assert [car.spec.name for car in screen.race.cars] == ["truck", "truck"]
    assert screen.live.script.game.car is screen.race.cars[viewer.viewports[0].car]
    assert (screen.race.laps, viewer.panels.shown) == (2, "Drag")
    assert list(viewer.overlays.shown) == ["grip"]


def test_the_game_goes_on_when_a_script_removes_every_car(rig, context):
    screen, car = drive(context)
    rig.run(0.2)
    screen.race.world.remove_car(car)
    rig.tap("0", "Tab", "R", "V", "Up")
    rig.look()
    rig.tap("F5")
    assert screen.viewer.frame.present.all()


def test_a_stored_best_lap_is_chased_as_a_ghost(rig, context):
    spec = hp.load_car("roadster")

    def circle(senses):
        return {"throttle": 0.3 * (senses.car.speed < 9), "steer_angle": 0.1 - 0.02 * senses.offset}

    earlier = hp.Race(hp.World(RING), laps=1, countdown=0)
    earlier.add_car(spec, name="You", driver=circle)
    hp.BestLaps().watch(earlier)
    earlier.run(4)
    was_at = earlier.cars[0].position
    earlier.run()
    screen, _ = drive(context, RING)
    rig.run(4)
    # Half a metre is under a frame and a half of the ghost's travel.
    assert screen.viewer.ghost[1].position == pytest.approx(was_at, abs=0.5)
    rig.tap("G")
    assert screen.viewer.ghost is None


def test_a_race_can_start_mid_track_and_return_to_the_screen_beneath(rig, context):
    beneath = Screen()
    context.app.push(beneath)
    setup = RaceSetup(RING, hp.load_car("kart"), start=80.0)
    Playground(context, setup)
    rig.run(0.2)
    assert RING.locate(rig.screen.race.cars[0].position).distance == pytest.approx(80, abs=0.2)
    rig.tap("Escape")
    choose(rig, "Leave the race")
    assert rig.screen is beneath


def test_the_pause_menu_stops_the_race_and_its_settings_are_remembered(rig, context):
    screen, _ = drive(context)
    rig.tap("Escape")
    time = screen.race.time
    rig.tap("Down", "Down", "Return", "Right", "Escape")
    assert screen.race.time == time
    assert Settings.load().units == "mph"
    assert screen.display.paused
    rig.tap("Escape")
    assert not screen.display.paused


@pytest.mark.slow
def test_after_the_flag_the_car_drives_on_and_the_results_offer_a_replay_and_a_report(
    rig, context, monkeypatch
):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    screen, car = drive(context, RING, laps=1, rivals=1)
    screen.race.set_driver(car, hp.Driver())
    rig.fps = 4
    wait_until(rig, lambda: screen.race.timed_cars["progress"][1] > RING.length - 12, patience=120)
    screen.race.set_driver(car, None)  # the player coasts over the line
    wait_until(rig, lambda: screen.display.dialog, patience=120)
    rig.run(5)
    assert car.speed > 3
    assert RING.locate(car.position).on_road
    colours = car_colours(screen.viewer.frame.specs, screen.viewer.frame.players)

    choose(rig, "Watch replay")
    wait_until(rig, lambda: rig.screen is not screen)
    frame = rig.screen.viewer.frame
    assert rig.screen.feed.replay.standings()[0].finished
    assert rig.screen.viewer.viewports[0].car == 1
    assert np.array_equal(car_colours(frame.specs, frame.players), colours)
    rig.tap("Escape")
    choose(rig, "Report")
    wait_until(rig, lambda: opened and rig.screen is screen, patience=120)
    (report,) = data_folder().glob("reports/*.html")
    assert opened == [report.as_uri()]
    assert "Classification" in report.read_text("utf-8")
    choose(rig, "Race again")
    assert screen.race.time < 0


def test_a_lesson_from_the_menu_opens_with_its_panel_and_in_the_chosen_theme(rig, context):
    context.settings.track = "oval"
    menu = Playground(context)
    plain = rig.look().astype(int)
    choose(rig, "Theme", share=0.95)
    assert abs(rig.look() - plain).mean() > 10
    choose(rig, "Lessons")
    rig.tap("Return", "Return")
    wait_until(rig, lambda: menu.viewer)
    assert menu.viewer.panels.shown.lower() == menu.live.choices.panel
    assert menu.viewer.overlays.shown == menu.live.choices.overlays
    assert menu.viewer.look.theme == context.settings.theme == "forest"


def test_the_menu_starts_the_race_that_was_chosen_and_remembers_it(rig, context):
    context.settings.track, context.settings.rivals = "oval", 0
    menu = Playground(context)
    rig.tap("Down", "Left")
    choose(rig, "Rivals", share=0.95)
    choose(rig, "Laps", share=0.42)
    choose(rig, "Drive")
    wait_until(rig, lambda: menu.viewer)
    race, saved = rig.screen.race, Settings.load()
    assert (race.track.name, race.cars[0].spec.name) == ("oval", "rally")
    assert (len(race.cars), race.laps) == (2, 2)
    assert (saved.car, saved.rivals, saved.laps) == ("rally", 1, 2)


def test_the_menu_outlives_a_remembered_track_that_has_gone(rig, context, tmp_path):
    context.settings.track = str(tmp_path / "gone.toml")
    menu = Playground(context)
    rig.tap("Return")
    wait_until(rig, lambda: menu.display.dialog)
    assert "gone.toml" in context.notices.texts[-1]


def test_a_controller_alone_works_the_menu_and_the_pause(rig, context):
    context.settings.track, context.settings.car, context.settings.rivals = "oval", "roadster", 0
    menu = Playground(context)
    pad = Pad()
    rig.frames(2)

    def tap(*buttons):
        for button in buttons:
            for down in True, False:
                pad.press(button, down)
                rig.frames(2)

    try:
        for time_control in 1, 0:
            pad.move(lefty=time_control)
            rig.frames(2)
        tap("dpleft", "dpup", "a")
        assert (Settings.load().car, menu.display.scene.racing) == ("rally", True)
        tap("start")
        assert menu.display.paused
        tap("dpup", "dpup", "a")
        assert menu.display.dialog.title == "hairpin"
    finally:
        pad.unplug()


def test_a_saved_car_file_reloads_and_a_bad_one_leaves_the_car_alone(rig, context, tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text("format = 1\n[body]\nmass = 1000\n")
    setup = RaceSetup("oval", hp.load_car(file), file)
    screen = Playground(context, setup)
    car = screen.race.cars[0]
    file.write_text("format = 1\n[body]\nmass = 1400.0\n")
    wait_until(rig, lambda: car.spec.body.mass == 1400)
    file.write_text("format = 1\n[body]\nmass = -5\n")
    wait_until(rig, lambda: screen.live.faults)
    assert (screen.live.faults[0].line, car.spec.body.mass) == (3, 1400)


@pytest.mark.parametrize("players", [1, 2])
def test_notes_and_legends_keep_clear_of_the_cars_and_of_each_other(
    rig, context, tmp_path, players
):
    script = tmp_path / "lesson.py"
    script.write_text("def on_setup(game):\n    game.show('Brake later')\n")
    viewer = drive(context, script=script, players=players)[0].viewer
    rig.tap("0")
    for _ in "without a panel", "with one":
        rig.frames(2)
        left, top, width, height = viewer.overlays.avoid[0]
        assert height > 0
        for viewport, view in zip(viewer.viewports, viewer.views, strict=True):
            x, y = view.to_screen(viewer.frame.position[viewport.car]).pixel + viewport.area[:2]
            assert not (left < x < left + width and top < y < top + height)
        for x, y, wide, high in (card.rect for card in viewer.overlays._cards):
            assert y + high <= top or x + wide <= left
        rig.tap("Tab")


def test_a_player_alone_sees_the_line_of_their_own_car_as_it_is_tuned(rig, context):
    context.settings.overlays = ("lines",)
    screen, car = drive(context, RING, rivals=0)
    wait_until(rig, lambda: screen.viewer.frame.driver_lines[0])
    driver_line, _ = screen.viewer.frame.driver_lines[0]
    assert np.array_equal(driver_line.speed, hp.racing_line(RING, car.spec).speed)
    car.change({"tyres.lateral_grip": 0.5})
    wait_until(rig, lambda: screen.viewer.frame.driver_lines[0][0] is not driver_line)
    slower = screen.viewer.frame.driver_lines[0][0].speed.mean() / driver_line.speed.mean()
    assert slower == pytest.approx(math.sqrt(0.5), rel=0.03)  # less weight moves across, too
