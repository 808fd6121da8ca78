"""`Working`: a sum set out as at school, a step to a line, in one or more columns.

Each result comes from the figures as they are shown, so a calculator gives the same.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

_Given = TypeVar("_Given")
_Made = TypeVar("_Made")
_OPERATIONS = {"+": operator.add, "−": operator.sub, "×": operator.mul, "÷": operator.truediv}


class Line(NamedTuple):
    sign: str  # how it joins the lines above: one of + − × ÷ =, or "" if it does not
    name: str
    figures: tuple[str, ...]
    unit: str
    hint: str


class Working:
    """
    >>> working = Working()
    >>> working.start("load", 3000.4, digits=0, unit="N")
    >>> working.step("×", "grip", 0.8004)
    >>> working.result("force", unit="N")
    >>> [line.figures[0] for line in working.lines]
    ['3000', '0.800', '2400']
    """

    def __init__(self, *headings: str) -> None:
        self.headings = headings
        self.lines: list[Line] = []
        self.totals: list[float] = []

    def start(
        self, name: str, *values: float, digits: int = 3, unit: str = "", hint: str = ""
    ) -> None:
        self.totals = self._write("", name, values, digits, unit, hint)

    def step(
        self, sign: str, name: str, *values: float, digits: int = 3, unit: str = "", hint: str = ""
    ) -> None:
        shown = self._write(sign, name, values, digits, unit, hint)
        self.totals = list(map(_OPERATIONS[sign], self.totals, shown))

    def result(self, name: str, *, digits: int = 0, unit: str = "", hint: str = "") -> None:
        self.totals = self._write("=", name, self.totals, digits, unit, hint)

    def compare(self, name: str, *values: float, digits: int = 0, unit: str, hint: str) -> None:
        """Add a line that is no part of the sum."""
        self._write("", name, values, digits, unit, hint)

    def _write(
        self, sign: str, name: str, values: Sequence[float], digits: int, unit: str, hint: str
    ) -> list[float]:
        figures = tuple(figure(value, digits) for value in values)
        self.lines.append(Line(sign, name, figures, unit, hint))
        return [float(text.replace("−", "-")) for text in figures]


def remembering(work_out: Callable[[_Given], _Made]) -> Callable[[_Given], _Made]:
    """Keep the last answer, for as long as the very same object is asked about."""
    last: list[tuple[_Given, _Made]] = []

    def answer(given: _Given) -> _Made:
        if not last or last[0][0] is not given:
            last[:] = [(given, work_out(given))]
        return last[0][1]

    return answer


def figure(value: float, digits: int = 3) -> str:
    """With a true minus sign, and none on zero."""
    return f"{value:z.{digits}f}".replace("-", "−")


def digits_for(largest: float) -> int:
    """How many decimals give four figures, so that a toy's forces read as well as a truck's."""
    return min(max(3 - math.floor(math.log10(max(largest, 1e-3))), 0), 3)
