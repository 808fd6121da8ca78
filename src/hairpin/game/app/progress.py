"""A game's saved progress: a dict of plain values, kept as JSON in the user's data folder."""

import json
import os
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import decode_text, explaining_failure, read_bytes, write_file
from hairpin.util.files.user_folders import first_free

FORMAT = 1
MAX_BYTES = 1_000_000
_DEEPEST = 20


def progress_path(data_folder: Path, game: str) -> Path:
    """The prefix keeps a name clear of those that Windows reserves, such as "con"."""
    return data_folder / "games" / f"progress-{game}.json"


class Progress(dict[str, Any]):
    """It refuses a value that can't be saved, at the line that gave it."""

    def __setitem__(self, key: str, value: Any) -> None:
        _plain({key: value}, "app.progress")
        super().__setitem__(key, value)

    def setdefault(self, key: str, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def update(self, *given: Any, **named: Any) -> None:
        _plain(values := dict(*given, **named), "app.progress")
        super().update(values)


class ProgressFile:
    """Until it is opened, nothing is read or saved."""

    def __init__(self) -> None:
        self.values = Progress()
        self.path: Path | None = None
        self._problem: str | None = None
        self._told: str | None = None
        self._saved = ""

    def open(self, path: Path) -> None:
        self.path = path
        if os.path.lexists(path):
            self._read(path)
        self._saved = self._as_text()

    def take_problem(self) -> str | None:
        """What to tell the player. The same is never told twice in a row."""
        is_news, self._told = self._problem != self._told, self._problem
        return self._problem if is_news else None

    def save(self) -> None:
        """Write the values, if they have changed. If that fails, the next call tries again."""
        text = self._as_text()
        if self.path is None or text == self._saved:
            return
        try:
            with explaining_failure(self.path):
                self.path.parent.mkdir(parents=True, exist_ok=True)
            write_file(self.path, text)
        except InputError as error:
            self._problem = f"Progress has not been saved: {error}"
        else:
            self._saved = text

    def _as_text(self) -> str:
        text = json.dumps({"format": FORMAT, "progress": _plain(self.values, "app.progress")})
        if len(text) >= MAX_BYTES:
            raise InputError(f"app.progress is over the limit of {MAX_BYTES / 1e6:g} MB")
        return text + "\n"

    def _read(self, path: Path) -> None:
        try:
            data = read_bytes(path, max_bytes=MAX_BYTES)
        except InputError as error:  # it may be whole, and only locked
            self._leave_alone(str(error))
            return
        try:
            stored = json.loads(decode_text(data, path))
            if type(stored["format"]) is int and stored["format"] > FORMAT:
                self._leave_alone(f"{path} is from a newer hairpin")
            elif stored["format"] == FORMAT and isinstance(stored["progress"], dict):
                self.values.update(_plain(stored["progress"], "app.progress"))
            else:
                self._set_aside(path)
        except (ValueError, TypeError, KeyError, RecursionError):
            self._set_aside(path)

    def _set_aside(self, path: Path) -> None:
        kept = first_free(path.with_name(f"{path.name}.damaged-{n}") for n in count(1))
        try:
            path.rename(kept)
        except OSError:
            self._leave_alone(f"{path} is damaged")
        else:
            self._problem = f"The saved progress was damaged, so it starts afresh. Kept as {kept}"

    def _leave_alone(self, reason: str) -> None:
        self.path = None
        self._problem = f"{reason}. It is left alone, so no progress will be saved."


def _plain(value: object, where: str, depth: int = 0) -> Any:
    """As JSON holds it. A key that JSON would turn into text is refused, not changed."""
    if depth > _DEEPEST:
        raise InputError(f"app.progress is nested more than {_DEEPEST} deep, or holds itself")
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, list | tuple):
        return [_plain(part, f"{where}[{n}]", depth + 1) for n, part in enumerate(value)]
    if not isinstance(value, dict):
        wanted = "numbers, text, True, False, None, lists and dicts"
        advice = ": give its to_data()" if hasattr(value, "to_data") else ""
        raise InputError(f"{where} can hold {wanted}, but not {brief(value)}{advice}")
    for key in value:
        if not isinstance(key, str):
            raise InputError(f"the keys of {where} must be text, not {brief(key)}")
    return {key: _plain(part, f"{where}[{key!r}]", depth + 1) for key, part in value.items()}
