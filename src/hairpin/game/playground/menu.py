"""`MainMenu`: choose a race, while the chosen car laps the chosen track behind."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from hairpin.api.race.race import Race
from hairpin.content.cars.loading import load_car, preset_names
from hairpin.content.themes import THEME_NAMES
from hairpin.content.track.load import built_in_tracks
from hairpin.game.app.app import App
from hairpin.game.app.dialogs import Cursor
from hairpin.game.app.loop import LOADING, new_scene_id
from hairpin.game.display import Menu, MenuRow, Scene
from hairpin.game.playground.race_setup import RaceSetup
from hairpin.record.best_laps.database import BestLaps
from hairpin.util.errors import InputError
from hairpin.util.units import format_time
from hairpin.util.user_code.loading import showable

DRIVE, LESSONS, QUIT = "Drive", "Lessons", "Quit"
PAGES = {"Join a race": "online", "Make a track": "editor", "Settings": "settings"}
_MOTTO = "Drive it. See the maths. Change it live."
_RIVALS = (0, 1, 2, 3, 5, 7, 9, 11, 15, 19)
_LAPS = (0, 1, 2, 3, 5, 10, 20, 50)
_HOURS = {None: "Its own", 6.5: "Dawn", 9.0: "Morning", 12.0: "Noon", 17.5: "Sunset", 23.0: "Night"}
_LAYOUTS = {"fwd": "front drive", "rwd": "rear drive", "awd": "all-wheel drive"}
_SKILLS = {0.1: "Gentle", 0.4: "Steady", 0.7: "Quick", 0.85: "Fast", 1.0: "Flat out"}


class _Choice(NamedTuple):
    """A row that steps one of the player's preferences through its options."""

    label: str
    name: str
    options: Sequence[Any]
    words: Callable[[Any], str]


class MainMenu:
    def __init__(self, app: App, make_race: Callable[[RaceSetup], Race]) -> None:
        self._app, self._loop, self._make_race = app, app.loop, make_race
        self._preferences = preferences = app.loop.front_end.preferences
        self._cursor = Cursor()
        # A file that was last raced stays on offer.
        self._cars = list(dict.fromkeys([*preset_names(), preferences.car]))
        self._tracks = dict.fromkeys([*built_in_tracks(), preferences.track])
        self._wanted: object = None  # the track and the car that are chosen
        self._previewed: object = None  # and those that the scene shows
        self._loading: Future[Race] | None = None

    async def choose(self) -> str:
        """Returns the label of the button that is chosen. The other rows change preferences."""
        loop, cursor = self._loop, self._cursor
        self._tracks |= dict.fromkeys(filter(os.path.isfile, self._preferences.my_tracks))
        rows = self._rows()
        try:
            while True:
                self._update_preview()
                shown = tuple(map(self._shown, rows))
                loop.dialog = Menu("hairpin", shown, cursor.selected, _MOTTO, layout="side")
                await loop.frame()
                for move in cursor.follow(loop.inputs, len(rows)):
                    row = rows[cursor.selected]
                    if move == "back":
                        cursor.selected = len(rows) - 1  # Esc offers Quit, but doesn't take it
                    elif isinstance(row, _Choice):
                        self._change(row, -1 if move == "left" else 1)
                    elif move == "accept":
                        return row
        finally:
            self._stop_loading()
            loop.dialog = loop.loading = None

    def _rows(self) -> list[str | _Choice]:
        cars = titles([*self._cars, self._preferences.car])
        tracks = titles([*self._tracks, self._preferences.track])
        return [
            DRIVE,
            _Choice("Car", "car", list(cars), cars.__getitem__),
            _Choice("Track", "track", list(tracks), tracks.__getitem__),
            _Choice("Theme", "theme", ("", *THEME_NAMES), lambda n: _in_words(n) or "Its own"),
            _Choice("Time of day", "time_of_day", list(_HOURS), _hour_in_words),
            _Choice("Rivals", "rivals", _RIVALS, lambda count: str(count or "None")),
            _Choice("Their pace", "skill", list(_SKILLS), lambda s: _SKILLS.get(s, f"{s:.0%}")),
            _Choice("Laps", "laps", _LAPS, lambda count: str(count or "Free practice")),
            _Choice("Players", "players", (1, 2), {1: "One", 2: "Two, split screen"}.__getitem__),
            LESSONS,
            *(label for label, page in PAGES.items() if self._loop.has_page(page)),
            QUIT,
        ]

    def _shown(self, row: str | _Choice) -> MenuRow:
        if isinstance(row, str):
            return MenuRow(row)
        return MenuRow(row.label, row.words(self._value(row)))

    def _value(self, row: _Choice) -> Any:
        """The look in use may be from the command line, which is not a preference until changed."""
        return getattr(self._app.current_look, row.name, None) or getattr(
            self._preferences, row.name
        )

    def _change(self, row: _Choice, step: int) -> None:
        value = stepped(self._value(row), row.options, step)
        setattr(self._preferences, row.name, value)
        if hasattr(look := self._app.current_look, row.name):
            change: dict[str, Any] = {row.name: None if value == "" else value}
            self._app.current_look = replace(look, **change)

    def _update_preview(self) -> None:
        loop, track, car = self._loop, self._preferences.track, self._preferences.car
        wanted = _version(track), _version(car)
        source = loop.scene.source if loop.scene else None
        is_over = isinstance(source, Race) and source.finished
        if source is None:
            self._previewed = None
        if self._loading and self._wanted == wanted:
            if self._loading.done():
                self._show_preview(self._loading)
        elif wanted == self._previewed and not is_over:
            self._stop_loading()
        elif wanted != self._wanted or is_over:
            self._stop_loading()
            self._wanted, self._loading = wanted, loop.start(partial(self._preview, track, car))
        loop.loading = LOADING if self._loading and self._previewed != wanted else None

    def _preview(self, track: str, car: str) -> Race:
        return self._make_race(
            RaceSetup(track, load_car(car), rivals=2, skill=1.0, self_driving=True)
        )

    def _show_preview(self, made: Future[Race]) -> None:
        self._loading = None
        try:
            race = made.result()
            self._loop.scene = Scene(new_scene_id(), race, camera="orbit", caption=race_facts(race))
        except InputError as error:
            self._loop.scene = None
            self._loop.warn(error)
        else:
            self._previewed = self._wanted

    def _stop_loading(self) -> None:
        if self._loading:
            self._loading.cancel()
        self._wanted = self._loading = None


def race_facts(race: Race) -> tuple[tuple[str, str], ...]:
    """The names of its first car and its track, each with a line of figures."""
    track, spec = race.track, race.cars[0].spec
    power = spec.engine.peak_power / 1000
    of_car = [f"{power:,.0f} kW", f"{spec.body.mass:,.0f} kg", _LAYOUTS[spec.drivetrain.layout]]
    of_track = [f"{track.length / 1000:.2f} km"]
    of_track += [f"{track.climb:.0f} m of climb"] * (track.climb >= 2)
    of_track += ["point to point"] * (not track.closed)
    with suppress(InputError):  # the race itself will tell of it
        if best := BestLaps().best(track, spec, "You"):
            of_track.append(f"your best {format_time(best.lap_time)}")
    return (_in_words(spec.name), " · ".join(of_car)), (_in_words(track.name), " · ".join(of_track))


def _hour_in_words(hour: float | None) -> str:
    return _HOURS.get(hour) or "{}:{:02}".format(*divmod(round(60 * (hour or 0)), 60))


def stepped(value: Any, options: Sequence[Any], step: int) -> Any:
    """The next option, or the one before. A number that is not on offer stands among the rest.

    >>> stepped(4, [1, 3, 5], -1), stepped(5, [1, 3, 5], 1)
    (3, 1)
    """
    offered = list(options)
    if value not in offered:
        offered.insert(sum(option is None or option < value for option in options), value)
    return offered[(offered.index(value) + step) % len(offered)]


def titles(sources: Iterable[str]) -> dict[str, str]:
    """For built-in names and paths. Files that would share a title are told apart by their folders.

    >>> list(titles(["proving-ground", "a/Icy heart.toml", "oval", "a/oval.toml"]).values())
    ['Proving ground', 'Icy heart', 'Oval', 'Oval (a)']
    """
    paths = {source: Path(source) for source in sources}
    plain = {source: _in_words(path.stem) for source, path in paths.items()}
    found = dict(plain)
    for detail in (lambda path: path.parent.name, str):
        uses = Counter(found.values())
        for source, path in paths.items():
            if uses[found[source]] > 1 and path.suffix:
                found[source] = f"{plain[source]} ({detail(path) or path.name})"
    return {source: showable(title) for source, title in found.items()}


def _in_words(stem: str) -> str:
    words = stem if " " in stem else stem.replace("-", " ")
    return words[:1].upper() + words[1:]


def _version(source: str) -> tuple[str, int]:
    """A built-in name or a path, and when that file was last written."""
    try:
        return source, Path(source).stat().st_mtime_ns
    except (OSError, ValueError):
        return source, 0
