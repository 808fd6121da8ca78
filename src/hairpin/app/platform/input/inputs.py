"""`Inputs`: the keyboard and the controllers, as named actions and as each player's controls."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple, TypeAlias

from hairpin.app.platform.input import key_names
from hairpin.app.platform.input.bindings import ACTIONS
from hairpin.app.platform.input.controllers import Controller, Controllers
from hairpin.app.platform.sdl import SdlEvent, sdl2
from hairpin.app.settings import Settings
from hairpin.game.playground.race_setup import MAX_PLAYERS
from hairpin.game.racing.car_controls import Axes, ControlMapping, Controls, Motion, RawInput
from hairpin.overlay.frame import Frame

Device: TypeAlias = Literal["keys", "buttons"]
NO_KEY = "no key"


class Press(NamedTuple):
    action: str
    player: int  # from 0


_PRESSES = {
    action.slot(player): Press(action.name, player)
    for action in ACTIONS.values()
    for player in reversed(range(MAX_PLAYERS))  # a shared action's slot is player 0's
}


class Inputs:
    """Give `handle` every event. Once a frame, after them, call `begin_frame`, and then ask.

    With one player, both players' keys and every controller are that player's.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.players = 1
        self.controllers = Controllers()
        self.presses: list[Press] = []  # in this frame
        # While this is set, presses go to it and trigger no action: for rebinding.
        self.listener: Callable[[Device, str], None] | None = None
        self._typing = False
        self._down: set[str] = set()
        self._tapped: set[str] = set()  # so that a press shorter than a frame still counts
        self._new_taps: set[str] = set()
        self._new_presses: list[Press] = []
        self._mappings = [ControlMapping() for _ in range(MAX_PLAYERS)]

    def begin_frame(self, *, typing: bool = False) -> None:
        """`typing` says that a text field has the keyboard."""
        self.presses, self._new_presses = self._new_presses, []
        self._tapped, self._new_taps = self._new_taps, set()
        self._typing = typing
        if typing:
            self._down.clear()

    def handle(self, event: SdlEvent) -> None:
        if event.type == sdl2.SDL_KEYDOWN:
            key = key_names.KEYS.get(event.key.keysym.scancode)
            if key and not event.key.repeat and not self._typing:
                self._press_key(key)
        elif event.type == sdl2.SDL_KEYUP:
            self._down.discard(key_names.KEYS.get(event.key.keysym.scancode, ""))
        elif event.type == sdl2.SDL_WINDOWEVENT:
            if event.window.event == sdl2.SDL_WINDOWEVENT_FOCUS_LOST:
                self._down.clear()  # their release will go to another window
        elif pressed := self.controllers.handle(event):
            self._press_button(*pressed)

    def pressed(self, action: str, player: int | None = None) -> bool:
        """Whether it was pressed in this frame, by that player or by anyone."""
        return any(name == action and player in (None, who) for name, who in self.presses)

    def held(self, action: str, player: int | None = None) -> bool:
        players = range(self.players) if player is None else (player,)
        return any(
            self._digital(action, who) or self._analogue(action, who) > 0.5 for who in players
        )

    def controls(self, player: int, frame: Frame, car: int, dt: float) -> Controls:
        """A player's controls for that car, `dt` seconds of game time after the last call."""
        mapping = self._mappings[player]
        mapping.steering_help = self.settings.steering_help
        mapping.auto_clutch = self.settings.auto_clutch
        return mapping.update(self.raw_input(player), Motion.of(frame, car), dt)

    def raw_input(self, player: int) -> RawInput:
        def axes(read: Callable[[str, int], float]) -> Axes:
            steer = read("steer_left", player) - read("steer_right", player)
            throttle, brake = read("throttle", player), read("brake", player)
            return Axes(throttle, brake, steer, read("handbrake", player), read("clutch", player))

        up, down = (self.presses.count(Press(name, player)) for name in ("gear_up", "gear_down"))
        sticks = axes(self._analogue) if self.controllers.plugged else Axes()
        return RawInput(axes(self._digital), sticks, up - down, self.pressed("gear_auto", player))

    def hint(self, action: str, player: int = 0) -> str:
        """The key to show for an action, such as "R"; alone, "R / Backspace"."""
        keys = self.settings.keys
        firsts = [key for slot in self._slots(action, player) for key in keys.of(slot)[:1]]
        return " / ".join(map(key_names.key_label, reversed(firsts))) or NO_KEY

    def button_hint(self, action: str, player: int = 0) -> str | None:
        """The button to show for an action, if the player has a controller and one is bound."""
        owners = [min(pad.player, self.players - 1) for pad in self.controllers.plugged.values()]
        buttons = self.settings.buttons.of(action) if player in owners else ()
        return key_names.BUTTON_LABELS[buttons[0]] if buttons else None

    def take_messages(self) -> list[str]:
        """Messages for the player, of controllers that came or went since the last call."""
        messages, self.controllers.messages = self.controllers.messages, []
        return messages

    def close(self) -> None:
        self.controllers.close()

    def _press_key(self, key: str) -> None:
        if self.listener:
            self.listener("keys", key)
            return
        self._down.add(key)
        self._new_taps.add(key)
        slots = list(self.settings.keys.slots_with(key))
        if key == "escape" and not slots:  # whatever was rebound, there is a way back
            slots = ["menu"]
        for slot in slots:
            action, player = _PRESSES[slot]
            self._new_presses.append(Press(action, min(player, self.players - 1)))

    def _press_button(self, controller: Controller, button: str) -> None:
        if self.listener:
            self.listener("buttons", button)
            return
        player = min(controller.player, self.players - 1)
        slots = self.settings.buttons.slots_with(button)
        self._new_presses += [Press(slot, player) for slot in slots]

    def _slots(self, action: str, player: int) -> list[str]:
        players = range(MAX_PLAYERS) if self.players == 1 else (player,)
        return list(dict.fromkeys(map(ACTIONS[action].slot, players)))

    def _pad_values(self, action: str, player: int, analogue: bool) -> Iterator[float]:
        for controller in self.controllers.plugged.values():
            if min(controller.player, self.players - 1) == player and not self.listener:
                for control in self.settings.buttons.of(action):
                    if (control in key_names.ANALOGUE) == analogue:
                        yield controller.value(control, self.settings.dead_zone)

    def _digital(self, action: str, player: int) -> float:
        keys = (key for slot in self._slots(action, player) for key in self.settings.keys.of(slot))
        typed = any(key in self._down or key in self._tapped for key in keys)
        return float(typed or any(self._pad_values(action, player, analogue=False)))

    def _analogue(self, action: str, player: int) -> float:
        return max(self._pad_values(action, player, analogue=True), default=0.0)
