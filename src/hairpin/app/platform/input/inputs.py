"""`Inputs`: the keyboard and the controllers, as named actions and as each player's controls."""

from collections.abc import Callable, Iterator

from hairpin.app.platform.input import key_names
from hairpin.app.platform.input.controllers import Controller, Controllers
from hairpin.app.platform.input.keymap import Device, Keymap
from hairpin.app.platform.sdl import SdlEvent, sdl2
from hairpin.app.settings import Settings
from hairpin.game.front_end import MAX_PLAYERS, Press
from hairpin.game.racing.car_controls import Axes, ControlMapping, Controls, Motion, RawInput
from hairpin.overlay.frame import Frame

NO_KEY = "no key"


class Inputs:
    """Give `handle` every event. Once a frame, after them, call `begin_frame`, and then ask.

    With one player, both players' keys and every controller are that player's.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.keymap = Keymap(settings)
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

    def all_held(self) -> frozenset[Press]:
        """It starts from what is down, since asking of every action is slow for each frame."""
        keymap, last = self.keymap, self.players - 1
        slots = (
            slot for key in self._down | self._tapped for slot in keymap.slots_with("keys", key)
        )
        held = [keymap.presses[slot] for slot in slots]
        for pad in self.controllers.plugged.values():
            slots = (slot for button in pad.down for slot in keymap.slots_with("buttons", button))
            held += [Press(keymap.presses[slot].action, pad.player) for slot in slots]
        return frozenset(Press(action, min(player, last)) for action, player in held)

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
        return " / ".join(self.key_labels(action, player))

    def key_labels(self, action: str, player: int = 0) -> list[str]:
        """The first key of each set that this player has, player two's before player one's."""
        keys = self.keymap.slots("keys")
        firsts = [key for slot in self._slots(action, player) for key in keys[slot][:1]]
        return [key_names.key_label(key) for key in reversed(firsts)] or [NO_KEY]

    def button_hint(self, action: str, player: int = 0) -> str | None:
        """The button to show for an action, if the player has a controller and one is bound."""
        owners = [min(pad.player, self.players - 1) for pad in self.controllers.plugged.values()]
        buttons = self._buttons(action) if player in owners else ()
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
        slots = list(self.keymap.slots_with("keys", key))
        if key == "escape" and not slots:  # whatever was rebound, there is a way back
            self._new_presses.append(Press("menu"))
        presses = map(self.keymap.presses.__getitem__, slots)
        own = (Press(action, min(player, self.players - 1)) for action, player in presses)
        self._new_presses += dict.fromkeys(own)  # alone, one key may be in both sets

    def _press_button(self, controller: Controller, button: str) -> None:
        if self.listener:
            self.listener("buttons", button)
            return
        player = min(controller.player, self.players - 1)
        slots = self.keymap.slots_with("buttons", button)
        self._new_presses += [Press(self.keymap.presses[slot].action, player) for slot in slots]

    def _slots(self, action: str, player: int) -> list[str]:
        players = range(MAX_PLAYERS) if self.players == 1 else (player,)
        found = self.keymap.actions.get(action)
        return list(dict.fromkeys(map(found.slot, players))) if found else []

    def _buttons(self, action: str) -> tuple[str, ...]:
        found = self.keymap.actions.get(action)
        return self.keymap.slots("buttons")[found.slot(0)] if found else ()

    def _pad_values(self, action: str, player: int, analogue: bool) -> Iterator[float]:
        for controller in self.controllers.plugged.values():
            if min(controller.player, self.players - 1) == player and not self.listener:
                for control in self._buttons(action):
                    if (control in key_names.ANALOGUE) == analogue:
                        yield controller.value(control, self.settings.dead_zone)

    def _digital(self, action: str, player: int) -> float:
        bound = self.keymap.slots("keys")
        keys = (key for slot in self._slots(action, player) for key in bound[slot])
        typed = any(key in self._down or key in self._tapped for key in keys)
        return float(typed or any(self._pad_values(action, player, analogue=False)))

    def _analogue(self, action: str, player: int) -> float:
        return max(self._pad_values(action, player, analogue=True), default=0.0)
