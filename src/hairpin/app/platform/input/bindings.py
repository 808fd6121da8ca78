"""The player's actions, and the keys and buttons that are bound to each.

A key is named for its place on a US keyboard (SDL's scancode), so WASD stays a cluster on any
layout. A button is named for its place on an Xbox controller, and half a stick ends in + or -.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self, TypeAlias

from pydantic import AfterValidator, BeforeValidator, create_model

from hairpin.app.platform.input import key_names
from hairpin.util.errors import brief, suggest
from hairpin.util.settings.fields import Settings, option

OVERLAY_KEYS = 9
Slots: TypeAlias = Mapping[str, tuple[str, ...]]  # the keys or the buttons of each slot


class Action(NamedTuple):
    name: str
    label: str
    keys: tuple[str, ...]
    buttons: tuple[str, ...] = ()
    second_keys: tuple[str, ...] | None = None  # player two's, if each player has this action
    is_own: bool = False  # a game's, and not ours

    def slot(self, player: int) -> str:
        """The name under which this player's keys are stored."""
        if self.is_own:
            return f"{player + 1}:{self.name}"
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
    Action("overlay_10", "Overlay of triggers", ("minus",)),
    Action("all_overlays", "No overlays, or all", ("0",)),
)
ACTIONS = {action.name: action for action in DRIVING + GAME + OVERLAYS}
# A game has these only if it asks for them.
DEVELOPER_ACTIONS = frozenset(
    {"panels", "next_car", "ghost", "restart", "freeze", "step", "slow_motion", "rewind"}
    | {action.name for action in OVERLAYS}
)


def rebind(slots: Slots, slot: str, control: str) -> Slots:
    """The changes that bind `control` to `slot` alone. A slot left empty gets `slot`'s old ones."""
    freed = tuple(old for old in slots[slot] if old != control)
    return {
        other: tuple(kept for kept in bound if kept != control) or freed
        for other, bound in slots.items()
        if control in bound
    } | {slot: (control,)}


class Bindings(Settings):
    """A field for each action, or each player's action, that lists its keys or buttons."""

    def rebound(self, slot: str, control: str) -> Self:
        return self.model_copy(update=rebind(dict(self), slot, control))


def _list_of(kind: str, allowed: Collection[str]) -> Any:
    def check(controls: tuple[str, ...]) -> tuple[str, ...]:
        for control in controls:
            if control.lower() not in allowed:
                advice = suggest(control, allowed)
                raise ValueError(f"there is no {kind} {brief(control)}: {advice}")
        return tuple(control.lower() for control in controls)

    one_or_many = BeforeValidator(lambda value: (value,) if isinstance(value, str) else value)
    return Annotated[tuple[str, ...], one_or_many, AfterValidator(check)]


if TYPE_CHECKING:
    _KeyList: TypeAlias = tuple[str, ...]
    _ButtonList: TypeAlias = tuple[str, ...]
else:
    _KeyList = _list_of("key", list(key_names.KEYS.values()))
    _ButtonList = _list_of("button", key_names.BUTTON_LABELS)


class SavedAction(Settings):
    """One of a game's own actions, as the player has rebound it."""

    name: str = option("", "The game's name for it")
    keys: _KeyList = option((), "Player one's")
    keys_2: _KeyList = option((), "Player two's")
    buttons: _ButtonList = option((), "On a controller")


def _key_fields() -> Iterator[tuple[str, Any]]:
    for action in ACTIONS.values():
        yield action.slot(0), (_KeyList, option(action.keys, action.label))
        if action.second_keys is not None:
            yield action.slot(1), (_KeyList, option(action.second_keys, "The same, for player two"))


def _button_fields() -> Iterator[tuple[str, Any]]:
    for action in ACTIONS.values():
        yield action.name, (_ButtonList, option(action.buttons, action.label))


Keys: type[Bindings] = create_model("Keys", __base__=Bindings, **dict(_key_fields()))
Buttons: type[Bindings] = create_model("Buttons", __base__=Bindings, **dict(_button_fields()))
