"""Which keys and buttons ask for each action."""

from collections.abc import Collection, Iterator
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, create_model

from hairpin.app.platform.input import names
from hairpin.app.platform.input.actions import ACTIONS
from hairpin.util.errors import brief, suggest
from hairpin.util.settings.fields import Settings, option


class Bindings(Settings):
    """A field for each action, or for each player's action, that lists what asks for it."""

    def of(self, slot: str) -> tuple[str, ...]:
        bound: tuple[str, ...] = getattr(self, slot)
        return bound

    def slots_with(self, control: str) -> Iterator[str]:
        return (slot for slot, bound in self if control in bound)

    def rebound(self, slot: str, control: str) -> Self:
        """A copy in which `control` asks for `slot` alone. One left bare gets the old ones."""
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
                raise ValueError(
                    f"there is no {kind} {brief(control)}: {suggest(control, allowed)}"
                )
        return tuple(control.lower() for control in controls)

    one_or_many = BeforeValidator(lambda value: (value,) if isinstance(value, str) else value)
    return Annotated[tuple[str, ...], one_or_many, AfterValidator(check)]


def _key_fields() -> Iterator[tuple[str, Any]]:
    keys = _list_of("key", list(names.KEYS.values()))
    for action in ACTIONS.values():
        yield action.slot(0), (keys, option(action.keys, action.label))
        if action.second_keys is not None:
            yield action.slot(1), (keys, option(action.second_keys, "The same, for player two"))


def _button_fields() -> Iterator[tuple[str, Any]]:
    buttons = _list_of("button", names.BUTTON_LABELS)
    for action in ACTIONS.values():
        yield action.name, (buttons, option(action.buttons, action.label))


Keys: type[Bindings] = create_model("Keys", __base__=Bindings, **dict(_key_fields()))
Buttons: type[Bindings] = create_model("Buttons", __base__=Bindings, **dict(_button_fields()))
