"""Runs the callbacks of the triggers that cars crossed in the last step."""

from collections.abc import Callable

from hairpin.api.cars.car import Car
from hairpin.api.triggers.table import Crossing
from hairpin.api.triggers.trigger import handle_of
from hairpin.api.world.state import Model, State
from hairpin.core.triggers import ON_ENTER


def run_callbacks(model: Model, state: State, car_with_id: Callable[[int], Car]) -> list[Crossing]:
    """Call them, earliest first. Returns the crossings that an earlier callback undid.

    Two cars may reach a pick-up in one step. If the first one's callback removes or disables it,
    the second never entered it.
    """
    table, storage = state.triggers, state.storage
    restores, revision, version = table.restores, table.revision, storage.version
    undone: list[Crossing] = []
    for crossing in table.take_crossings():
        _, car, trigger, kind, calls = crossing
        if table.restores != restores:  # this step has not happened after all
            break
        has_changed = table.revision != revision or storage.version != version
        if calls and has_changed and _is_undone(state, crossing, undone):
            undone.append(crossing)
            table.forget_overlap(car, trigger)
        elif calls:
            tag = table.tags[trigger]
            if (function := tag.on_enter if kind == ON_ENTER else tag.on_exit) is not None:
                table.call(function, car_with_id(car), handle_of(model, state, tag))
    return undone


def _is_undone(state: State, crossing: Crossing, earlier: list[Crossing]) -> bool:
    tag = state.triggers.tags.get(crossing.trigger)
    if tag is None or crossing.car not in state.storage.ids:
        return True
    if crossing.kind == ON_ENTER:
        return not state.triggers.row(tag)["enabled"]
    return any((one.car, one.trigger) == (crossing.car, crossing.trigger) for one in earlier)
