"""Bakes a game's levels, and finds which modules it then needs, by playing it through twice.

Each play is a process of its own, in a copy of the game. The first bakes all that it meets. The
second has only what the first baked, so it imports just what a packed game would.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from hairpin.pack.game.folder import GameFolder
from hairpin.pack.game.usage import Usage
from hairpin.pack.progress import Progress
from hairpin.util.errors import InputError
from hairpin.util.files.read_write import text_if_readable

STEPS = 2
_PROGRAM = """import sys
started_with = set(sys.modules)
from hairpin.pack.game.play_through import main
main(started_with)"""
_DATA_SUFFIXES = ".toml", ".json", ".yaml", ".yml", ".txt", ".csv", ".ini"
_MOST_DATA_BYTES = 1_000_000
_MOST_TOLD = 3000  # characters of a failed process's output


class Survey(NamedTuple):
    baked: Path  # the folder to ship as `hairpin/prebuilt/baked/`
    levels: list[str]  # their names
    modules: list[str]  # all that were imported once the levels were baked
    icon: Path | None
    notes: list[str]


def survey(game: GameFolder, usage: Usage, core: Path, work: Path, progress: Progress) -> Survey:
    baked, report = work / "baked", work / "report.json"
    words = set(usage.texts)
    for file in game.files:
        if file.suffix.lower() in _DATA_SUFFIXES:
            text = text_if_readable(game.path / file, _MOST_DATA_BYTES)
            words.update(re.findall(r"[\w-]+", text or "") if file.suffix != ".toml" else ())
            words.update(re.findall(r"""["']([\w-]+)["']""", text or ""))
    request = {
        "script": game.script,
        "files": [file.as_posix() for file in game.files],
        "words": sorted(words),
        "names": sorted(usage.names),
        "baked": str(baked),
        "report": str(report),
    }

    def play(name: str, **more: object) -> dict[str, list[str]]:
        folder = game.copy_into(work / name)
        own = {"HAIRPIN_CORE": str(core), "HAIRPIN_BAKED": str(baked)}
        command = [sys.executable, "-P", "-B", "-c", _PROGRAM]
        failure = f"{game.name} was not packed, since a copy of it can't be played through"
        told = "".join(f"\nNote: {note}" for note in game.notes)
        run(
            command,
            folder,
            own | own_folders(work / name),
            failure,
            told,
            json.dumps(request | more),
        )
        found: dict[str, list[str]] = json.loads(report.read_bytes())
        return found

    with progress.step("baking its levels, and playing it through"):
        first = play("first")
    with progress.step("finding what it needs"):
        second = play("second", sources=first["sources"])
    icon = Path(first["icons"][-1]) if first["icons"] else None
    return Survey(baked, first["levels"], second["modules"], icon, first["notes"])


def own_folders(folder: Path) -> dict[str, str]:
    """An environment in which a game finds no cache, and leaves the user's own files alone."""
    return {"HAIRPIN_CACHE": str(folder / ".cache"), "HAIRPIN_DATA": str(folder / ".data")}


def run(
    command: Sequence[str | Path],
    folder: Path,
    environment: Mapping[str, str],
    failure: str,
    advice: str = "",
    given: str = "",
) -> None:
    """Run a program in a folder. If it fails, raise with the end of what it said."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA")}
    if paths := inherited.get("PYTHONPATH"):  # which may start from the present folder
        absolute = (str(Path(path).absolute()) for path in paths.split(os.pathsep))
        inherited["PYTHONPATH"] = os.pathsep.join(absolute)
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=inherited | {"PYTHONIOENCODING": "utf-8", **environment},
            input=given.encode(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
    except OSError as error:
        raise InputError(f"{failure}: {error}") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()[-_MOST_TOLD:]
        raise InputError(f"{failure}:\n{said or f'it ended with code {done.returncode}'}{advice}")
