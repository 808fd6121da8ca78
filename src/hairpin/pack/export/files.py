"""The files of an export, by their names in its folder."""

from collections.abc import Callable, Sequence
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory

from hairpin.api.race.race import Race
from hairpin.content.cars.spec import CarSpec
from hairpin.content.export import model as ground_model
from hairpin.content.formats.model import glb_writer
from hairpin.content.level import Level
from hairpin.jit.prebuilt import this_target
from hairpin.pack.export import tables
from hairpin.pack.export.plugins import plugins
from hairpin.pack.scene_library import BINDINGS, c_tables, scene_library
from hairpin.pack.targets import TARGETS, Target, find_target
from hairpin.util.errors import InputError, brief

Files = dict[str, bytes]

_SPELLINGS = {"c#": "csharp", "cs": "csharp", "javascript": "js"}
_NOT_SOURCES = {"node_modules", "bin", "obj"}  # an editor may make these in a clone


def find_language(name: str) -> str:
    language = _SPELLINGS.get(name.lower(), name.lower())
    if language not in _BINDINGS:
        raise InputError(f"--for must be c, csharp or js, not {brief(name)}")
    return language


def find_targets(language: str, names: Sequence[str]) -> list[Target]:
    """A native export always has this machine's library first, so that its example runs."""
    if language == "js":
        if set(names) - {"wasm", "all"}:
            raise InputError("--for js takes no --target: its WebAssembly runs everywhere")
        return [TARGETS["wasm"]]
    if "wasm" in names:
        raise InputError("for WebAssembly, use --for js")
    native = [name for name in TARGETS if name != "wasm"]
    chosen = [one for name in names for one in (native if name == "all" else [name])]
    return [find_target(name) for name in dict.fromkeys([this_target(), *chosen])]


def export_files(
    race: Race, language: str, targets: Sequence[Target], kinds: Sequence[CarSpec] = ()
) -> Files:
    """`kinds` are more cars that the scene is to be able to add."""
    with TemporaryDirectory() as folder:
        race.save_scene(Path(folder, "race.scene"), kinds=kinds)
        files = {"race.scene": Path(folder, "race.scene").read_bytes()}
    files |= {"level.glb": _level_model(race.track), "LICENSE": _licence()}
    libraries = {target.name: scene_library(target) for target in targets}
    return dict(sorted((files | _sources(language) | _BINDINGS[language](libraries)).items()))


def _for_c(libraries: dict[str, Path]) -> Files:
    files = {"hairpin_tables.h": c_tables().encode()}
    for target, library in libraries.items():
        folder = "" if target == this_target() else f"lib/{target}/"
        files[folder + library.name] = library.read_bytes()
    return files


def _for_csharp(libraries: dict[str, Path]) -> Files:
    files = {"Runtime/Tables.g.cs": tables.csharp().encode(), "LICENSE.md": _licence()}
    return {f"hairpin/{name}": content for name, content in (files | plugins(libraries)).items()}


def _for_js(libraries: dict[str, Path]) -> Files:
    return {
        "hairpin/hairpin.wasm": libraries["wasm"].read_bytes(),
        "hairpin/tables.js": tables.javascript().encode(),
        "hairpin/tables.d.ts": tables.typescript().encode(),
        "hairpin/LICENSE": _licence(),
    }


_BINDINGS: dict[str, Callable[[dict[str, Path]], Files]] = {
    "c": _for_c,
    "csharp": _for_csharp,
    "js": _for_js,
}


def _sources(language: str) -> Files:
    folder = BINDINGS / language
    names = (path.relative_to(folder) for path in folder.rglob("[!.]*") if path.is_file())
    return {
        name.as_posix(): (folder / name).read_bytes()
        for name in names
        if _NOT_SOURCES.isdisjoint(name.parts)
    }


def _level_model(level: Level) -> bytes:
    """Props are left out, since they move: the scene says where to draw them."""
    if level.model and level.model.parts:
        return glb_writer.write_glb(level.model)
    return ground_model.write_glb(Level(level.geometry._replace(props=()), level.route))


def _licence() -> bytes:
    if text := distribution("hairpin").read_text("licenses/LICENSE"):
        return text.encode()
    raise InputError("hairpin's LICENSE is missing from its installation: install it again")
