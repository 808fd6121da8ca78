"""`MainMenu`: choose a race, while the chosen car laps the chosen track behind."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from hairpin.api.race.race import Race
from hairpin.content.cars.loading import load_car, preset_names
from hairpin.content.track.load import built_in_tracks
from hairpin.game.app.dialogs import Cursor
from hairpin.game.app.loop import LOADING, FrameLoop, new_scene_id
from hairpin.game.display import Menu, MenuRow, Scene
from hairpin.game.playground.race_setup import RaceSetup
from hairpin.util.errors import InputError
from hairpin.util.user_code.loading import showable

DRIVE, LESSONS, QUIT = "Drive", "Lessons", "Quit"
PAGES = {"Join a race": "online", "Make a track": "editor", "Settings": "settings"}
_MOTTO = "Drive it. See the maths. Change it live."
_RIVALS = (0, 1, 2, 3, 5, 7, 9, 11, 15, 19)
_LAPS = (0, 1, 2, 3, 5, 10, 20, 50)
_SKILLS = {0.1: "Gentle", 0.4: "Steady", 0.7: "Quick", 0.85: "Fast", 1.0: "Flat out"}


class _Choice(NamedTuple):
    """A row that steps one of the player's preferences through its options."""

    label: str
    name: str
    options: Sequence[Any]
    words: Callable[[Any], str]


class MainMenu:
    def __init__(self, loop: FrameLoop, make_race: Callable[[RaceSetup], Race]) -> None:
        self._loop, self._make_race = loop, make_race
        self._preferences = preferences = loop.front_end.preferences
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
        return MenuRow(row.label, row.words(getattr(self._preferences, row.name)))

    def _change(self, row: _Choice, step: int) -> None:
        setattr(
            self._preferences,
            row.name,
            stepped(getattr(self._preferences, row.name), row.options, step),
        )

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
            self._loop.scene = Scene(new_scene_id(), made.result(), camera="orbit")
        except InputError as error:
            self._loop.scene = None
            self._loop.warn(error)
        else:
            self._previewed = self._wanted

    def _stop_loading(self) -> None:
        if self._loading:
            self._loading.cancel()
        self._wanted = self._loading = None


def stepped(value: Any, options: Sequence[Any], step: int) -> Any:
    """The next option, or the one before. A number that is not on offer stands among the rest.

    >>> stepped(4, [1, 3, 5], -1), stepped(5, [1, 3, 5], 1)
    (3, 1)
    """
    offered = list(options) if value in options else sorted([*options, value])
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
