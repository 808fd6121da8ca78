"""Running a script, or a whole game, with no window."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from hairpin.api.drivers.driver import Driver
from hairpin.api.race.race import Race
from hairpin.api.world.world import World
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.game.app.bot import PlayThrough
from hairpin.game.app.game_file import has_main
from hairpin.game.app.runner import Runner
from hairpin.game.display import Display
from hairpin.game.front_end import FrontEnd
from hairpin.game.game import Game
from hairpin.game.script import Script
from hairpin.game.script_file import choose_car, choose_track
from hairpin.overlay.sketch import Sketch
from hairpin.util import checks
from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import PathLike

_BOT_FRAME = 1 / 30  # s


def run_script(
    path: PathLike,
    seconds: float = 60.0,
    *,
    track: Level | PathLike | None = None,
    car: CarSpec | PathLike | None = None,
    driver: Driver | None = None,
    sketch: Sketch | None = None,
) -> Game:
    """Run a script until it calls `game.stop()`, the race ends, or `seconds` have passed.

    `track` and `car` replace the script's own, and `driver` stands in for the player. There is no
    countdown. `on_draw` is not called, unless there is a `sketch` for it to draw the last instant
    on. A fault in the script raises `InputError`, with its file and line.
    """
    seconds = checks.number("seconds", seconds, 0, 1e9)
    if not isinstance(sketch, Sketch | None):
        raise InputError(f"sketch must be an hp.Sketch(), not {brief(sketch)}")
    if has_main(path):
        raise InputError(f"{path} is a whole game, with a `main`: run it with hp.run_game")
    script = Script(path)
    _raise_any_fault(script)
    chosen = script.choices
    course = choose_track(track or chosen.track or "circuit", Path())
    spec = choose_car(car or (chosen.car.spec if chosen.car else "roadster"), Path()).spec
    race = Race(World(course, hz=chosen.hz or 120), laps=chosen.laps, countdown=0)
    player = race.add_car(spec, name="You", driver=driver)
    for _ in range(chosen.rivals or 0):
        race.add_car(spec, driver=Driver())

    game, world = script.attach(race, player), race.world
    while not (script.faults or game.stop_requested or race.finished):
        if world.time + world.dt / 2 > seconds:
            break
        race.step()
    if sketch is not None and not script.faults:
        script.draw(sketch)
    _raise_any_fault(script)
    return game


def run_game(path: PathLike, seconds: float = 60.0) -> PlayThrough:
    """Play a script's `main` through with no window, as fast as it will go.

    Each menu's first row is chosen, the computer drives for the players, and saved progress is
    neither read nor written. A race with no laps lasts `seconds`. A fault in the script raises
    `InputError`, with its file and line.
    """
    return play_game(path, checks.number("seconds", seconds, 0, 1e9), lambda display: None)


def play_game(path: PathLike, seconds: float, watch: Callable[[Display], None]) -> PlayThrough:
    """As `run_game`, and `watch` is given each frame's display."""
    runner = Runner.of_script(path, FrontEnd(bot=True, hurry=True))
    bot = runner.app.loop.bot
    assert bot is not None
    bot.open_ended_seconds = seconds
    with closing(runner):
        while not (display := runner.frame(_BOT_FRAME)).over:
            if display.error:
                raise InputError(str(display.error))
            watch(display)
    return PlayThrough(bot.races, bot.ended)


def _raise_any_fault(script: Script) -> None:
    if script.faults:
        raise InputError(str(script.faults[0]))
