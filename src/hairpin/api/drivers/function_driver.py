"""A driver that is a user's function: loading it, applying its controls, and its errors."""

import inspect
from collections.abc import Iterable, Mapping
from pathlib import Path

from hairpin.api.cars.car import Car
from hairpin.api.drivers.senses import DriverFunction
from hairpin.util import checks
from hairpin.util.errors import InputError, brief, suggest
from hairpin.util.files.read_write import PathLike, as_path
from hairpin.util.terminal import harmless
from hairpin.util.user_code.loading import Fault, fault_of, run_file

_CONTROLS = tuple(inspect.signature(Car.control).parameters)[1:]


def load_driver(path: PathLike) -> DriverFunction:
    """Run a Python file, and return its function `drive(senses)`, for `race.add_car(driver=)`.

    The file is run afresh each time, so two cars that are driven by it share no variables.
    """
    file = as_path(path)
    try:
        drive: DriverFunction | None = run_file(file)[0].get("drive")
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        raise InputError(with_source(_fault(file, error, None))) from error
    if drive is None or inspect.iscoroutinefunction(drive) or inspect.isgeneratorfunction(drive):
        raise InputError(f"{file}: a driver's file needs a plain function, `def drive(senses):`")
    checks.function_of(f"{file}: drive", drive, "senses")
    return drive


def apply_controls(car: Car, controls: object) -> None:
    """Apply what a driver returned: all of it, or with an `InputError` none."""
    if controls is None:
        return
    if not isinstance(controls, Mapping):
        raise InputError(f"a driver must return a dict of controls, not {brief(controls)}")
    check_control_names(controls)
    car.control(**controls)


def check_control_names(names: Iterable[object]) -> None:
    for name in names:
        if name not in _CONTROLS:
            raise InputError(f"{brief(name)} is not a control: {suggest(name, _CONTROLS)}")


def locate_fault(driver: DriverFunction, error: BaseException) -> Fault:
    """The driver's last line that the error passed through; for a bad result, its first line."""
    function = getattr(driver, "func", driver)  # of a `partial`
    code = getattr(function, "__code__", None) or getattr(type(function).__call__, "__code__", None)
    if code is None:
        return _fault(Path("its driver"), error, None)
    return _fault(Path(code.co_filename), error, code.co_firstlineno)


def with_source(fault: Fault) -> str:
    """For a terminal: the fault, and under it the text of its line."""
    return "\n    ".join(harmless(text) for text in (fault, fault.source) if text)


def _fault(path: Path, error: BaseException, line: int | None) -> Fault:
    fault = fault_of(path, error, line)
    if isinstance(error, SystemExit):
        return fault._replace(message="a driver can't exit the program")
    return fault
