"""`CarTuning`: the changes to the player's car, and the file that they are saved to."""

import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import count, zip_longest
from pathlib import Path
from typing import Any

from hairpin.api.cars.car import Car
from hairpin.content.cars.car_file import line_of, save_changes
from hairpin.content.cars.loading import MAX_FILE_BYTES, load_car, preset_names
from hairpin.content.cars.spec import CarSpec
from hairpin.util.errors import InputError
from hairpin.util.files.read_write import PathLike, Watch, as_path, read_text
from hairpin.util.files.user_folders import data_folder, first_free
from hairpin.util.settings.dotted_paths import differences
from hairpin.util.user_code.loading import Fault

RATE = "hz"  # among the changes, it stands for the world's rate, which no car's file holds


class CarTuning:
    """`source` is the preset's name or the path that the car came from, if it came from either.

    Only differences pass between the car and its file. So a save leaves out whatever the game set
    before it handed the car over, and a reload keeps the tuning that is not yet saved.
    """

    def __init__(self, car: Car, source: PathLike | None = None) -> None:
        self.car = car
        self.saved, self.first_hz = car.spec, car.world.hz  # what `revert` goes back to
        self.path: Path | None = None
        self.fault: Fault | None = None
        self._file_spec, self._text = car.spec, ""  # the file as it last made sense
        self._watch: Watch | None = None
        if isinstance(source, str) and source.lower() in preset_names():
            self._file_spec = load_car(source)
        elif source is not None:
            self._follow(as_path(source).absolute())

    @property
    def hz(self) -> float:
        return self.car.state.clock.hz

    @property
    def unsaved(self) -> dict[str, Any]:
        return differences(self.saved, self.car.spec)

    def change(self, changes: Mapping[str, Any]) -> None:
        if RATE in changes:
            self.car.world.hz = changes[RATE]
        if of_car := {path: value for path, value in changes.items() if path != RATE}:
            self.car.change(of_car)

    def revert(self) -> None:
        self.car.use_specs([self.saved])
        self.car.world.hz = self.first_hz

    def move_to(self, car: Car) -> None:
        """Carry the tuning over to the same car in another race."""
        if car.spec != self.car.spec:
            car.use_specs([self.car.spec])
            car.reset()
        car.world.hz = self.hz
        self.car = car

    def save(self) -> Path:
        """Write the changes into the car's file. A car with none gets a new one."""
        changes = self.unsaved
        wanted = self._file_spec.change(changes)
        if (path := self.path) is None:
            path = _new_file(wanted.name)
            wanted.save(path)
        else:
            self._save_over(path, wanted, changes)
        self.saved = self.car.spec
        self._follow(path)
        return path

    def poll(self, now: float | None = None) -> bool:
        """Reload the file if it has been saved. True if the car has taken it up."""
        if self._watch is None or not self._watch.saved(now) or not (read := self._read()):
            return False
        text, spec = read
        if len(spec.axles) != len(self.saved.axles):
            message = "the number of axles can't change in a race: choose the car again in the menu"
            self.fault = Fault.at(self._watch.path, _first_difference(self._text, text), message)
            return False
        edits = differences(self._file_spec, spec)
        self.saved = _changed(self.saved, edits, otherwise=spec)
        with suppress(InputError):  # the car has been removed
            self.car.use_specs([_changed(self.car.spec, edits, otherwise=self.saved)])
        self._text, self._file_spec = read
        return True

    def _follow(self, path: Path) -> None:
        self.path, self._watch = path, Watch(path, MAX_FILE_BYTES)
        self._text, self._file_spec = self._read() or (self._text, self._file_spec)

    def _read(self) -> tuple[str, CarSpec] | None:
        assert self.path is not None
        text, self.fault = "", None
        try:
            text = read_text(self.path, max_bytes=MAX_FILE_BYTES)
            return text, load_car(self.path)
        except InputError as error:
            message = str(error).removeprefix(f"{self.path}: ")
            self.fault = Fault.at(self.path, _line_at_fault(message, text, self._text), message)
            return None

    def _save_over(self, path: Path, wanted: CarSpec, changes: Mapping[str, Any]) -> None:
        if path.exists() and read_text(path, max_bytes=MAX_FILE_BYTES) != self._text:
            raise InputError(f"{path.name} has changed on disk: save again once it has reloaded")
        save_changes(wanted, path, changes, self._text or "format = 1\n")


def _changed(spec: CarSpec, edits: Mapping[str, Any], otherwise: CarSpec) -> CarSpec:
    try:
        return spec.change(edits)
    except InputError:  # they clash with the tuning, and the file has the last word
        return otherwise


def _new_file(name: str) -> Path:
    """A path that nothing has yet, among the user's own cars."""
    folder = data_folder() / "cars"
    stem = "my-" + (re.sub(r"\W+", "-", name)[:40].strip("-") or "car")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: can't be made: {error.strerror}") from None
    paths = (folder / f"{stem}{f'-{n}' if n > 1 else ''}.toml" for n in count(1))
    return first_free(paths).absolute()


def _line_at_fault(message: str, text: str, good_text: str) -> int | None:
    """The parser's line, or the setting's, or failing those the first that has been edited."""
    if stated := re.search(r"\(at line (\d+)", message):
        return int(stated[1])
    setting = re.split(r"[: ]", message, maxsplit=1)[0]
    return line_of(text, setting) or _first_difference(good_text, text)


def _first_difference(old: str, new: str) -> int | None:
    pairs = enumerate(zip_longest(old.splitlines(), new.splitlines()), start=1)
    return next((number for number, (a, b) in pairs if a != b), None) if old and new else None
