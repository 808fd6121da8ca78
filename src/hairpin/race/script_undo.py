"""Taking back what a script's set-up did, so that a reload starts clean."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from hairpin.base.errors import InputError
from hairpin.base.settings_diff import differences
from hairpin.race.game import Game


@contextmanager
def undoing(game: Game, undo: ExitStack) -> Iterator[None]:
    """Put on `undo` the reverse of all that is added to the world, or set on the car, within."""
    world, race, car = game.world, game.race, game.car
    kinds: list[tuple[Callable[[], tuple[Any, ...]], Callable[[Any], None]]] = [
        (lambda: (*world.walls, *world.platforms, *world.props), world.remove),
        (lambda: tuple(one for one in world.cars if one not in race.cars), world.remove_car),
    ]
    before = [listed() for listed, _ in kinds]
    spec = car.spec if car in world.cars else None
    hz = world.hz
    yield
    if world.hz != hz:
        undo.callback(setattr, world, "hz", hz)
    for old, (listed, remove) in zip(before, kinds, strict=True):
        for thing in listed():
            if thing not in old:
                undo.callback(if_it_still_can, remove, thing)
    if spec is not None and car in world.cars:
        undo.callback(if_it_still_can, car.change, differences(car.spec, spec))
        for wheel in car.wheels:
            undo.callback(if_it_still_can, wheel.release)


def if_it_still_can(action: Callable[..., None], *arguments: object) -> None:
    with suppress(InputError):  # it has gone already, or other settings have since changed
        action(*arguments)
