"""What can be told of a game's script without running it."""

import ast
import re
from pathlib import Path

from hairpin.util.errors import InputError
from hairpin.util.files.read_write import PathLike, as_path, read_text
from hairpin.util.user_code.loading import MAX_BYTES, showable

# A `main(app)` that lacks its `async` is a game too, and is told so.
_MAIN = re.compile(r"^(async def main\(\s*\w|def main\(\s*app\b)", re.MULTILINE)
_LONGEST_ID = 60


def has_main(path: PathLike) -> bool:
    """Whether a script is a whole game, with `async def main(app)`, and not a file of hooks."""
    text = read_text(path, max_bytes=MAX_BYTES)
    if statements := _statements(text):  # so that an example in a docstring doesn't count
        functions = ast.FunctionDef, ast.AsyncFunctionDef
        text = "\n".join(ast.unparse(node) for node in statements if isinstance(node, functions))
    return _MAIN.search(text) is not None


def game_title(path: PathLike) -> str:
    """Until the game sets its own: the script's name, or for `game.py` its folder's."""
    script = as_path(path)
    is_named = script.stem not in ("game", "main")
    return showable(script.stem if is_named else _folder_name(script) or script.stem)


def game_id(path: PathLike) -> str:
    """What its saved files are named by: its `GAME_ID`, or else its folder's name and its own."""
    script = as_path(path)
    name = f"{_folder_name(script)[:35]}-{script.stem[:24]}"
    for node in _statements(read_text(script, max_bytes=MAX_BYTES)):
        match node:
            case ast.Assign([ast.Name("GAME_ID")], value) | ast.AnnAssign(
                ast.Name("GAME_ID"), _, ast.expr() as value
            ):
                name = _own_id(value, script)
    return re.sub(r"[^\w-]", "_", name)


def _own_id(value: ast.expr, script: Path) -> str:
    match value:
        case ast.Constant(str(name)) if 0 < len(name) <= _LONGEST_ID:
            return name
    raise InputError(f"{script}: GAME_ID must be 1 to {_LONGEST_ID} characters of text, in quotes")


def _folder_name(script: Path) -> str:
    return script.parent.resolve().name


def _statements(text: str) -> list[ast.stmt]:
    try:
        return ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError):  # it is told of when the script is run
        return []
