"""`Keymap`: the actions that are in use, ours and a game's own, and what is now bound to each."""

from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias

from hairpin.app.platform.input.bindings import (
    ACTIONS,
    DEVELOPER_ACTIONS,
    Action,
    Buttons,
    Keys,
    SavedAction,
    Slots,
    rebind,
)
from hairpin.app.settings import Settings
from hairpin.game import display
from hairpin.game.front_end import MAX_PLAYERS, Press

Device: TypeAlias = Literal["keys", "buttons"]


class Keymap:
    """A game's own action takes its name, keys and buttons from any of ours that has them."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._asked: tuple[Sequence[display.Action], bool] | None = None
        self.use()

    def use(self, own: Sequence[display.Action] = (), *, developer_keys: bool = True) -> None:
        """With no arguments, these are the playground's actions."""
        if (own, developer_keys) == self._asked:
            return
        self._asked, self.developer_keys = (own, developer_keys), developer_keys
        self.own = tuple(map(_own_action, own))
        left_out = () if developer_keys else DEVELOPER_ACTIONS
        ours = {name: action for name, action in ACTIONS.items() if name not in left_out}
        self.actions = ours | {action.name: action for action in self.own}
        self.presses = {
            action.slot(player): Press(action.name, player)
            for action in self.actions.values()
            for player in reversed(range(MAX_PLAYERS))  # a shared action's slot is player 0's
        }
        self._read_from: tuple[object, ...] = (None, None, None)

    def slots(self, device: Device) -> Slots:
        """The keys or the buttons of each slot. It is the same object until they change."""
        settings, (keys, buttons, actions) = self._settings, self._read_from
        same = keys is settings.keys and buttons is settings.buttons and actions is settings.actions
        if not same:
            self._read_from = settings.keys, settings.buttons, settings.actions
            self._slots = {"keys": self._read("keys"), "buttons": self._read("buttons")}
        return self._slots[device]

    def slots_with(self, device: Device, control: str) -> Iterator[str]:
        return (slot for slot, bound in self.slots(device).items() if control in bound)

    def bind(self, device: Device, slot: str, control: str | None) -> None:
        """Bind `control` to `slot` alone, or with None clear it."""
        changes = {slot: ()} if control is None else rebind(self.slots(device), slot, control)
        settings, ours = self._settings, {}
        saved = {one.name: one for one in settings.actions}
        for changed, bound in changes.items():
            name, player = self.presses[changed]
            if (action := self.actions[name]).is_own:
                field = "keys_2" if player else device
                saved[name] = self._saved(action, saved).model_copy(update={field: bound})
            else:
                ours[changed] = bound
        setattr(settings, device, getattr(settings, device).model_copy(update=ours))
        settings.actions = tuple(saved.values())

    def restore_defaults(self) -> None:
        self._settings.keys, self._settings.buttons, self._settings.actions = Keys(), Buttons(), ()

    def _read(self, device: Device) -> Slots:
        saved = {one.name: one for one in self._settings.actions}
        own: dict[str, tuple[str, ...]] = {}
        for action in self.own:
            now = self._saved(action, saved)
            if device == "keys":
                own |= {action.slot(0): now.keys, action.slot(1): now.keys_2}
            else:
                own[action.slot(0)] = now.buttons
        taken = {control for bound in own.values() for control in bound}
        return own | {
            slot: tuple(control for control in bound if control not in taken)
            for slot, bound in getattr(self._settings, device)
            if slot in self.presses
        }

    @staticmethod
    def _saved(action: Action, saved: dict[str, SavedAction]) -> SavedAction:
        """As the player has bound it, or else as the game has."""
        return saved.get(action.name) or SavedAction(
            name=action.name,
            keys=action.keys,
            keys_2=action.second_keys or (),
            buttons=action.buttons,
        )


def _own_action(action: display.Action) -> Action:
    buttons = (action.button,) if action.button else ()
    return Action(action.name, action.label, action.keys[0], buttons, action.keys[1], is_own=True)
