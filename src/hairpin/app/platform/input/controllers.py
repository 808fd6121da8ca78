"""Game controllers, which may be plugged in and out at any time."""

from dataclasses import dataclass, field
from typing import Any

from hairpin.app.platform.input import key_names
from hairpin.app.platform.sdl import SdlEvent, sdl2
from hairpin.core.math.scalar import saturate
from hairpin.game.front_end import MAX_PLAYERS

_FULL_TRAVEL = 32767
_TRIGGER_DEAD_ZONE = 0.04
_RIM = 0.97  # many sticks never quite reach their end
_STICK_CURVE = 1.5  # above 1, the middle of a stick's travel is finer than its ends
_DOWN, _UP = 0.6, 0.3  # where an axis counts as pressed, and as let go again
_BUTTONS = tuple(key_names.BUTTONS)


@dataclass
class Controller:
    name: str
    player: int
    handle: Any
    travel: dict[str, float] = field(default_factory=dict)  # from 0 to 1, by the control's name
    down: set[str] = field(default_factory=set)

    def value(self, control: str, dead_zone: float) -> float:
        """From 0 to 1. It starts from 0 at the edge of the dead zone, so there is no jump."""
        is_stick = control.endswith(("+", "-"))
        dead = dead_zone if is_stick else _TRIGGER_DEAD_ZONE
        value = saturate((self.travel.get(control, 0.0) - dead) / (_RIM - dead))
        return float(value**_STICK_CURVE) if is_stick else value

    def move(self, control: str, travel: float) -> bool:
        """Return whether this is a new press."""
        self.travel[control] = travel
        if travel < _UP:
            self.down.discard(control)
        elif travel > _DOWN and control not in self.down:
            self.down.add(control)
            return True
        return False


class Controllers:
    def __init__(self) -> None:
        self.plugged: dict[int, Controller] = {}  # by SDL's instance id
        self.messages: list[str] = []
        self._started = sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_GAMECONTROLLER) == 0
        for index in range(sdl2.SDL_NumJoysticks() if self._started else 0):
            self._plug_in(index)

    def handle(self, event: SdlEvent) -> tuple[Controller, str] | None:
        """Follow an SDL event. If it is a press, return whose, and of what."""
        if event.type == sdl2.SDL_CONTROLLERDEVICEADDED:
            self._plug_in(event.cdevice.which)
        elif event.type == sdl2.SDL_CONTROLLERDEVICEREMOVED:
            if gone := self.plugged.pop(event.cdevice.which, None):
                sdl2.SDL_GameControllerClose(gone.handle)
                self.messages.append(f"{gone.name} was unplugged")
        elif (moves := _moves(event)) and (controller := self.plugged.get(event.cdevice.which)):
            pressed = [control for control, travel in moves if controller.move(control, travel)]
            return (controller, pressed[0]) if pressed else None
        return None

    def swap(self) -> None:
        """Give each controller to the next player."""
        for controller in self.plugged.values():
            controller.player = (controller.player + 1) % MAX_PLAYERS

    def close(self) -> None:
        while self.plugged:
            sdl2.SDL_GameControllerClose(self.plugged.popitem()[1].handle)
        if self._started:
            sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_GAMECONTROLLER)
            self._started = False

    def _plug_in(self, index: int) -> None:
        """Open a controller, and give it to the player who has fewest."""
        instance = sdl2.SDL_JoystickGetDeviceInstanceID(index)
        if instance in self.plugged or not sdl2.SDL_IsGameController(index):
            return
        if handle := sdl2.SDL_GameControllerOpen(index):
            name = (sdl2.SDL_GameControllerName(handle) or b"A controller").decode(errors="replace")
            owners = [controller.player for controller in self.plugged.values()]
            player = min(range(MAX_PLAYERS), key=owners.count)
            self.plugged[instance] = Controller(name, player, handle)
            self.messages.append(f"{name} is plugged in")


def _moves(event: SdlEvent) -> list[tuple[str, float]]:
    """The controls that an event moves, each with its new travel."""
    if event.type == sdl2.SDL_CONTROLLERAXISMOTION and event.caxis.axis < len(key_names.AXES):
        axis, travel = key_names.AXES[event.caxis.axis], event.caxis.value / _FULL_TRAVEL
        if axis.endswith("trigger"):
            return [(axis, travel)]
        return [(f"{axis}+", saturate(travel)), (f"{axis}-", saturate(-travel))]
    is_button = event.type in (sdl2.SDL_CONTROLLERBUTTONDOWN, sdl2.SDL_CONTROLLERBUTTONUP)
    if is_button and event.cbutton.button < len(_BUTTONS):
        return [(_BUTTONS[event.cbutton.button], float(event.cbutton.state))]
    return []
