"""Hints for beginners' typing slips, and finding the constant that an error came from."""

import ast
import math
import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from numbers import Real
from typing import NamedTuple

from hairpin.util.errors import brief

_NOT_A_POWER = "^ is not a power in Python"
_POWER_HINT = "write a power with **, as in 20**2"
_COMMA_HINT = "write decimals with a point, as in 59.9, and thousands with no comma, as in 1200"
_QUOTES_HINT = "write the number alone, with no quotes"
_TIMES_HINT = "write * for times, as in 2 * 5"
_SIGNS = {
    "×": "*", "·": "*", "⋅": "*", "÷": "/", "−": "-", "–": "-", "²": "**2", "³": "**3",
    "½": "0.5", "√": "math.sqrt(...)", "∛": "math.cbrt(...)", "π": "math.pi",
}  # fmt: skip
_WORDS = {"true": "True", "yes": "True", "false": "False", "no": "False", "none": "None"}
_FUNCTIONS = "sqrt|cbrt|sin|cos|tan|tanh"

# What is wrong with the value in `NAME = value`, when Python can't read it. The first match wins.
_BAD_VALUES = (
    (r"^$", "put a number after the ="),
    (r"=", "a line has one =, so give the working or the answer, but not both"),
    (r"^None\W*\d|\d\s*None$", "put the number in place of None"),
    (r"\d,\d", _COMMA_HINT),
    (r"\d[ '’\xa0\u202f]\d{3}\b", "write a number with no gaps, as in 15000"),
    (r"(?<![\w.])0\d", "leave off the 0 in front of the number"),
    (r"[\d)]\s*[xX]\s*[\d(]", _TIMES_HINT),
    (rf"[\d)]\s*(math\.|pi\b|π|√|{_FUNCTIONS})", _TIMES_HINT),
    (rf"\b({_FUNCTIONS})\s+\d", "put brackets round a function's number, as in math.sqrt(2)"),
    (r"\d\s*%$", "write a share as a decimal, as in 0.7 for 70%"),
    (r"[\d)]\s*(°|[^\W\d_²³][^\W\d]*([ /·.^][^\W\d]*2?)*)$", "leave the unit off"),
)


class Cause(NamedTuple):
    line: int | None
    message: str
    hint: str = ""


def find_cause(
    error: BaseException, seen: Cause, source: str, names: Mapping[str, object]
) -> Cause:
    """Improve on `seen`, which is where the error came up. `names` are the script's globals."""
    lines = source.split("\n")
    if not seen.line or seen.line > len(lines):
        return seen
    code = lines[seen.line - 1].partition("#")[0].strip()
    if isinstance(error, SyntaxError):
        return seen._replace(hint=_POWER_HINT if error.msg == _NOT_A_POWER else _syntax_hint(code))
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # it has been edited since it ran
        return seen
    if isinstance(error, NameError) and error.name:
        return _unknown_name(error.name, seen, tree)
    if isinstance(error, TypeError) and "for ^" in str(error):
        return seen._replace(hint=_POWER_HINT)
    if isinstance(error, TypeError) and re.match("'(int|float)' object is not call", str(error)):
        return seen._replace(hint=_TIMES_HINT)
    for statement in tree.body:
        if isinstance(statement, ast.Assert) and _covers(statement, seen.line):
            return _failed_check(error, seen, statement, _constants(tree), names)
    if isinstance(error, TypeError | ValueError):
        return _misused_constant(seen, tree, lines)
    return seen


def refuse_xor_as_power(tree: ast.Module, filename: str) -> None:
    """`20^2` raises no error of its own: it is an exclusive or, and gives 22."""
    for node in ast.walk(tree):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor) and _is_power(node):
            raise SyntaxError(_NOT_A_POWER, (filename, node.lineno, node.col_offset + 1, None))


def _is_power(xor: ast.BinOp) -> bool:
    """A square or cube of constants, or one short decimal number to the power of another."""
    base, exponent = xor.left, xor.right
    while isinstance(base, ast.BinOp | ast.UnaryOp):  # ^ binds less tightly than arithmetic
        base = base.right if isinstance(base, ast.BinOp) else base.operand
    while isinstance(exponent, ast.BinOp | ast.UnaryOp):
        exponent = exponent.left if isinstance(exponent, ast.BinOp) else exponent.operand
    if not _is_decimal(exponent) or ast.literal_eval(exponent) > 20:
        return False
    is_constant = isinstance(base, ast.Name) and base.id.isupper()
    return _is_decimal(base) or (is_constant and ast.literal_eval(exponent) in (2, 3))


def _is_decimal(node: ast.expr) -> bool:
    """Bit masks are written as 0x14 or 0b10, which is longer than the number itself."""
    if not isinstance(node, ast.Constant) or type(node.value) not in (int, float):
        return False
    written = (node.end_col_offset or 0) - node.col_offset
    return isinstance(node.value, float) or written == len(str(node.value))


def _syntax_hint(code: str) -> str:
    if re.fullmatch(r"[A-Z_]+\s+[-\d.]+", code):
        return "put = between the name and the number"
    if assignment := re.fullmatch(r"\w+\s*=\s*(.*)", code):
        for pattern, hint in _BAD_VALUES:
            if re.search(pattern, assignment[1]):
                return hint
    return ", ".join(f"write {_SIGNS[sign]} for {sign}" for sign in _SIGNS if sign in code)


def _unknown_name(name: str, seen: Cause, tree: ast.Module) -> Cause:
    constants, imports = _constants(tree), "with the line `import math` above it"
    if name in constants:
        if constants[name].lineno < (seen.line or 0):
            return seen
        return seen._replace(hint=f"{name} is not set until line {constants[name].lineno}")
    for statement in tree.body:  # `NAME == 5` and `NAME: 5` are legal, and set nothing
        if re.match(rf"{name}( ==|:) ", ast.unparse(statement)):
            return Cause(statement.lineno, f"{name} is never set", f"write {name} = ...")
    if name == "math":
        return seen._replace(hint="put the line `import math` above it")
    if name == "π" or (name in vars(math) and len(name) > 1):
        return seen._replace(hint=f"write {_SIGNS.get(name, f'math.{name}')}, {imports}")
    if name.lower() in _WORDS:
        return seen._replace(hint=f"write {_WORDS[name.lower()]}")
    unused = {one.upper(): one for one in constants.keys() - set(_names_in(tree))}
    if name.isupper() and (close := get_close_matches(name, unused, n=1, cutoff=0.8)):
        typed = unused[close[0]]
        hint = f"did you mean {name}, and not {typed}?"
        return Cause(constants[typed].lineno, f"line {seen.line} needs {name}", hint)
    if any(one.lineno == seen.line for one in constants.values()):
        return seen._replace(hint=f"put a number in place of {name}")
    return seen


def _failed_check(
    error: BaseException,
    seen: Cause,
    check: ast.Assert,
    constants: dict[str, ast.Assign],
    names: Mapping[str, object],
) -> Cause:
    """An `assert` at the top of a script checks its constants, so the fault is in one of those."""
    checked = [name for name in _names_in(check.test) if name in constants and name in names]
    if isinstance(error, AssertionError) and checked:
        value = f"{checked[0]} can't be {brief(names[checked[0]])}"
        return Cause(constants[checked[0]].lineno, f"{value}: {error}" if error.args else value)
    for name in checked:
        if isinstance(error, TypeError) and not isinstance(names[name], Real):
            hints: dict[type, str] = {tuple: _COMMA_HINT, str: _QUOTES_HINT}
            hint = hints.get(type(names[name]), "")
            if callable(names[name]):
                hint = "give the function a number in brackets, as in math.sqrt(2)"
            message = f"{name} must be a number, not {brief(names[name])}"
            return Cause(constants[name].lineno, message, hint)
    return seen


def _misused_constant(seen: Cause, tree: ast.Module, lines: list[str]) -> Cause:
    """`59,9` is a legal pair, and `"60"` legal text, so each fails only where it is used."""
    sources = _sources(tree, seen.line or 0)
    for name, statement in _constants(tree).items():
        if name not in sources and statement.lineno != seen.line:
            continue
        value = lines[statement.lineno - 1].partition("#")[0].partition("=")[2].strip()
        if re.search(r"\d,\d", value) and not re.search(r", |^\([^()]*\)$|[\[{'\"]", value):
            hint = _COMMA_HINT
        elif re.fullmatch(r"""(['"])-?[\d.,]+\1""", value):
            hint = _QUOTES_HINT
        else:
            continue
        if statement.lineno == seen.line:
            return seen._replace(hint=hint)
        return Cause(statement.lineno, f"line {seen.line} can't use {name}: {seen.message}", hint)
    return seen


def _sources(tree: ast.Module, line: int) -> set[str]:
    """The names that a line reads, and those that they were worked out from."""
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
    here = [statement for statement in statements if _covers(statement, line)]
    found = set(_names_in(here[-1])) if here else set()  # the last is the innermost
    assignments = [statement for statement in statements if isinstance(statement, ast.Assign)]
    for assignment in sorted(assignments, key=lambda one: -one.lineno):
        if any(isinstance(name, ast.Name) and name.id in found for name in assignment.targets):
            found.update(_names_in(assignment.value))
    return found


def _constants(tree: ast.Module) -> dict[str, ast.Assign]:
    """Each top-level `NAME = value`."""
    return {
        statement.targets[0].id: statement
        for statement in tree.body
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name)
    }


def _names_in(node: ast.AST) -> Iterator[str]:
    """Those that are read, in the order that they are written."""
    names = [one for one in ast.walk(node) if isinstance(one, ast.Name)]
    for name in sorted(names, key=lambda one: (one.lineno, one.col_offset)):
        if isinstance(name.ctx, ast.Load):
            yield name.id


def _covers(statement: ast.stmt, line: int) -> bool:
    return statement.lineno <= line <= (statement.end_lineno or 0)
