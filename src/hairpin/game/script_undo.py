"""Taking back what a script's set-up did, so that a reload starts clean."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from hairpin.api.cars.car import Car
from hairpin.api.drivers.driver import Driver
from hairpin.api.drivers.senses import DriverFunction
from hairpin.api.race.race import Race
from hairpin.api.triggers.table import TriggerTable
from hairpin.content.cars.spec import CarSpec
from hairpin.core.rules.progress import RUNNING
from hairpin.game.game import Game
from hairpin.util.errors import InputError
from hairpin.util.settings.dotted_paths import differences


class EntriesChanged(BaseException):
    """A reloaded set-up enters other cars than before. No `except Exception` may swallow this."""


@dataclass
class Effects:
    """What a set-up did."""

    added: bool = False  # it put things in the world
    lasting: bool = False  # it did what only a new race undoes: a removal, penalty or retirement


@contextmanager
def undoing(game: Game, undo: ExitStack) -> Iterator[Effects]:
    """Push onto `undo` the reverse of all that the block adds to the world or sets on a car."""
    world, race, effects = game.world, game.race, Effects()
    kinds: list[tuple[Callable[[], tuple[Any, ...]], Callable[[Any], None]]] = [
        (lambda: (*world.walls, *world.platforms, *world.props), world.remove),
        (lambda: tuple(one for one in world.cars if one not in race.cars), world.remove_car),
    ]
    before = [set(listed()) for listed, _ in kinds]
    settings = {car: (car.spec, car.collide, car.group) for car in world.cars}
    hz, sanctions = world.hz, _sanctions(race)
    _undo_triggers(undo, world.state.triggers, effects)
    revision = world.state.triggers.revision
    yield effects
    effects.added = world.state.triggers.revision != revision or bool(race.state)
    if world.hz != hz:
        undo.callback(setattr, world, "hz", hz)
    for old, (listed, remove) in zip(before, kinds, strict=True):
        now = listed()
        effects.lasting |= not old <= set(now)
        for thing in now:
            if thing not in old:
                effects.added = True
                undo.callback(ignoring_refusal, remove, thing)
    present = set(world.cars)
    effects.lasting |= not settings.keys() <= present or _sanctions(race) != sanctions
    for entry in race.entries:
        if entry.car in present:
            as_entered = entry.spec, race.rules.mode == "race", 0
            _undo_settings(undo, entry.car, *settings.get(entry.car, as_entered))


@contextmanager
def entering_again(race: Race, rivals: range) -> Iterator[list[int]]:
    """Have `race.add_car` hand back each of these cars in turn, since none can join or leave.

    It raises `EntriesChanged` if asked for another. Yields those that have not been asked for.
    """
    left = list(rivals)

    def hand_back(spec: CarSpec, name: str | None, driver: Driver | DriverFunction | None) -> Car:
        if not left:
            raise EntriesChanged
        n = left.pop(0)
        entry, is_running = race.entries[n], race.timed_cars[n].status == RUNNING
        same = spec == entry.spec and (name or race.default_name(n)) == entry.name
        if not (same and is_running and _drive_alike(driver, entry.driver)):
            raise EntriesChanged
        race.entries[n] = entry._replace(driver=driver)  # a function is the reloaded one
        return entry.car

    race.add_car_override = hand_back
    try:
        yield left
    finally:
        race.add_car_override = None


def ignoring_refusal(action: Callable[..., None], *arguments: object) -> None:
    with suppress(InputError):  # it has gone already, or other settings have since changed
        action(*arguments)


def _undo_triggers(undo: ExitStack, table: TriggerTable, effects: Effects) -> None:
    """Go back to the level's own. Any that is added later has the old script's callbacks too."""
    before, revision = table.state(), table.revision
    callbacks = [(tag, tag.on_enter, tag.on_exit) for tag in before.tags]

    def put_back() -> None:
        for tag, *functions in callbacks:
            tag.on_enter, tag.on_exit = functions
        if table.revision != revision or before.tags:
            effects.added = True
            table.restore(before._replace(next_id=table.state().next_id))

    undo.callback(put_back)


def _undo_settings(undo: ExitStack, car: Car, spec: CarSpec, collide: bool, group: int) -> None:
    if car.spec is not spec:
        undo.callback(ignoring_refusal, car.change, differences(car.spec, spec))
    for name, old in ("collide", collide), ("group", group):
        if getattr(car, name) != old:
            undo.callback(ignoring_refusal, setattr, car, name, old)
    for wheel in car.wheels:
        undo.callback(ignoring_refusal, wheel.release)


def _sanctions(race: Race) -> list[tuple[int, float, int]]:
    """Each car that has a penalty or is out of the race."""
    timed = race.timed_cars
    cars = np.flatnonzero((timed["penalty"] > 0) | (timed["status"] != RUNNING)).tolist()
    return [(n, float(timed[n].penalty), int(timed[n].status)) for n in cars]


def _drive_alike(one: object, other: object) -> bool:
    if isinstance(one, Driver) and isinstance(other, Driver):
        same_line = np.array_equal(np.asarray(one.line), np.asarray(other.line))
        return same_line and (one.skill, one.aggression) == (other.skill, other.aggression)
    return one is other or (callable(one) and callable(other))
