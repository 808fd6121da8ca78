"""Which installed libraries a packed game may draw on, and the licences of those that it holds."""

import csv
import json
import re
import shutil
import subprocess
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

LICENCES = "licenses"  # the folder
_LICENCE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_ALWAYS_HELD = "hairpin", "pyinstaller"  # the first may be editable, and list no files
_INTRODUCTION = """\
This program holds the software below. Each line's licences are in the folder that it names.
The game's own files are its maker's.

"""


def unneeded(ours: Iterable[str], games: Iterable[str]) -> list[str]:
    """The installed top-level modules that neither hairpin's imports nor the game's depend on.

    Libraries try to import much that they don't need, such as Matplotlib and IPython. The game's
    own keep their extras, since we don't know how it uses them.
    """
    owners = defaultdict[str, set[str]](set)
    for installed in metadata.distributions():
        if not (name := installed.metadata.get_all("Name", [""])[0]):
            continue  # what an interrupted install has left
        for file in _files_of(installed):
            if file.endswith((".py", ".so", ".pyd")):
                owners[re.split(r"[/.]", file)[0]].add(name)

    def owning(modules: Iterable[str]) -> set[str]:
        tops = {name.partition(".")[0] for name in modules}
        return {canonicalize_name(owner) for top in tops for owner in owners.get(top, ())}

    known = owning(ours) | {"hairpin"}
    needed = known | _with_dependencies(known - {"hairpin"}, extras=False)
    needed |= _with_dependencies(owning(games) - known, extras=True)
    modules = (top for top in owners if top.isidentifier() and top not in sys.stdlib_module_names)
    return sorted(top for top in modules if not owning([top]) & needed)


def _with_dependencies(names: set[str], extras: bool) -> set[str]:
    found, waiting = set[str](), [(name, extras) for name in names]
    while waiting:
        name, with_extras = waiting.pop()
        if name in found and not with_extras:
            continue
        with suppress(metadata.PackageNotFoundError, InvalidRequirement):
            is_new = name not in found
            found.add(name)
            for needed in map(Requirement, metadata.requires(name) or ()):
                if with_extras or not needed.marker or needed.marker.evaluate({"extra": ""}):
                    waiting.append((canonicalize_name(needed.name), is_new and bool(needed.extras)))
    return found


def write_licences(folder: Path, sources: Collection[Path]) -> list[str]:
    """Of all that the files came from. Returns the names of whatever has no licence."""
    unowned = {_real(source.parent) / source.name for source in sources}
    licences = {f"python-{sys.version.split()[0]}": _pythons_licence()}
    declared = {}  # for a library that names its licence, and has no text of it
    for root in dict.fromkeys(_real(Path(entry)) for entry in sys.path):
        held = {file.relative_to(root).as_posix() for file in unowned if file.is_relative_to(root)}
        for installed in metadata.distributions(path=[str(root)]):
            files = _files_of(installed)
            if held.isdisjoint(files) and str(installed.name).lower() not in _ALWAYS_HELD:
                continue
            unowned -= {root / file for file in held.intersection(files)}
            name = f"{installed.name}-{installed.version}"
            declared[name] = _declared_licence(installed)
            licences[name] = {
                re.sub(r"^.*\.dist-info/(licenses/)?", "", file): root / file
                for file in files
                if _LICENCE.search(file) and _is_text(root / file)
            }
    libraries = [file.resolve() for file in unowned if re.search(r"\.(so|dll|dylib)\b", file.name)]
    for name, texts in _of_system_packages(libraries):
        licences[name] = {text.name: text for text in texts}

    lines = []
    for name, files_named in sorted(licences.items(), key=lambda item: item[0].lower()):
        lines.append(name if files_named else f"{name}: {declared.get(name) or 'none was found'}")
        for relative, source in files_named.items():
            copy = folder / name / relative.replace("../", "")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
    (folder / "README.txt").write_text(_INTRODUCTION + "\n".join(lines) + "\n", encoding="utf-8")
    return [name for name, texts in licences.items() if not (texts or declared.get(name))]


@cache
def _real(folder: Path) -> Path:
    return folder.resolve()


def _files_of(installed: metadata.Distribution) -> list[str]:
    """As `installed.files`, which takes seconds for a whole environment."""
    if (record := installed.read_text("RECORD")) is None:
        return [file.as_posix() for file in installed.files or ()]
    return [row[0] for row in csv.reader(record.splitlines()) if row]


def _declared_licence(installed: metadata.Distribution) -> str:
    def fields(*names: str) -> list[str]:
        return [value for name in names for value in installed.metadata.get_all(name, [])]

    classes = [
        one.rpartition(":: ")[2] for one in fields("Classifier") if one.startswith("License")
    ]
    named = [*fields("License-Expression", "License"), *classes]
    return ", ".join([named[0], *fields("Home-page")]) if named else ""


def _is_text(path: Path) -> bool:
    is_code = path.suffix in (".py", ".pyc", ".pyi", ".so", ".pyd")
    return path.is_file() and not is_code and "demos_assets" not in path.parts


def _pythons_licence() -> dict[str, Path]:
    folders = sysconfig.get_path("stdlib"), sys.base_prefix
    return {file.name: file for folder in folders for file in Path(folder).glob("LICENSE*.txt")}


def _of_system_packages(libraries: list[Path]) -> Iterator[tuple[str, list[Path]]]:
    """The libraries that Python itself is linked with, by conda's, Debian's or RPM's records."""
    left = set(libraries)
    for record in sorted(Path(sys.base_prefix, "conda-meta").glob("*.json")):
        package = json.loads(record.read_bytes())
        owned = {Path(sys.base_prefix, file).resolve() for file in package.get("files", ())}
        if left & owned:
            left -= owned
            texts = Path(package.get("extracted_package_dir", ""), "info", "licenses").rglob("*")
            yield f"{package['name']}-{package['version']}", list(filter(Path.is_file, texts))
    for library in sorted(left):
        is_pythons = re.match(r"(lib)?python\d|hairpin_core|.*\.cpython-", library.name)
        if is_pythons or "lib-dynload" in library.parts:
            continue
        if found := _ask("dpkg-query", "--search", f"*/{library.parent.name}/{library.name}"):
            name = found[0].partition(":")[0]
            yield name, list(Path("/usr/share/doc", name).glob("copyright"))
        else:
            found = _ask("rpm", "--query", "--licensefiles", "--file", str(library))
            yield library.name, list(filter(Path.is_file, map(Path, found)))


def _ask(*command: str) -> list[str]:
    if not shutil.which(command[0]):
        return []
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    return [] if done.returncode else done.stdout.splitlines()
