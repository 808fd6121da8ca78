"""What an entry in the table of readings is, and how the table becomes one compiled function."""

# To a type checker, a `bool` is also an `int`, so the first overload that fits must win.
# mypy: disable-error-code="overload-overlap"

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import methodcaller
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, NewType, Self, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from hairpin.core.math.vector import Quaternion, Vec3
from hairpin.jit.decorators import formula
from hairpin.util.arrays import Bools, Floats, Ints

Number = TypeVar("Number")
One = TypeVar("One")
Many = TypeVar("Many")
SurfaceIndex = NewType("SurfaceIndex", int)  # among the ground's surfaces; users see the name


class Channel(NamedTuple):
    """How a value is recorded."""

    unit: str
    scale: int  # a replay rounds to 1 / scale; 0 if it is not stored
    parts: str = ""  # a vector's, a letter each
    kind: type = float
    smooth: bool = True  # else it holds from one sample to the next


class Readable(Generic[Number]):
    """Something with readings. `Number` is `float` for one car, and `Floats` for several."""

    def read(self, reading: "Reading[Any, Any]") -> Any:
        """The present value of one of the table's readings."""
        raise NotImplementedError


class Reading(property, Generic[One, Many]):
    """A read-only property, which is `One` on a car and `Many` on a fleet."""

    def __init__(self, getter: Callable[..., Any], options: "reading") -> None:
        super().__init__(methodcaller("read", self))
        returns, unit, step = getter.__annotations__["return"], options.unit, options.step
        self.parts = {Vec3: "xyz", Quaternion: "xyzw"}.get(returns, "")
        self.kind: type = float if self.parts else str if returns is SurfaceIndex else returns
        self.name, self.width, self.function = getter.__name__, len(self.parts) or 1, getter
        self.from_motion, self.net = options.from_motion, options.net
        scale = round(1 / step) if step else 0
        self.channel = Channel(unit, scale, self.parts, self.kind, smooth=self.kind is float)
        self.codes: Ints = np.zeros(1, np.int64)  # its place in the table, set by `make_switch`
        notes = [f"In {unit.replace('^2', '²')}."] if unit else []
        if step and self.kind is float:
            notes.append(f"A replay rounds it to {step:g}.")
        elif not step and not self.from_motion:
            notes.append("It is not recorded.")
        self.__doc__ = f"{inspect.getdoc(getter)}\n\n{' '.join(notes)}".strip()

    if TYPE_CHECKING:

        @overload  # type: ignore[override, no-overload-impl]
        def __get__(self, source: None, owner: type) -> Self: ...
        @overload
        def __get__(self, source: Readable[float], owner: type) -> One: ...
        @overload
        def __get__(self, source: Readable[Floats], owner: type) -> Many: ...
        @overload
        def __get__(self, source: Readable[Any], owner: type) -> One | Many: ...


@dataclass(frozen=True)
class reading:  # noqa: N801 (a decorator)
    """Makes a getter into a `Reading`, whose type follows from the getter's."""

    unit: str = ""
    step: float = 0.0  # if given, it is recorded, and a replay rounds it to this
    net: tuple[str, float] | None = None  # the whole type that a server sends, and what 1 is worth
    from_motion: bool = False  # it can be worked out from recorded poses and their rates

    @overload
    def __call__(self, getter: Callable[..., Vec3 | Quaternion]) -> Reading[Floats, Floats]: ...
    @overload
    def __call__(self, getter: Callable[..., SurfaceIndex]) -> Reading[str, NDArray[np.str_]]: ...
    @overload
    def __call__(self, getter: Callable[..., bool]) -> Reading[bool, Bools]: ...
    @overload
    def __call__(self, getter: Callable[..., int]) -> Reading[int, Ints]: ...
    @overload
    def __call__(self, getter: Callable[..., float]) -> Reading[float, Floats]: ...
    def __call__(self, getter: Callable[..., Any]) -> Reading[Any, Any]:
        if self.step and abs(round(1 / self.step) * self.step - 1) > 1e-9:
            raise ValueError(f"{getter.__name__}: its step must be 1 / a whole number")
        if self.net and not self.step:
            raise ValueError(f"{getter.__name__}: it needs a step, since a server sends it")
        return Reading(getter, self)


def readings_of(table: type) -> dict[str, Reading[Any, Any]]:
    """A class's readings by name, in the order written."""
    return {name: entry for name, entry in vars(table).items() if isinstance(entry, Reading)}


def make_switch(table: Sequence[Reading[Any, Any]], offered: str) -> Callable[..., None]:
    """Return the formula `switch(code, out, at, *offered)`, which stores one reading at `out[at]`.

    Compiled code can't index a list of functions, so this writes a branch for each as source.
    Each getter is passed those of the `offered` arguments that it names.
    """
    lines, names = [f"def switch(code, out, at, {offered}):"], {"__name__": __name__}
    targets = {1: "out[at]", 3: "out[at], out[at + 1], out[at + 2]"}
    targets[4] = f"({targets[3]}), out[at + 3]"
    getters = {}
    for code, entry in enumerate(table):
        wanted = inspect.signature(entry.function).parameters
        if unknown := wanted.keys() - offered.split(", "):
            raise ValueError(f"{entry.name}: a getter may take {offered}, not {min(unknown)}")
        entry.codes[0], getters[f"get_{code}"] = code, formula(entry.function)
        lines.append(f" if code == {code}:")
        lines.append(f"  {targets[entry.width]} = get_{code}({', '.join(wanted)}); return")
    made: dict[str, Callable[..., None]] = {}
    exec("\n".join(lines), names | getters, made)
    return formula(made["switch"])
