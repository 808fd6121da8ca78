"""`pack_desktop`: from a game's folder to one that runs with no Python.

OUT/NAME                         the program, which starts at `cli/packed.py`
OUT/licenses/
OUT/_internal/                   Python, the libraries, the core and the baked levels
OUT/_internal/game-files/NAME/   the game, as its maker wrote it
"""

import json
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from hairpin.pack.desktop import contents
from hairpin.pack.desktop.destination import (
    check_destination,
    files_in,
    replacing_folder,
    write_manifest,
)
from hairpin.pack.game import survey
from hairpin.pack.game.folder import GAME_FILES, RUNTIME, GameFolder, full_paths, read_game_folder
from hairpin.pack.game.usage import Usage, game_usage, is_installed, within
from hairpin.pack.progress import Progress
from hairpin.util.errors import InputError, brief
from hairpin.util.extras import MissingExtraError
from hairpin.util.files.folder_output import real_folder
from hairpin.util.files.read_write import PathLike

_NEEDED = "PyInstaller", "moderngl", "imgui_bundle", "sdl2", "soundfile", "uharfbuzz"
_LAUNCHER = "from hairpin.cli.packed import main\n\nmain({script!r})\n"
_SPEC = "from hairpin.pack.desktop.freeze import freeze\n\nfreeze({plan!r})\n"
# Our libraries import these if they can, and do as well without.
_SPARE = (
    *("tkinter", "readline", "ssl", "_ssl", "_hashlib", "pydoc_data", "numpy.f2py"),
    *("PIL._avif", "PIL._imagingtk", "zstandard._cffi", "zstandard.backend_cffi"),
)
_USERS_OF_SPARE = (
    *("tkinter", "turtle", "readline", "PIL", "ssl", "hashlib", "hmac", "asyncio"),
    *("http", "urllib", "smtplib", "ftplib", "imaplib", "poplib", "xmlrpc"),
)


class Pack(NamedTuple):
    folder: Path
    program: Path
    size: int  # bytes
    levels: list[str]  # the names of those that were baked
    notes: list[str]


def pack_desktop(folder: PathLike, out: PathLike, include: Sequence[str] = ()) -> Pack:
    """`include` names modules to pack even though the game is not seen to import them."""
    game, destination = read_game_folder(folder), real_folder(out)
    _check(game, destination, include)
    from hairpin.pack.desktop.libraries import LICENCES, write_licences  # it needs the extra

    program = game.name + ".exe" * (sys.platform == "win32")
    core = contents.this_core()
    with (
        replacing_folder(destination) as new,
        TemporaryDirectory(prefix="hairpin-", ignore_cleanup_errors=True) as temporary,
        Progress(f"Packing {game.name}", survey.STEPS + 3) as progress,
    ):
        work = real_folder(temporary)
        usage = game_usage(game.copy_into(work / "read"), game.script)
        found = survey.survey(game, usage, core, work, progress)
        notes = game.notes + found.notes + full_paths(game, usage.texts)
        with progress.step("freezing it"):
            plan = _plan(usage, found, include, notes) | {"core": str(core)}
            sources = _freeze(plan, f"{GAME_FILES}/{game.name}/{game.script}", work, new)
            next(new.glob("program*")).rename(new / program)
        with progress.step("adding the licences"):
            for name in write_licences(new / LICENCES, sources):
                notes.append(f"no licence was found for {name}: look it up, and hand it out too")
        with progress.step("playing the packed game through"):
            played = game.copy_into(new / RUNTIME / GAME_FILES)
            failure = f"{game.name} was not kept, since it fails once it is packed"
            advice = "\nIf it lacks a module, name that with --include"
            command: list[str | Path] = [new / program, "--bot", "--json"]
            survey.run(command, work, survey.own_folders(work), failure, advice)
            shutil.rmtree(played)  # with whatever it has written there
            game.copy_into(played.parent)
        write_manifest(new, program=program)
    size = sum((destination / name).lstat().st_size for name in files_in(destination))
    return Pack(destination, destination / program, size, found.levels, notes)


def _check(game: GameFolder, destination: Path, include: Sequence[str]) -> None:
    if game.path.is_relative_to(destination):
        raise InputError(f"{destination} holds the game itself: choose a new folder for the pack")
    if game.name.lower() in (RUNTIME, "licenses", ""):
        raise InputError(f"a packed game can't be named {brief(game.name)}: rename its folder")
    check_destination(destination)
    if missing := [name for name in _NEEDED if not is_installed(name)]:
        raise MissingExtraError(
            f"packing a game needs hairpin's `pack` extra (there is no {missing[0]}). "
            'Install it with: pip install "hairpin[pack]"'
        )
    for name in include:
        if not is_installed(name):
            raise InputError(f"there is no module {brief(name)} to include")


def _plan(
    usage: Usage, found: survey.Survey, include: Sequence[str], notes: list[str]
) -> dict[str, Any]:
    """What to freeze: what the source names, and what was imported as the bot played."""
    from hairpin.pack.desktop.libraries import unneeded

    played = {name for name in found.modules if not within(name, "hairpin.pack")}
    parts = {"hairpin.app", "hairpin.cli", *contents.parts_named(usage)}
    parts |= {part for part in contents.OPTIONAL if part in played or part in include}
    # The editor and a server's guest meet tracks that we can't know of.
    if usage.new_tracks or usage.exports or parts & {"hairpin.app.editor", "hairpin.net"}:
        parts |= {*contents.FOR_FILES}
    if usage.new_tracks:
        notes.append(f"it holds SciPy and Shapely, to bake the track made at {usage.new_tracks[0]}")
    elif "scipy" in parts and not any(within(name, "scipy") for name in (*usage.imports, *include)):
        notes.append("it holds SciPy, since it needs that even with its levels baked")

    ours = contents.modules(parts)
    named = {name for name in (*usage.imports, *include) if not within(name, "hairpin")}
    tops = {name.partition(".")[0] for name in named} - sys.stdlib_module_names
    notes += [
        f"the game imports {top}, which isn't installed"
        for top in sorted(tops)
        if not is_installed(top)
    ]
    packages = sorted(filter(is_installed, tops - {name.partition(".")[0] for name in ours}))
    may_need_spare = (
        packages
        or any(within(name, user) for name in named for user in _USERS_OF_SPARE)
        or parts & {"hairpin.net", "scipy"}
    )
    spare = [] if may_need_spare else list(_SPARE)
    imports = [name for name in named | played if not any(within(name, one) for one in spare)]
    return {
        "parts": sorted(parts),
        "imports": sorted(filter(is_installed, imports)),
        "packages": packages,
        "excludes": unneeded([*ours, *played, "sdl2dll"], named) + spare,
        "baked": str(found.baked),
        "icon": found.icon and str(found.icon),
    }


def _freeze(plan: dict[str, Any], script: str, work: Path, folder: Path) -> list[Path]:
    """Make the folder, and return the files that it was made from."""
    launcher, plan_file, spec = work / "launcher.py", work / "plan.json", work / "program.spec"
    launcher.write_text(_LAUNCHER.format(script=script), encoding="utf-8")
    plan_file.write_text(json.dumps(plan | {"launcher": str(launcher)}), encoding="utf-8")
    spec.write_text(_SPEC.format(plan=str(plan_file)), encoding="utf-8")
    command: list[str | Path] = [sys.executable, "-P", "-m", "PyInstaller", spec]
    command += ["--log-level", "WARN", "--workpath", work / "build", "--distpath", folder.parent]
    own = {"HAIRPIN_CORE": plan["core"], "PYINSTALLER_CONFIG_DIR": str(work / "pyinstaller")}
    survey.run(command, work, own, "PyInstaller failed")
    (folder.parent / "program").rename(folder)
    sources = [Path(name) for name in json.loads((work / "sources.json").read_bytes()) if name]
    # Conda's Python has its own C runtime. Wine's lacks what NumPy needs, and looks only here.
    if (runtime := Path(sys.base_prefix, "ucrtbase.dll")).is_file():
        shutil.copyfile(runtime, folder / runtime.name)
        sources.append(runtime)
    return sources
