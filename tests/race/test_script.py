"""Scripts: their hooks, their faults, and reloading."""

import json
from functools import cache
from itertools import count

import pytest

import hairpin as hp
from hairpin.cli.main import main
from hairpin.game.live_reload import LiveReload


@cache
def oval():
    return hp.load_track("oval")


class Desk:
    """A script in an editor, and a race that runs it."""

    def __init__(self, path, text, countdown=0):
        self.path, self._clock = path, count(1)
        path.write_text(text, "utf-8")
        self.live = LiveReload(path)
        self.start(countdown)

    def start(self, countdown=0):
        self.race = hp.Race(hp.World(oval()), countdown=countdown)
        self.car = self.race.add_car(hp.load_car("roadster"))
        self.live.attach(self.race, self.car, "roadster")

    def look(self, times=2):
        return any([self.live.poll(next(self._clock)) for _ in range(times)])  # noqa: C419

    def save(self, text):
        self.path.write_text(text, "utf-8")
        return self.look()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "lesson.py"


def run(path, text, seconds=1.0, **options):
    path.write_text(text, "utf-8")
    return hp.run_script(path, seconds, track=oval(), **options)


def test_on_step_comes_once_a_step_at_the_chosen_rate(path):
    text = "HZ = 200\nsteps = []\ndef on_step(game, dt):\n steps.append(dt)\n"
    game = run(path, text + " game.show((len(steps), dt))", 0.5)
    assert game.message == "(100, 0.005)"


def test_on_input_drives_as_the_same_calls_would(path):
    game = run(path, "def on_input(car):\n return {'throttle': 1, 'steer': 0.1 * car.speed}")
    race = hp.Race(hp.World(oval()), countdown=0)
    car = race.add_car(hp.load_car("roadster"))
    for _ in range(120):
        car.control(throttle=1, steer=0.1 * car.speed)
        race.step()
    assert car.speed > 1
    assert game.car.position.tolist() == car.position.tolist()


def test_on_input_is_shown_the_players_controls_and_not_its_own_answer(path):
    desk = Desk(path, "def on_input(car, controls):\n controls['throttle'] /= 2")
    plain = Desk(path.with_name("plain.py"), "")
    desk.car.control(throttle=1.0)
    plain.car.control(throttle=0.5)
    desk.race.run(1)
    plain.race.run(1)
    assert desk.car.speed == plain.car.speed > 0.5


def test_an_idle_on_input_leaves_a_computer_driver_alone(path):
    games = [
        run(path, text, 2, driver=hp.Driver()) for text in ("", "def on_input(car, c): return c")
    ]
    assert games[0].car.position.tolist() == games[1].car.position.tolist()


def test_on_input_cannot_jump_the_start_and_on_event_hears_it(path):
    text = "heard = []\ndef on_input(): return {'throttle': 1}\ndef on_event(game, event):\n"
    desk = Desk(path, text + " heard.append(event.kind); game.show(heard)", countdown=1)
    desk.race.run(0.9)
    assert desk.car.speed < 0.01
    desk.race.run(0.2)
    assert desk.live.message == "['countdown', 'start']"


def test_plots_are_kept_and_stop_ends_the_run(path):
    text = "def on_plot(game):\n if game.time > 0.249: game.stop()\n return {'t': 2 * game.time}"
    game = run(path, text, 10)
    assert game.time == pytest.approx(0.25)
    assert game.plots["t"].values.tolist() == (2 * game.plots["t"].times).tolist()
    assert len(game.plots["t"]) == 30


def test_on_draw_is_called_only_if_there_is_a_sketch(path):
    assert run(path, "def on_draw(game, draw): 1 / 0", 0.1).time == pytest.approx(0.1)
    sketch = hp.Sketch()
    game = run(path, "def on_draw(game, draw): draw.dot(game.car.position)", 0.1, sketch=sketch)
    assert [dot.point for dot in sketch.dots] == [tuple(game.car.position)]


FAULTS = [
    ("x = 1\ndef on_step(:\n pass", 2, "SyntaxError"),
    ("\nimport no_such_module", 2, "ModuleNotFoundError"),
    ("def half(x):\n return x / 0\ndef on_step(game):\n half(1)", 2, "ZeroDivisionError"),
    ("def on_step(game):\n game.car.control(throttle=float('nan'))", 2, "throttle"),
    ("def on_step(game):\n raise SystemExit", 2, "game.stop()"),
    ("def on_step(game):\n on_step(game)", 2, "RecursionError"),
    ("def on_step(game):\n game.race.step()", 2, "can't step"),
    ("def on_step(game):\n raise ValueError('\\ud800')", 2, "ValueError: ?"),
    ("\ndef on_input(car): return {'throtle': 1}", 2, "did you mean 'throttle'"),
    ("\ndef on_input(car): return 1", 2, "must return a dict"),
    ("\ndef on_plot(game): return {'a': 'b'}", 2, "'a'"),
    ("\ndef on_stpe(game): pass", 2, "did you mean 'on_step'"),
    ("\ndef on_step(a, b, c): pass", 2, "def on_step(game, dt)"),
    ("\nCAR = 'roadstr'", 2, "did you mean 'roadster'"),
    ("\nHZ = 5", 2, "HZ"),
    ("\nOVERLAYS = ['grip', 'tyre']", 2, "did you mean 'tyres'"),
    ("def on_setup(game):\n game.world.on_step(lambda world, dt: 1 / 0)", 2, "ZeroDivisionError"),
    ("def on_setup(game):\n game.race.on_step(lambda race, events: [][0])", 2, "IndexError"),
]


@pytest.mark.parametrize(("text", "line", "words"), FAULTS)
def test_a_fault_has_its_line_and_the_race_goes_on(path, text, line, words):
    desk = Desk(path, text)
    desk.race.step(12)
    (fault,) = desk.live.faults
    assert (fault.path, fault.line) == (path, line)
    assert fault.source == text.split("\n")[line - 1].strip()
    assert words in fault.message
    assert desk.race.time == pytest.approx(0.1)
    with pytest.raises(hp.InputError, match=f"lesson.py, line {line}: "):
        hp.run_script(path, 0.1, track=oval())


def test_a_broken_save_leaves_the_old_hooks_at_work_until_it_is_mended(path):
    desk = Desk(path, "def on_step(game): game.show('old')")
    assert not desk.save("def on_step(game): game.show('new'")
    desk.race.step()
    assert (desk.live.message, len(desk.live.faults)) == ("old", 1)
    assert desk.save("def on_step(game): game.show('new')")
    desk.race.step()
    assert (desk.live.message, desk.live.faults) == ("new", [])
    assert desk.live.notice == "Reloaded lesson.py"


def test_a_save_in_stages_is_one_reload(path):
    desk = Desk(path, "def on_setup(game): game.show('old')")
    new = "def on_setup(game): game.show('new')"
    path.unlink()
    assert not desk.look(1)
    path.write_text(new[:20])
    assert not desk.look(1)
    path.with_suffix(".swp").write_text(new, "utf-16")
    path.with_suffix(".swp").replace(path)
    assert (desk.look(1), desk.live.faults, desk.live.message) == (False, [], "old")
    assert (desk.look(1), desk.live.message) == (True, "new")
    assert not desk.look()


def test_a_reload_undoes_the_set_up(path):
    desk = Desk(
        path,
        "def on_setup(game):\n game.car.change({'body.mass': 2000}); game.world.hz = 60\n"
        " game.world.add_wall((0, 500), (1, 500))\n"
        " game.world.on_step(lambda world, dt: game.show('hooked'))",
    )
    world = desk.race.world
    assert (desk.car.spec.body.mass, len(world.walls), world.hz) == (2000, 1, 60)
    desk.save("")
    desk.race.step()
    assert (desk.car.spec, len(world.walls), world.hz) == (hp.load_car("roadster"), 0, 120)
    assert desk.live.message == ""


RIVAL = """import hairpin as hp
def on_setup(game):
    rival = game.race.add_car(hp.load_car("kart"), driver={driver})
    rival.change({{"body.mass": rival.spec.body.mass + 10}})
    game.world.add_car(hp.load_car("truck"), game.track.point(300))
    game.show({version})
"""


@pytest.mark.parametrize("steps", [0, 30], ids=["before the start", "after it"])
@pytest.mark.parametrize("driver", ["hp.Driver(0.5)", "None", "lambda senses: None"])
def test_a_reload_keeps_the_rival_that_the_set_up_entered(path, driver, steps):
    desk = Desk(path, RIVAL.format(driver=driver, version=1))
    desk.race.step(steps)
    cars = desk.race.cars
    for version in 2, 3:
        assert desk.save(RIVAL.format(driver=driver, version=version))
        desk.race.step(steps)
        assert (desk.live.message, desk.live.faults) == (str(version), [])
        assert (desk.race.cars, len(desk.race.world.cars)) == (cars, 3)
        assert cars[1].spec.body.mass == hp.load_car("kart").body.mass + 10
        assert not desk.live.needs_restart


def test_a_reload_gives_a_rival_its_new_function(path):
    desk = Desk(path, RIVAL.format(driver="lambda senses: None", version=1))
    desk.race.run(0.5)
    desk.save(RIVAL.format(driver="lambda senses: {'throttle': 1}", version=1))
    desk.race.run(1)
    assert desk.race.cars[1].speed > 1


ONE_RIVAL = RIVAL.format(driver="None", version=1)


@pytest.mark.parametrize(
    ("old", "new", "cars"),
    [
        ("", ONE_RIVAL, 2),
        (ONE_RIVAL, "", 1),
        (ONE_RIVAL, ONE_RIVAL.replace("kart", "rally"), 2),
        (ONE_RIVAL, ONE_RIVAL.replace("None", "hp.Driver()"), 2),
        ("def on_setup(game): game.race.penalise(0, 5)", "", 1),
        (ONE_RIVAL + "    game.world.remove_car(rival)", ONE_RIVAL, 2),
    ],
    ids=["added", "dropped", "other car", "other driver", "penalty", "removed"],
)
def test_a_reload_that_this_race_cannot_take_asks_for_a_new_one(path, old, new, cars):
    desk = Desk(path, old)
    desk.race.step(5)
    assert desk.save(new)
    assert (desk.live.needs_restart, desk.live.faults) == (True, [])
    desk.start()
    assert (desk.live.needs_restart, desk.live.faults, len(desk.race.cars)) == (False, [], cars)


def test_a_reload_closes_a_replay_that_the_script_was_recording(path):
    replay = path.with_suffix(".replay")
    text = f"import hairpin as hp\ndef on_setup(g): hp.record_replay(g.race, {str(replay)!r})"
    desk = Desk(path, text)
    desk.race.run(0.5)
    desk.save("")
    assert (hp.load_replay(replay).end, hp.load_replay(replay).warnings) == (0.5, ())


def test_a_script_can_remove_its_own_hook(path):
    text = "def on_setup(game):\n @game.world.on_step\n def once(world, dt):\n"
    game = run(path, text + "  world.remove_hook(once); game.show(world.time)", 0.1)
    assert game.message == "0.0"


def test_an_edit_to_the_car_or_rate_acts_at_once(path):
    desk = Desk(path, "")
    desk.save("CAR = 'kart'\nHZ = 240\ndef on_setup(game): game.car.change({'body.mass': 200})")
    assert desk.car.spec == hp.load_car("kart").change({"body.mass": 200})
    assert desk.race.world.hz == 240
    desk.start()
    assert (desk.car.spec.name, desk.race.world.hz) == ("kart", 240)
    desk.save("CAR = 'truck'\nLAPS = 2")
    assert desk.car.spec.name == "kart"


def test_a_neighbour_is_read_again_on_a_reload(path):
    text = "import next_door\ndef on_setup(game): game.show(next_door.X)"
    path.with_name("next_door.py").write_text("X = 1")
    desk = Desk(path, text)
    path.with_name("next_door.py").write_text("X = 22")
    desk.save(text + "\n")
    assert desk.live.message == "22"


def test_a_second_race_starts_the_script_afresh(path):
    text = "def on_setup(game): game.car.change({'body.mass': game.car.spec.body.mass + 100})\n"
    desk = Desk(path, text + "n = []\ndef on_step(game): n.append(1); game.show(len(n))")
    desk.race.step(5)
    desk.start()
    desk.race.step()
    assert desk.live.message == "1"
    assert desk.car.spec.body.mass == hp.load_car("roadster").body.mass + 100


def test_stop_is_heard_once(path):
    desk = Desk(path, "def on_setup(game): game.stop()")
    assert [desk.live.take_stop(), desk.live.take_stop()] == [True, False]


def test_the_command_sums_up_the_plots_and_keeps_its_json_clean(path, capsys):
    path.write_text("print('hello')\ndef on_plot(game): return {'t': game.time}")
    with pytest.raises(SystemExit, match="0"):
        main(["run", str(path), "--seconds", "0.5", "--track", "oval", "--json"])
    result = json.loads(capsys.readouterr().out)
    assert result["plots"]["t"] == pytest.approx({"last": 0.5, "min": 1 / 120, "max": 0.5})


def test_the_command_names_a_fault(path, capsys):
    path.write_text("\n1 / 0")
    with pytest.raises(SystemExit, match="2"):
        main(["run", str(path)])
    assert "lesson.py, line 2: ZeroDivisionError" in capsys.readouterr().err


TRIGGERS = """
def on_setup(game):
    game.state["{name}"] = 0

    def enter(car, trigger):
        game.world.add_trigger(car.position, radius=1, name="later")
        game.state["{name}"] += {gain}

    for _ in range(2):
        game.world.add_trigger(game.car.position, radius=2, on_enter=enter, name="{name}")
"""


def test_a_reload_takes_back_the_triggers_and_the_state(path):
    desk = Desk(path, TRIGGERS.format(name="old", gain=1))
    desk.race.step(2)
    assert (len(desk.race.world.triggers), desk.race.state) == (4, {"old": 2})
    assert desk.save(TRIGGERS.format(name="newer", gain=5))
    assert [trigger.name for trigger in desk.race.world.triggers] == ["newer", "newer"]
    assert desk.live.script.replaced_things
    desk.race.step(2)
    assert desk.race.state == {"newer": 10}


def test_a_triggers_callback_that_raises_is_one_fault_and_the_race_goes_on(path):
    desk = Desk(path, TRIGGERS.format(name="old", gain="1 / 0"))
    desk.race.step(5)
    assert [fault.line for fault in desk.live.script.faults] == [7]
    assert desk.save(TRIGGERS.format(name="old", gain=1))
    desk.race.step(2)
    assert (desk.race.state, desk.live.script.faults) == ({"old": 2}, [])
