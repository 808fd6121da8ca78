"""Models in a replay: each file once, and what a game has shown them at.

A file is known by a name that has no folder in it. A game's model is stored as what it follows, so
it needs a new note only when the game changes one of its fields.
"""

import logging
from collections.abc import Callable, Iterable, Mapping
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from hairpin.content.cars.spec import CarSpec
from hairpin.content.formats.model.load import load_object
from hairpin.content.formats.model.stored import store_model
from hairpin.content.model import ModelFile, StoredModel
from hairpin.record.replay.game_data import History, Note
from hairpin.record.replay.packing import finite
from hairpin.util.errors import InputError

MAX_BYTES = 100_000_000  # of all the models in one replay, once they are packed
_log = logging.getLogger("hairpin")


class PlacedModel(NamedTuple):
    """With nothing to follow, `offset` is its position."""

    file: ModelFile
    follows: str  # "car", "prop", "trigger" or ""
    id: int  # of the prop or the trigger; or the car's index in the race
    offset: tuple[float, float, float]
    heading: float
    spin: float
    scale: tuple[float, float, float]
    colour: tuple[float, float, float, float]


ShownModels: TypeAlias = Callable[[], Mapping[int, PlacedModel]]  # each keeps its key


class ModelWatcher:
    def __init__(self, shown: ShownModels) -> None:
        self._shown = shown
        self._names: dict[Path, str] = {}
        self._size = 0
        self._files: list[bytes] = []
        self._known: Mapping[int, PlacedModel] = {}
        self._is_whole = False
        self._notes: list[Note] = []

    @property
    def has_news(self) -> bool:
        return self._shown() != self._known

    def with_stored_model(self, spec: CarSpec) -> CarSpec:
        """A car's settings, with its model's name in the replay in place of its path."""
        if spec.appearance.model is None:
            return spec
        name = self._store(Path(spec.appearance.model))
        appearance = spec.appearance.model_copy(update={"model": name})
        return spec.model_copy(update={"appearance": appearance})

    def sample(self, time: float) -> None:
        shown, known = self._shown(), self._known
        changes: dict[int, Note | None] = dict.fromkeys(key for key in known if key not in shown)
        for key, model in shown.items():
            if model != known.get(key):
                assert isinstance(model.file, Path)
                changes[key] = model._asdict() | {"file": self._store(model.file)}
        if changes or self._is_whole:
            self._notes.append({"time": time, "changes": changes, "whole": self._is_whole})
        self._known, self._is_whole = shown, False

    def start_again(self) -> None:
        """After a rewind, what was last noted may have been undone. The files stay."""
        self._known, self._is_whole = {}, True

    def take(self) -> list[tuple[str, object]]:
        """The new messages, each with its topic."""
        taken: list[tuple[str, object]] = [("model_file", data) for data in self._files]
        if self._notes:
            taken.append(("models", self._notes))
        self._files, self._notes = [], []
        return taken

    def _store(self, path: Path) -> str:
        if path not in self._names:
            names = (f"{path.stem}{f'-{n}' * (n > 1)}{path.suffix}" for n in count(1))
            self._names[path] = next(name for name in names if name not in self._names.values())
            if path.is_absolute():  # a car from elsewhere has only a name, which is never opened
                try:
                    self._add_file(store_model(self._names[path], load_object(path)))
                except InputError as error:
                    _log.warning("hairpin: the replay lacks a model: %s", error)
        return self._names[path]

    def _add_file(self, model: StoredModel) -> None:
        if self._size + len(model.data) > MAX_BYTES:
            raise InputError(f"{model}: a replay holds {MAX_BYTES / 1e6:g} MB of models at most")
        self._size += len(model.data)
        self._files.append(model.name.encode(errors="replace") + b"\0" + model.data)


class ModelHistory:
    def __init__(self, files: Iterable[bytes], notes: Iterable[Note]) -> None:
        self.files: dict[str, StoredModel] = {}  # a car's is under its `appearance.model`
        for message in files:
            name, data = message.split(b"\0", 1)
            self.files[name.decode()] = StoredModel(name.decode(), data)
        self._history = History(notes, self._read)

    def at(self, time: float) -> list[PlacedModel]:
        """Those of the game, whether or not what they follow exists at that time."""
        self._history.go_to(time)
        return list(self._history.values.values())

    def _read(self, time: float, key: str, data: Any) -> PlacedModel | None:
        if data["file"] not in self.files:  # it was left out, or its chunk is damaged
            return None
        offset, scale = _numbers(data["offset"], 3), _numbers(data["scale"], 3)
        colour = _numbers(data["colour"], 4)
        heading, spin = _numbers([data["heading"], data["spin"]], 2)
        place = str(data["follows"]), int(data["id"])
        return PlacedModel(self.files[data["file"]], *place, offset, heading, spin, scale, colour)


def _numbers(data: Any, count: int) -> Any:
    return tuple(finite(data).reshape(count).tolist())
