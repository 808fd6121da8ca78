"""The process that `survey.py` starts in a game's folder. Its request comes on standard input."""

import gc
import json
import sys
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from hairpin.api.drivers.driver import Driver
from hairpin.content.caches import collecting
from hairpin.content.formats.model.load import SUFFIXES, load_model, load_object
from hairpin.content.level import Level
from hairpin.content.scenery.landscape import make_landscape
from hairpin.content.themes import THEME_NAMES
from hairpin.content.track.load import built_in_tracks, load_track, track_suffixes
from hairpin.game.app.game_file import has_main
from hairpin.game.display import Display
from hairpin.game.headless import play_game, run_script
from hairpin.overlay.sketch import Sketch
from hairpin.pack.game.folder import MAX_TOML_BYTES
from hairpin.util.errors import InputError
from hairpin.util.files.read_write import text_if_readable

_SECONDS = 60.0  # of a race with no laps, as in `hairpin run`
_SMALLEST_LEVEL = 20.0  # m across: a smaller model is a car or a prop


class Findings:
    def __init__(self, request: dict[str, Any]) -> None:
        self._script, self._words = Path(request["script"]).absolute(), set(request["words"])
        self._names, self._is_whole_game = set(request["names"]), has_main(self._script)
        self.levels: list[Level] = []
        self.sources: list[str] = []  # the files and built-in names that are levels
        self.icons: list[str] = []
        self.notes: list[str] = []
        self._scene: object = None

    def candidates(self, files: list[Path]) -> Iterator[str]:
        """What may be a level. The bot takes only the first row of a menu, so it misses some."""
        named = {word.lower() for word in self._words}
        yield from (name for name in built_in_tracks() if name in named)
        described = {(file.parent / str(_table(file).get("model"))).resolve() for file in files}
        for file in files:
            if file.suffix.lower() in SUFFIXES:
                is_named = any(word.endswith(file.name) for word in self._words)
                if _width_of(file) >= _SMALLEST_LEVEL and (
                    is_named or file.resolve() not in described
                ):
                    yield file.as_posix()
            elif file.suffix.lower() in track_suffixes():
                yield file.as_posix()

    def load(self, source: str) -> None:
        try:
            self._add(load_track(source))
        except InputError as error:
            table = _table(Path(source))
            if "points" in table or isinstance(table.get("model"), str):
                self.notes.append(f"this is not baked: {error}")
        else:
            self.sources.append(source)

    def play(self) -> None:
        if self._is_whole_game:
            play_game(self._script, _SECONDS, self._watch)
        else:
            self._add(run_script(self._script, _SECONDS, driver=Driver(), sketch=Sketch()).track)

    def lay_out_scenery(self) -> None:
        """In each look that the game might ask for. A script of hooks has the playground's."""
        themes = THEME_NAMES if self._is_whole_game and "look" in self._names else ()
        hoardings = {not self._is_whole_game, bool(themes) or not self._is_whole_game}
        for level in self.levels:
            for theme in {level.theme, *themes}:
                for shown in hoardings:
                    make_landscape(level, theme, shown)

    def _watch(self, display: Display) -> None:
        if display.icon and str(display.icon) not in self.icons:
            self.icons.append(str(display.icon))
        if display.scene and display.scene.source is not self._scene:
            self._scene = display.scene.source
            # Not only the scene's own: a game may hold others, made in code, for its other menus.
            for level in [one for one in gc.get_objects() if issubclass(type(one), Level)]:
                if level.is_baked or level.model is not None:
                    self._add(level)

    def _add(self, level: Level) -> None:
        if level.has_route and not any(level is known for known in self.levels):
            _ = level.geometry, level.clear_road
            self.levels.append(level)


def _table(file: Path) -> dict[str, Any]:
    with suppress(tomllib.TOMLDecodeError):
        if file.suffix.lower() == ".toml":
            return tomllib.loads(text_if_readable(file, MAX_TOML_BYTES) or "")
    return {}


def _width_of(model: Path) -> float:
    """It is read in both the ways that a game might, which bakes it and imports its decoders."""
    with suppress(InputError):
        load_object(model)
    try:
        low, high = load_model(model, geometry_only=True).bounds
    except InputError:
        return 0.0
    return float((high - low)[:2].max())


def main(started_with: set[str]) -> None:
    """`started_with` are the modules that Python had before it imported any of ours."""
    request = json.loads(sys.stdin.read())
    with collecting(Path(request["baked"])):
        found = Findings(request)
        try:
            found.play()
        except InputError as error:
            sys.exit(str(error))
        candidates = list(found.candidates([Path(name) for name in request["files"]]))
        for source in request.get("sources", candidates):
            found.load(source)
        found.lay_out_scenery()
    report = {
        "levels": sorted({level.name for level in found.levels}),
        "modules": sorted(sys.modules.keys() - started_with),
    }
    report |= {name: getattr(found, name) for name in ("sources", "icons", "notes")}
    Path(request["report"]).write_text(json.dumps(report), encoding="utf-8")
