"""What PyInstaller's spec file runs, in a process of its own, to make a packed game's program."""

import json
import re
import sys
from pathlib import Path
from typing import Any, TypeAlias

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.utils.hooks import collect_data_files

from hairpin.pack.desktop.hooks import get_hook_dirs
from hairpin.pack.desktop.shrink import shrunk
from hairpin.pack.game.folder import RUNTIME

Entry: TypeAlias = tuple[str, str, str]  # where it goes, where it comes from, and its kind

# Every desktop has these, and its graphics driver works only with its own versions of them.
_THE_PLAYERS_OWN = re.compile(
    r"lib(GL|EGL|OpenGL|vulkan|drm|gbm|glapi|X|xcb|xkb|wayland|asound|pulse"
    r"|stdc\+\+|gcc_s|mvec|bsd|md\.)"
)
_SYSTEM_FOLDERS = "/lib", "/usr/lib"


def freeze(plan_file: str) -> None:
    """Also writes "sources.json" beside the plan: each file that went into the program."""
    plan, work = json.loads(Path(plan_file).read_bytes()), Path(plan_file).parent
    found = Analysis(
        [plan["launcher"]],
        hiddenimports=plan["imports"],
        excludes=plan["excludes"],
        hookspath=get_hook_dirs(),
        hooksconfig={"hairpin": {"chosen": plan}},
    )
    binaries = [entry for entry in found.binaries if not _is_the_players_own(entry)]
    data = [*found.datas, *_unclaimed_data(found, plan["packages"])]
    data = [entry for entry in data if not _is_needless_link(entry)]
    # This file of a library's metadata says where on the maker's disk it was installed from.
    data = [entry for entry in data if not entry[0].endswith("direct_url.json")]
    sources = [source for _, source, kind in (*found.pure, *binaries, *data) if kind != "SYMLINK"]
    (work / "sources.json").write_text(json.dumps(sources), encoding="utf-8")

    is_windows = sys.platform == "win32"
    program = EXE(
        PYZ(found.pure),
        found.scripts,
        [("X utf8", None, "OPTION")] * (not is_windows),  # a launcher may give it no locale
        exclude_binaries=True,
        name="program",
        console=not is_windows,
        icon=plan["icon"] if is_windows else None,
        contents_directory=RUNTIME,
        upx=False,
    )
    if sys.platform == "linux":
        binaries = [
            (name, str(shrunk(name, Path(source), work / "shrunk" / name)), kind)
            for name, source, kind in binaries
        ]
    COLLECT(program, binaries, data, name="program", upx=False)


def _is_the_players_own(entry: Entry) -> bool:
    name, source, _ = entry
    return source.startswith(_SYSTEM_FOLDERS) and bool(_THE_PLAYERS_OWN.match(name))


def _is_needless_link(entry: Entry) -> bool:
    """A Linux wheel finds its own libraries, and a zip file would store each link as a copy."""
    _, target, kind = entry
    is_wheels = re.match(r"[^/]+\.libs/|imgui_bundle/|sdl2dll/", target)
    return kind == "SYMLINK" and sys.platform == "linux" and bool(is_wheels)


def _unclaimed_data(found: Any, packages: list[str]) -> list[Entry]:
    """The files of each of the game's packages for which no hook has chosen any."""
    claimed = {Path(name).parts[0] for name, _, _ in found.datas}
    return [
        (str(Path(folder, Path(source).name)), source, "DATA")
        for package in packages
        if package not in claimed
        for source, folder in collect_data_files(package, excludes=["**/*.pyi", "**/tests"])
    ]
