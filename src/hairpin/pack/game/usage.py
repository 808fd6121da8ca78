"""What a program's source says that it uses. It errs towards too much."""

import ast
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

import hairpin
from hairpin.util.files.read_write import text_if_readable

_MAX_BYTES = 10_000_000
_DYNAMIC_IMPORTS = {"import_module", "__import__", "run_path", "exec", "load_driver"}
_EXPORT = re.compile(r"\.(glb|gltf|obj|svg)\b")
_TRACK_MAKERS = {"Track", "from_points"}
_TRACK_LOADERS = {"load_track", "load_level"}


@dataclass
class Usage:
    imports: set[str] = field(default_factory=set)  # `from a import b` gives "a" and "a.b"
    names: set[str] = field(default_factory=set)  # all attributes and variables, and "hp.NAME"
    texts: set[str] = field(default_factory=set)  # the string constants
    new_tracks: list[str] = field(default_factory=list)  # places where a function makes a track
    exports: bool = False  # it saves a level as a model or a map

    def read(self, file: Path, package: str = "", *, as_program: bool = False) -> None:
        """Add a file. Only `as_program` does its `if __name__ == "__main__":` count."""
        try:
            tree = ast.parse(text_if_readable(file, _MAX_BYTES) or "")
        except (SyntaxError, ValueError, RecursionError):  # then it can't be imported either
            return
        nodes = list(_nodes_that_run(tree, as_program))
        aliases = {"hairpin"}
        for node in nodes:
            match node:
                case ast.Import(names):
                    self.imports |= {one.name for one in names}
                    aliases |= {one.asname for one in names if one.asname and one.name == "hairpin"}
                case ast.ImportFrom(module, names, level):
                    above = package.split(".")[: package.count(".") + 2 - level] if level else []
                    self._add_from(".".join(filter(None, (*above, module))), names)
                case ast.Constant(str(text)):
                    self.texts.add(text)
                case ast.Name(name) | ast.Attribute(_, name):
                    self.names.add(name)
        for node in nodes:
            match node:
                case ast.Attribute(ast.Name(owner), name) if owner in aliases:
                    self.names.add(f"hp.{name}")
                case ast.Call(ast.Name("getattr"), [ast.Name(owner), *_]) if owner in aliases:
                    self.names |= {f"hp.{name}" for name in hairpin.__all__ if name in self.texts}
                case ast.Call(ast.Attribute(_, "save")):
                    self.exports |= bool(_EXPORT.search(ast.unparse(node)))
                case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                    calls = (one for one in ast.walk(node) if isinstance(one, ast.Call))
                    self.new_tracks += [f"{file.name}, line {c.lineno}" for c in calls if _bakes(c)]
        if "hairpin.*" in self.imports:
            self.names |= {f"hp.{name}" for name in hairpin.__all__ if name in self.names}

    def _add_from(self, module: str, names: Sequence[ast.alias]) -> None:
        self.imports |= {module, *(f"{module}.{one.name}".lstrip(".") for one in names)} - {""}
        if module == "hairpin":
            self.names |= {f"hp.{one.name}" for one in names}


def game_usage(folder: Path, script: str) -> Usage:
    """Of a game's script and the modules of its own that it imports, which are not in `imports`."""
    usage = Usage()
    unread = {module_name(file.relative_to(folder)): file for file in sorted(folder.rglob("*.py"))}
    own = {name.partition(".")[0] for name in unread}
    reached = [module_name(Path(script))]
    while reached:
        for name in reached:
            file = unread.pop(name)
            usage.read(file, ".".join(file.relative_to(folder).parent.parts))
        if usage.names & _DYNAMIC_IMPORTS or {"sys", "path"} <= usage.names:
            reached = list(unread)
        else:
            reached = [name for name in unread if any(within(one, name) for one in usage.imports)]
    # The game's folder is last on the path, so a library of the same name would win.
    own = {name for name in own if not is_installed(name)}
    usage.imports = {name for name in usage.imports if name.partition(".")[0] not in own}
    return usage


def module_name(file: Path) -> str:
    """Of a file, by its path from a folder that is imported from."""
    return ".".join(file.with_suffix("").parts).removesuffix(".__init__")


def within(module: str, package: str) -> bool:
    return f"{module}.".startswith(f"{package}.")


def is_installed(module: str) -> bool:
    """Whether a dotted name is that of a module. Nothing is imported to find out."""
    first, *rest = module.split(".")
    try:
        spec = find_spec(first)
    except (ImportError, ValueError):
        return first in sys.modules
    folders = list(spec.submodule_search_locations or ()) if spec else None
    for part in rest:
        spec = PathFinder.find_spec(part, folders) if folders else None
        folders = list(spec.submodule_search_locations or ()) if spec else None
    return spec is not None


def _nodes_that_run(tree: ast.AST, as_program: bool) -> Iterator[ast.AST]:
    waiting = [tree]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, ast.If) and _is_never_true(ast.unparse(node.test), as_program):
            waiting += node.orelse
        else:
            waiting += ast.iter_child_nodes(node)


def _is_never_true(test: str, as_program: bool) -> bool:
    is_main = test == "__name__ == '__main__'"
    return test in ("TYPE_CHECKING", "typing.TYPE_CHECKING") or (is_main and not as_program)


def _bakes(call: ast.Call) -> bool:
    """Whether it may give a track that is not just as some file has it."""
    words = [ast.unparse(one) for one in (call.func, *call.args[:1])]
    called = {word.rpartition(".")[2] for word in words}  # `app.load` calls its first argument
    owner, _, method = words[0].lower().rpartition(".")
    is_changed = method == "change" and any(word in owner for word in ("track", "course", "level"))
    has_options = bool(call.keywords and called & _TRACK_LOADERS)
    return bool(called & _TRACK_MAKERS) or is_changed or has_options
