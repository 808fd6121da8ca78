"""PyInstaller runs this for any program that imports hairpin.

Left to itself it would follow every import in hairpin, to all that is installed. So it is told to
follow none of the optional ones, and is then given those that the program needs. A program's own
imports of the same libraries are followed as usual.
"""

from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from PyInstaller.config import CONF
from PyInstaller.utils.hooks import (
    collect_data_files,
    collect_dynamic_libs,
    copy_metadata,
    get_hook_config,
)

from hairpin.content.caches import collecting
from hairpin.pack.desktop import contents
from hairpin.pack.desktop.libraries import unneeded
from hairpin.pack.game.usage import Usage

excludedimports = list(contents.OPTIONAL)


def hook(api: Any) -> None:
    """`hairpin pack` has made the choices already, and gives them in `hooksconfig`."""
    graph, given = api.module_graph, get_hook_config(api, "hairpin", "chosen")
    chosen = given or _choose(graph)
    api.add_imports(*(modules := contents.modules(chosen["parts"])))
    if not given:
        _exclude_unneeded(graph, modules)
    files = contents.data_files(chosen["parts"], Path(chosen["core"]), Path(chosen["baked"]))
    api.add_datas([(str(file), folder) for file, folder in files])
    if graph.find_node("panda3d.core"):
        _add_panda3d(api)


def _exclude_unneeded(graph: Any, ours: list[str]) -> None:
    """SciPy would bring in Dask, and Dask Numba. The program's own imports are found by now."""
    theirs = [str(node.identifier) for node in graph.iter_graph() if node.filename]
    theirs += [loader.module for loader in entry_points(group="panda3d.loaders")]
    for name in unneeded([*ours, "sdl2dll"], theirs):
        if graph.find_node(name) is None:
            graph.lazynodes[name] = None  # as its own `excludes` does


def _add_panda3d(api: Any) -> None:
    """It has no hook of its own, and finds its display, settings and model loaders as it runs."""
    api.add_binaries(collect_dynamic_libs("panda3d"))
    api.add_datas(collect_data_files("panda3d", includes=["etc/*", "models/**/*"]))
    for loader in entry_points(group="panda3d.loaders"):
        api.add_imports(loader.module)
        api.add_datas(copy_metadata(loader.dist.name) if loader.dist else [])


def _choose(graph: Any) -> dict[str, Any]:
    """We can't tell which files such a program loads, so it can read and bake any."""
    usage = Usage()
    for node in graph.iter_graph():
        file = Path(node.filename or "")
        is_ours = str(node.identifier).partition(".")[0] == "hairpin"
        is_source = file.suffix in (".py", ".pyw") and file.is_file()
        if is_source and not is_ours and b"hairpin" in file.read_bytes():
            usage.read(file, as_program=True)
    with collecting(baked := Path(CONF["workpath"], "hairpin-baked")):
        parts = contents.parts_named(usage) | set(contents.FOR_FILES)
    return {"parts": parts, "core": contents.this_core(), "baked": baked}
