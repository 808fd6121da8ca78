"""What the playground, or a game, remembers from one run to the next."""

import os
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from pydantic import BaseModel, ConfigDict, PrivateAttr, ValidationError

from hairpin.app.platform.input.bindings import Bindings, Buttons, Keys, SavedAction
from hairpin.content.themes import ThemeName
from hairpin.game.front_end import MAX_PLAYERS
from hairpin.util.errors import InputError
from hairpin.util.files.read_write import write_file
from hairpin.util.files.user_folders import first_free, settings_folder
from hairpin.util.settings import fields as base
from hairpin.util.settings.fields import option, quantity
from hairpin.util.settings.toml_file import read_toml, settings_as_toml

FORMAT = 2
_MAX_BYTES = 1_000_000
_HEADING = "# The game rewrites this file as it runs. Delete it to start afresh.\n"


def settings_path(game: str | None = None) -> Path:
    """The playground's file, or that of the game with this id."""
    return settings_folder() / (f"games/settings-{game}.toml" if game else "settings.toml")


class Settings(base.Settings):
    """Assign to a field, then `save`. A new field needs a default, so that old files still open."""

    model_config = ConfigDict(frozen=False, validate_assignment=True)

    units: Literal["km/h", "mph"] = option("km/h", 'Of speed: "km/h" or "mph"')
    quality: Literal["auto", "low", "medium", "high"] = option("auto", "Of the picture")
    volume: float = quantity(0.7, 0, 1, "", "From 0 to 1")
    muted: bool = option(False, "Whether the sound is off")
    name: str = option("Player", "Yours, in races over a network")
    car: str = option("roadster", "The last car: a preset or a file")
    track: str = option("circuit", "The last track: a built-in one or a file")
    my_tracks: tuple[str, ...] = option((), "Files saved by the editor, the latest first")
    rivals: int = quantity(5, 0, 1000, "", "Computer drivers in the last race")
    laps: int = quantity(3, 0, 100_000, "", "Of the last race; 0 is free practice")
    players: int = quantity(1, 1, MAX_PLAYERS, "", "In the last race")
    skill: float = quantity(0.7, 0, 1, "", "Of the rivals, from 0 to 1")
    theme: Literal["", ThemeName] = option("", "Of the scenery; empty is the track's own")
    time_of_day: float | None = quantity(None, 0, 24, "h", "Left out, it is the track's own")
    ghost: bool = option(True, "Whether the best lap's ghost is shown")
    key_card: bool = option(True, "Whether the key card is shown")
    fullscreen: bool = option(False, "Whether the window fills the screen")
    camera: str = option("chase", "The last camera")
    overlays: tuple[str, ...] = option((), "The overlays that were on")
    steering_help: float = quantity(
        1.0, 0, 1, "", "From 0 to 1: keeps to the lock that the tyres can use, and catches slides"
    )
    auto_clutch: bool = option(True, "Works the pedal of a car whose clutch doesn't work itself")
    dead_zone: float = quantity(0.12, 0, 0.5, "", "Share of a stick's travel that does nothing")
    if TYPE_CHECKING:  # these two classes are made from the list of actions
        keys: Bindings = Keys()
        buttons: Bindings = Buttons()
    else:
        keys: Keys = option(Keys(), "The keyboard")
        buttons: Buttons = option(Buttons(), "Game controllers")
    actions: tuple[SavedAction, ...] = option((), "A game's own actions that have been rebound")

    _path: Path | None = PrivateAttr(None)  # with none, nothing is saved
    _problem: str | None = PrivateAttr(None)

    @classmethod
    def load(cls, path: Path | None = None) -> Self:
        """Read the file. If it can't be used, it is kept aside, and `problem` says so."""
        path = path or settings_path()
        try:
            return (cls._read(path) if os.path.lexists(path) else cls()).saving_to(path)
        except InputError as error:
            settings = cls()
            settings._start_afresh(path, error)
            return settings

    def saving_to(self, path: Path) -> Self:
        self._path = path
        return self

    @property
    def problem(self) -> str | None:
        """What to tell the player, if the file could not be read."""
        return self._problem

    def save(self) -> str | None:
        """Write the file that these came from. If that fails, return a message, the first time."""
        if self._path is None:
            return None
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            write_file(self._path, _HEADING + settings_as_toml(self, FORMAT))
        except (OSError, InputError, UnicodeError) as error:
            self._path = None
            return (
                f"Settings won't be remembered: {error}. "
                "Set HAIRPIN_DATA to a folder that you can write to."
            )
        return None

    def __setattr__(self, name: str, value: object) -> None:
        try:
            BaseModel.__setattr__(self, name, value)
        except ValidationError as error:
            raise InputError(base.explain_faults(type(self), error)) from None

    @classmethod
    def _read(cls, path: Path) -> Self:
        data = read_toml(path, kind="settings", newest=FORMAT, max_bytes=_MAX_BYTES)
        return cls.from_data(data, str(path))

    def _start_afresh(self, path: Path, error: InputError) -> None:
        kept = first_free(path.with_stem(f"{path.stem}-kept-{n}") for n in count(1))
        try:
            path.rename(kept)
        except OSError:
            advice = "Nothing will be remembered until you mend or delete it."
        else:
            self._path = path
            advice = f"It is kept as {kept.name}: to use it, put that right and rename it back."
        self._problem = f"{error}. Playing with the default settings. {advice}"
