"""Catching the errors of hooks that a script adds for itself, with `on_step`."""

from collections.abc import Callable
from typing import Any


class Guarded:
    """Stands in for a hook, and equals it, so that `remove_hook` still finds it."""

    def __init__(self, hook: Callable[..., object], blame: Callable[[BaseException], None]) -> None:
        self._hook, self._blame = hook, blame
        self._resting = False

    def __call__(self, *given: object) -> None:
        if self._resting:
            return
        try:
            self._hook(*given)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self._resting = True
            self._blame(error)

    def __eq__(self, other: object) -> bool:
        return other is self or self._hook == other

    def __hash__(self) -> int:
        return hash(self._hook)


def guard_new(
    hooks: tuple[Any, ...], before: tuple[Any, ...], blame: Callable[[BaseException], None]
) -> tuple[Any, ...]:
    return tuple(hook if hook in before else Guarded(hook, blame) for hook in hooks)
