"""`direct`: for the entries that are called in every frame."""

from functools import wraps
from typing import Any, cast

from hairpin.jit.decorators import Function, specialise


def direct(entry: Function) -> Function:
    """Skip the look at each argument's type, which takes longer than a small entry runs.

    Nothing checks them after the first call, so every array must keep its type and its layout.
    """
    code: Any = None

    @wraps(entry, updated=())
    def call(*arguments: object) -> Any:
        nonlocal code
        code = code or specialise(entry, *arguments)
        return code(*arguments)

    return cast(Function, call)
