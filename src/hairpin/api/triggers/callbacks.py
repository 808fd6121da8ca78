"""Runs the callbacks of the triggers that cars crossed in the last step."""

from collections.abc import Callable
from typing import NamedTuple

from hairpin.api.cars.car import Car
from hairpin.api.triggers.trigger import handle_of
from hairpin.api.world.state import Model, State
from hairpin.core.triggers import ON_ENTER


class Crossing(NamedTuple):
    """A row of `CROSSING`. They sort by time, and an entry comes before its exit."""

    time: float
    car: int
    trigger: int
    kind: int
    calls: int


def run_callbacks(model: Model, state: State, car_with_id: Callable[[int], Car]) -> list[Crossing]:
    """Call them, earliest first. Returns the crossings that an earlier callback undid.

    Two cars may reach a pick-up in one step. If the first one's callback removes or disables it,
    the second never entered it.
    """
    table, storage = state.triggers, state.storage
    rows = table.arrays.crossings[: table.header["crossings"]].tolist()
    table.header["is_due"], restores, version = 0, table.restores, storage.version
    undone: dict[tuple[int, int], list[Crossing]] = {}
    for crossing in sorted(crossing for crossing in map(Crossing._make, rows) if crossing.calls):
        if table.restores != restores:  # this step has not happened after all
            break
        tag, pair = table.tags.get(crossing.trigger), (crossing.car, crossing.trigger)
        is_entry = crossing.kind == ON_ENTER
        car_is_gone = storage.version != version and crossing.car not in storage.ids
        if not tag or car_is_gone or pair in undone or (is_entry and not table.row(tag)["enabled"]):
            undone.setdefault(pair, []).append(crossing)
            table.forget_overlap(*pair)
        elif (function := tag.on_enter if is_entry else tag.on_exit) is not None:
            function(car_with_id(crossing.car), handle_of(model, state, tag))
    return [crossing for crossings in undone.values() for crossing in crossings]
