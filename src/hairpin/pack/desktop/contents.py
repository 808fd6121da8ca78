"""Which of hairpin's modules, libraries and files a frozen program holds."""

from collections.abc import Collection, Iterator
from importlib.util import find_spec
from pathlib import Path

from hairpin.jit.prebuilt import MANIFEST, load_prebuilt, this_target
from hairpin.jit.sources import PACKAGE
from hairpin.pack.game.usage import Usage, is_installed, module_name, within
from hairpin.pack.targets import find_target

# To bake, read or export some kinds of file.
FOR_FILES = "scipy", "shapely", "trimesh", "DracoPy", "meshopt", "yaml"
_LAB = "hp.test_drive", "hp.RoadTest", "hp.sweep", "hp.Sweep", "hp.save_race_report"
# The parts that are left out, unless the program imports from one or uses one of its names.
OPTIONAL: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(FOR_FILES, ()),
    **dict.fromkeys(("numba", "llvmlite", "hairpin.jit.compiler", "hairpin.pack"), ()),
    **dict.fromkeys(("hairpin.cli", "hairpin.cli.templates", "distributed", "av"), ()),
    "hairpin.app": ("hp.play", "render_mode"),
    "hairpin.app.editor": ("hp.play",),
    "hairpin.app.screens.online": ("hp.play",),
    "hairpin.net": ("hp.play", "hp.Client", "hp.Server", "hp.NetworkError"),
    "hairpin.gym": ("hp.gym",),
    "hairpin.lab": ("hp.play", *_LAB),
    "plotly": ("hp.play", *_LAB),
    "pyarrow": ("hp.record_telemetry", "hp.Telemetry", "telemetry", "hp.sweep", "hp.Sweep"),
}
_FONTS = "Roboto/*", "Inconsolata*", "latex/*.otf", "latex/*.txt"
_SDL = "libSDL2-*", "SDL2.dll", "SDL2.framework/**/*"  # and not its image, mixer or font libraries


def this_core() -> Path:
    """The folder of a core for this machine: the installed one if it matches, or else a build."""
    if installed := load_prebuilt(unless_compiling=False):
        return installed.folder
    from hairpin.pack.build import build_cores

    return build_cores([find_target(this_target())])[0]


def parts_named(usage: Usage) -> set[str]:
    ours = [name for name in usage.imports if within(name, "hairpin")]
    return {
        part
        for part, names in OPTIONAL.items()
        if usage.names.intersection(names) or any(within(name, part) for name in ours)
    }


def modules(parts: Collection[str]) -> list[str]:
    """Ours, with these optional parts, and the installed ones that ours import."""
    usage = Usage()
    files = {module_name(file.relative_to(PACKAGE.parent)): file for file in PACKAGE.rglob("*.py")}
    ours = [name for name in files if _is_held(name, parts) and "lesson_files" not in name]
    ours.remove("hairpin.__main__")
    for name in ours:
        usage.read(files[name])
    others = [name for name in usage.imports if not within(name, "hairpin")]
    return sorted(ours + [name for name in others if _is_held(name, parts) and is_installed(name)])


def data_files(parts: Collection[str], core: Path, baked: Path) -> Iterator[tuple[Path, str]]:
    """Each with the folder that it goes in."""
    for file, folder in _found(PACKAGE, "hairpin", "**/*"):
        is_code = file.suffix in (".py", ".pyc") or file.name == "py.typed"
        is_apart = folder.split("/")[1:2] in (["prebuilt"], ["bindings"], ["lesson_files"])
        if not (is_code or is_apart) and _is_held(folder.replace("/", "."), parts):
            yield file, folder
    yield from _found(core, "hairpin/prebuilt", MANIFEST, "hairpin_core.*")
    yield from _found(baked, "hairpin/prebuilt/baked", "**/*")
    if "hairpin.app" in parts:
        yield from _found_in("imgui_bundle", *(f"assets/fonts/{font}" for font in _FONTS))
        yield from _found_in("imgui_bundle", "libglfw.so.3", "libglfw.3.dylib", "glfw3.dll")
        yield from _found_in("sdl2dll", *(f"dll/{library}" for library in _SDL))
    if "hairpin.app.editor" in parts:  # the whole playground
        from hairpin.game.playground.lessons import lesson_pages

        for folder_of_pages in {page.parent for page in lesson_pages().values()}:
            yield from _found(folder_of_pages, "hairpin/lesson_files", "*.*", "[!_]*/*")


def _is_held(module: str, parts: Collection[str]) -> bool:
    return all(part in parts for part in OPTIONAL if within(module, part))


def _found_in(package: str, *patterns: str) -> Iterator[tuple[Path, str]]:
    if (spec := find_spec(package)) and spec.origin:
        yield from _found(Path(spec.origin).parent, package, *patterns)


def _found(source: Path, destination: str, *patterns: str) -> Iterator[tuple[Path, str]]:
    for file in (file for pattern in patterns for file in sorted(source.glob(pattern))):
        if file.is_file():
            yield file, (destination / file.parent.relative_to(source)).as_posix()
