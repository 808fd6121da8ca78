"""`play`: the public entry point. It checks its arguments before any window opens."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from hairpin.content.cars.loading import load_car, preset_names
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.themes import Look
from hairpin.content.track.load import built_in_tracks, load_track
from hairpin.core.rules.settings import MAX_LAPS
from hairpin.game.app.app import App
from hairpin.game.app.game_file import game_title, has_main
from hairpin.game.app.runner import Runner
from hairpin.game.front_end import FrontEnd
from hairpin.game.live_reload import LiveReload
from hairpin.game.playground.main import one_race, playground
from hairpin.game.playground.race_setup import MAX_PLAYERS, MAX_RIVALS, USUAL_LAPS, RaceSetup
from hairpin.game.script_file import PANELS, Choices
from hairpin.overlay.cameras import Camera
from hairpin.overlay.overlays import read_names
from hairpin.util import checks
from hairpin.util.errors import InputError, brief, suggest
from hairpin.util.extras import need_extra
from hairpin.util.files.outputs import Output, check_outputs
from hairpin.util.files.read_write import PathLike, as_path
from hairpin.util.limits import MAX_HZ, MIN_HZ

MAX_SECONDS = 86_400
_GAMES_CHOICES = "track", "car", "rivals", "laps", "players", "hz", "theme", "time_of_day"


def play(
    track: Level | PathLike | None = None,
    *,
    car: CarSpec | PathLike | None = None,
    rivals: int | None = None,
    laps: int | None = None,
    players: int | None = None,
    hz: float | None = None,
    script: PathLike | None = None,
    overlays: str | Iterable[str] | None = None,
    panel: str | None = None,
    camera: str | None = None,
    size: tuple[int, int] = (1280, 720),
    seconds: float | None = None,
    screenshot: PathLike | None = None,
    theme: str | None = None,
    time_of_day: float | None = None,
) -> None:
    """Open the playground or a game, and return when it is closed. It needs the `play` extra.

    It opens at the menu, unless something is said about the race. What is not said is then the
    script's choice, or else `roadster` alone on `circuit`. `laps=0` is free practice, which is the
    default with nobody to race. It closes by itself after `seconds` of the race.
    `theme` and `time_of_day`, in hours, replace the track's own.

    A `script` with `async def main(app)` is a whole game, which makes its own races.

    With `screenshot` no display is needed: the computer drives for `seconds` (5 by default), and
    the last frame is saved as a PNG file.
    """
    need_extra("play")
    from hairpin.app import launch
    from hairpin.app.context import InitialView
    from hairpin.app.platform.window import check_size

    size = check_size(size)
    seconds = None if seconds is None else checks.number("seconds", seconds, 0, MAX_SECONDS)
    camera = None if camera is None else Camera(camera).name
    picture = None if screenshot is None else _check_picture(screenshot, script)
    if panel is not None and panel not in PANELS:
        raise InputError(f"there is no panel {brief(panel)}: {suggest(panel, PANELS)}")
    look, race = Look(theme, time_of_day), (track, car, rivals, laps, players, hz)
    if script is not None and has_main(script):
        _check_left_to_game(
            script, dict(zip(_GAMES_CHOICES, (*race, theme, time_of_day), strict=True))
        )
        game = partial(_start_game, script, developer_keys=bool(overlays or panel))
        program = launch.Program(game, as_path(script).absolute())
    else:
        live, setup = LiveReload(script), None
        if any(said is not None for said in (*race, script, seconds, picture, panel)):
            setup = replace(_make_setup(live.choices, *race), self_driving=picture is not None)
        program = launch.Program(partial(Runner, playground(setup, live, look)))
    view = InitialView(camera, None if overlays is None else read_names(overlays), panel)
    if picture:
        launch.take_screenshot(program, size, view, 5 if seconds is None else seconds, picture)
    else:
        launch.open_window(program, size, view, seconds)


def play_packed(
    script: Path, size: tuple[int, int], seconds: float | None, picture: Path | None, *, bot: bool
) -> None:
    """Open a packed game. One of hooks has no menu of ours behind it, and ends with its race."""
    from hairpin.app import launch
    from hairpin.app.context import InitialView
    from hairpin.app.platform.window import check_size

    async def race_with_hooks(app: App) -> None:
        app.title, live = game_title(script), LiveReload(script)
        setup = replace(RaceSetup.of_script(live.choices), self_driving=app.bot)
        await one_race(setup, live)(app)

    size = check_size(size)
    seconds = None if seconds is None else checks.number("seconds", seconds, 0, MAX_SECONDS)
    start = (
        partial(Runner.of_script, script) if has_main(script) else partial(Runner, race_with_hooks)
    )
    pages = ["replay", *["report"] * bool(find_spec("hairpin.lab") and find_spec("plotly"))]
    program = launch.Program(start, script, pages, bot)
    if picture:
        picture = _check_picture(picture, script)
        launch.take_screenshot(program, size, InitialView(), seconds or 5, picture)
    else:
        launch.open_window(program, size, InitialView(), seconds)


def _check_left_to_game(script: PathLike, given: dict[str, object]) -> None:
    if said := [name for name, value in given.items() if value is not None]:
        name = as_path(script).name
        raise InputError(
            f"{name} has a `main`, which makes its own races: leave out {', '.join(said)}"
        )


def _start_game(script: PathLike, front_end: FrontEnd, *, developer_keys: bool) -> Runner:
    return Runner.of_script(script, replace(front_end, developer_keys=developer_keys))


def _make_setup(
    chosen: Choices,
    track: Level | PathLike | None,
    car: CarSpec | PathLike | None,
    rivals: int | None,
    laps: int | None,
    players: int | None,
    hz: float | None,
) -> RaceSetup:
    rivals = checks.whole("rivals", chosen.rivals or 0 if rivals is None else rivals, 0, MAX_RIVALS)
    players = checks.whole("players", 1 if players is None else players, 1, MAX_PLAYERS)
    if laps is None:
        laps = chosen.laps or (USUAL_LAPS if rivals + players > 1 else 0)
    laps = checks.whole("laps", laps, 0, MAX_LAPS)
    hz = checks.number("hz", chosen.hz or 120 if hz is None else hz, MIN_HZ, MAX_HZ)
    if car is None and chosen.car:
        spec, source = chosen.car.spec, chosen.car.path
        return RaceSetup(_course(track, chosen), spec, source, rivals, laps or None, players, hz=hz)
    return RaceSetup(_course(track, chosen), *_car(car), rivals, laps or None, players, hz=hz)


def _car(car: CarSpec | PathLike | None) -> tuple[CarSpec, str | Path | None]:
    if isinstance(car, CarSpec):
        return car, None
    car = "roadster" if car is None else car
    is_preset = isinstance(car, str) and car.lower() in preset_names()
    return load_car(car), str(car).lower() if is_preset else as_path(car).absolute()


def _course(track: Level | PathLike | None, chosen: Choices) -> Level | str:
    """A built-in track needs no check, so it loads later, behind the progress bar."""
    if track is None:
        return chosen.track or "circuit"
    if isinstance(track, Level) or (isinstance(track, str) and track in built_in_tracks()):
        return track
    return load_track(track)


def _check_picture(screenshot: PathLike, script: PathLike | None) -> Path:
    from hairpin.app.platform.window import SCREENSHOT

    path = as_path(screenshot)
    if path.suffix.lower() != ".png":
        raise InputError(f"{path}: a screenshot's name must end in .png")
    check_outputs({"the screenshot": Output(path, SCREENSHOT)}, [script])
    return path
