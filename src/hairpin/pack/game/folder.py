"""A game's folder: which script starts it, and which of its files are handed out."""

import os
import re
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from hairpin.util.errors import InputError
from hairpin.util.files.folder_output import real_folder
from hairpin.util.files.read_write import PathLike, as_path, real_path, text_if_readable
from hairpin.util.user_code.loading import MAX_BYTES as MAX_SCRIPT_BYTES

MANIFEST = "hairpin-pack.json"  # every pack has one
RUNTIME = "_internal"  # the folder of a desktop pack that holds all but the program
GAME_FILES = "game-files"  # in `RUNTIME`. No module can have this name
MAX_FILES, MAX_BYTES = 20_000, 4_000_000_000
MAX_TOML_BYTES = 50_000_000  # of one that is searched
_USUAL_SCRIPTS = "game.py", "main.py"
_TOML_TEXT = re.compile(r"""^[^#\n=]*=[ \t]*(["'])(.*?)\1""", re.MULTILINE)  # key = "text"
_IGNORED_NAMES = re.compile(
    r"\..*|.*(~|\.py[co]|\.egg-info|\.blend\d+)|__pycache__|__MACOSX|node_modules|venv"
    r"|site-packages|Thumbs\.db|desktop\.ini"
)
# A folder with one of these in it is an environment, a cache, a pack, or PyInstaller's work.
_MARKER_FILES = (
    *("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", MANIFEST, f"{RUNTIME}/{MANIFEST}"),
    *("base_library.zip", f"{RUNTIME}/base_library.zip"),
)


@dataclass
class GameFolder:
    """`files` are relative to `path`. `notes` say what was left out that the game might miss."""

    path: Path
    script: str
    files: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.path.name

    def copy_into(self, parent: Path) -> Path:
        """The copy has the same name, since a game's title and saved progress go by that."""
        for file in self.files:
            (copy := parent / self.name / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.path / file, copy)
        return parent / self.name


def read_game_folder(given: PathLike) -> GameFolder:
    path = real_folder(given)
    if path.is_file():
        raise InputError(f"{given} is a file: give the game's folder, {as_path(given).parent}")
    if not path.is_dir():
        raise InputError(f"{given}: there is no such folder. `hairpin new FOLDER` starts a game")
    if (path / RUNTIME / MANIFEST).is_file():
        raise InputError(f"{given} is a packed game: give the folder that it was packed from")
    try:
        game, size = GameFolder(path, _find_script(path, given)), 0
        for file in _walk(game, path, (path,)):
            game.files.append(file.relative_to(path))
            size += file.stat().st_size
            if len(game.files) > MAX_FILES or size > MAX_BYTES:
                limit = f"{MAX_FILES:,} files and {MAX_BYTES / 1e9:g} GB"
                raise InputError(f"{given} is over the limit of {limit}: is it only the game?")
    except OSError as error:
        raise InputError(f"{error.filename}: can't be read: {error.strerror}") from None
    if Path(game.script) not in game.files:
        raise InputError(f"{given}: {game.script} is a link that leads out of the folder")
    return game


def full_paths(game: GameFolder, texts: Iterable[str]) -> list[str]:
    """A note for each file or folder named by its full path, in `texts` or in a TOML file.

    They work on the maker's machine, so no play-through can find them out.
    """
    named = set(texts)
    for file in game.files:
        if file.suffix.lower() == ".toml":
            text = text_if_readable(game.path / file, MAX_TOML_BYTES) or ""
            named |= {path.replace("\\\\", "\\") for _, path in _TOML_TEXT.findall(text)}
    return [
        f"the game names {text} by its full path, which players won't have"
        for text in sorted(named)
        if _is_full_path(text)
    ]


def _is_full_path(text: str) -> bool:
    """A text such as "/" or "~" is more often a separator or a sign."""
    if len(Path(text).parts) < 2 or "\0" in text:
        return False
    path = os.path.expanduser(text)  # noqa: PTH111 (pathlib's may raise)
    return Path(path).is_absolute() and os.path.lexists(path)


def _find_script(path: Path, given: PathLike) -> str:
    names = sorted(file.name for file in path.iterdir() if file.suffix == ".py")
    games = [name for name in names if not _IGNORED_NAMES.fullmatch(name) and _is_game(path / name)]
    usual = [name for name in _USUAL_SCRIPTS if name in games]
    if usual or len(games) == 1:
        return (usual or games)[0]
    if games:
        raise InputError(f"{given}: {', '.join(games)} could each be the game: name one game.py")
    if not names:
        raise InputError(f"{given} has no game.py. `hairpin new FOLDER` starts a game")
    raise InputError(
        f"{given}: no script there has `async def main(app)` or hooks. "
        "To freeze a program with a window of its own, run `pyinstaller` on it"
    )


def _is_game(script: Path) -> bool:
    from hairpin.game.app.game_file import has_main
    from hairpin.game.script_file import CHECKS, HOOKS  # it loads the core, which is slow

    if (text := text_if_readable(script, MAX_SCRIPT_BYTES)) is None:
        return script.name in _USUAL_SCRIPTS  # running it will say what is wrong
    hook = rf"^((def |from .* import .*)({'|'.join(HOOKS)})\b|from .* import .*\bmain\b)"
    if has_main(script) or re.search(hook, text, re.MULTILINE):
        return True
    has_own_loop = re.search(r"\b(World|Timing)\(", text)
    return not has_own_loop and bool(re.search(rf"^({'|'.join(CHECKS)}) *[:=]", text, re.MULTILINE))


def _walk(game: GameFolder, folder: Path, parents: tuple[Path, ...]) -> Iterator[Path]:
    """A link is followed only to what is handed out anyway."""
    for entry in sorted(folder.iterdir()):
        if _is_left_out(entry):
            continue
        real, name = real_path(entry), entry.relative_to(game.path).as_posix()
        within = [one for one in (real, *real.parents) if game.path in one.parents]
        if real in parents:
            game.notes.append(f"{name} is left out: it is a link to a folder that holds it")
        elif not within or any(map(_is_left_out, within)):
            game.notes.append(f"{name} is left out: it is a link that leads out of the game")
        elif entry.is_dir():
            yield from _walk(game, entry, (*parents, real))
        elif entry.is_file():
            entry.open("rb").close()  # so that one which can't be read is refused now
            yield entry


def _is_left_out(path: Path) -> bool:
    if _IGNORED_NAMES.fullmatch(path.name) or any(
        os.path.lexists(path / mark) for mark in _MARKER_FILES
    ):
        return True
    if path.suffix.lower() == ".zip" and path.is_file():
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            return any(name.endswith(MANIFEST) for name in archive.namelist())
    return False
