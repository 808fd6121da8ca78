"""The player's actions, and the keys and buttons that are bound to each.

A key is named for its place on a US keyboard (SDL's scancode), so WASD stays a cluster on any
layout. A button is named for its place on an Xbox controller, and half a stick ends in + or -.
"""

from collections.abc import Collection, Iterator
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, create_model

from hairpin.app.platform.input import key_names
from hairpin.util.errors import brief, suggest
from hairpin.util.settings.fields import Settings, option

OVERLAY_KEYS = 9


class Action(NamedTuple):
    name: str
    label: str
    keys: tuple[str, ...]
    buttons: tuple[str, ...] = ()
    second_keys: tuple[str, ...] | None = None  # player two's, if each player has this action

    def slot(self, player: int) -> str:
        """The name under which this player's keys are stored."""
        return f"{self.name}_2" if player and self.second_keys is not None else self.name


DRIVING = (
    Action("throttle", "Throttle", ("up",), ("righttrigger",), ("w",)),
    Action("brake", "Brake, reverse", ("down",), ("lefttrigger",), ("s",)),
    Action("steer_left", "Steer left", ("left",), ("leftx-", "dpleft"), ("a",)),
    Action("steer_right", "Steer right", ("right",), ("leftx+", "dpright"), ("d",)),
    Action("handbrake", "Handbrake", ("slash", "rctrl"), ("a",), ("space",)),
    Action("clutch", "Clutch", ("apostrophe",), ("x",), ("z",)),
    Action("gear_up", "Gear up", ("period",), ("rightshoulder",), ("e",)),
    Action("gear_down", "Gear down", ("comma",), ("leftshoulder",), ("q",)),
    Action("gear_auto", "Automatic gears", ("semicolon",), ("dpup",), ("x",)),
    Action("reset", "Reset the car", ("backspace",), ("b",), ("r",)),
    Action("camera", "Camera", ("l",), ("y",), ("c",)),
)
GAME = (
    Action("menu", "Menu", ("escape",), ("start",)),
    Action("key_card", "Key card", ("f1", "h")),
    Action("panels", "Next panel", ("tab",)),
    Action("next_car", "Watch the next car", ("v",), ("dpdown",)),
    Action("ghost", "Ghost", ("g",)),
    Action("restart", "Restart", ("f5",)),
    Action("freeze", "Freeze", ("p",)),
    Action("step", "Single step", ("n",)),
    Action("slow_motion", "Slow motion", ("t",)),
    Action("rewind", "Rewind", ("b",), ("back",)),
    Action("mute", "Mute", ("m",)),
    Action("fullscreen", "Full screen", ("f11",)),
    Action("screenshot", "Screenshot", ("f12",)),
)
OVERLAYS = (
    *(Action(f"overlay_{n}", f"Overlay {n}", (str(n),)) for n in range(1, OVERLAY_KEYS + 1)),
    Action("all_overlays", "No overlays, or all", ("0",)),
)
ACTIONS = {action.name: action for action in DRIVING + GAME + OVERLAYS}


class Bindings(Settings):
    """A field for each action, or each player's action, that lists its keys or buttons."""

    def of(self, slot: str) -> tuple[str, ...]:
        bound: tuple[str, ...] = getattr(self, slot)
        return bound

    def slots_with(self, control: str) -> Iterator[str]:
        return (slot for slot, bound in self if control in bound)

    def rebound(self, slot: str, control: str) -> Self:
        """A copy with `control` bound to `slot` alone. A slot left empty gets `slot`'s old ones."""
        freed = tuple(old for old in self.of(slot) if old != control)
        changes = {
            other: tuple(kept for kept in self.of(other) if kept != control) or freed
            for other in self.slots_with(control)
        }
        return self.model_copy(update=changes | {slot: (control,)})


def _list_of(kind: str, allowed: Collection[str]) -> Any:
    def check(controls: tuple[str, ...]) -> tuple[str, ...]:
        for control in controls:
            if control.lower() not in allowed:
                advice = suggest(control, allowed)
                raise ValueError(f"there is no {kind} {brief(control)}: {advice}")
        return tuple(control.lower() for control in controls)

    one_or_many = BeforeValidator(lambda value: (value,) if isinstance(value, str) else value)
    return Annotated[tuple[str, ...], one_or_many, AfterValidator(check)]


def _key_fields() -> Iterator[tuple[str, Any]]:
    keys = _list_of("key", list(key_names.KEYS.values()))
    for action in ACTIONS.values():
        yield action.slot(0), (keys, option(action.keys, action.label))
        if action.second_keys is not None:
            yield action.slot(1), (keys, option(action.second_keys, "The same, for player two"))


def _button_fields() -> Iterator[tuple[str, Any]]:
    buttons = _list_of("button", key_names.BUTTON_LABELS)
    for action in ACTIONS.values():
        yield action.name, (buttons, option(action.buttons, action.label))


Keys: type[Bindings] = create_model("Keys", __base__=Bindings, **dict(_key_fields()))
Buttons: type[Bindings] = create_model("Buttons", __base__=Bindings, **dict(_button_fields()))
