"""`MenuKeys`: the keys, buttons and stick that work a menu.

They can't be rebound, so that no settings can lock a player out of the menu.
"""

from hairpin.app.platform.sdl import SdlEvent, sdl2
from hairpin.game.front_end import Move

_KEYS: dict[int, Move] = {
    sdl2.SDL_SCANCODE_UP: "up", sdl2.SDL_SCANCODE_W: "up",
    sdl2.SDL_SCANCODE_DOWN: "down", sdl2.SDL_SCANCODE_S: "down",
    sdl2.SDL_SCANCODE_LEFT: "left", sdl2.SDL_SCANCODE_A: "left",
    sdl2.SDL_SCANCODE_RIGHT: "right", sdl2.SDL_SCANCODE_D: "right",
    sdl2.SDL_SCANCODE_RETURN: "accept", sdl2.SDL_SCANCODE_KP_ENTER: "accept",
    sdl2.SDL_SCANCODE_ESCAPE: "back",
}  # fmt: skip
_BUTTONS: dict[int, Move] = {
    sdl2.SDL_CONTROLLER_BUTTON_DPAD_UP: "up",
    sdl2.SDL_CONTROLLER_BUTTON_DPAD_DOWN: "down",
    sdl2.SDL_CONTROLLER_BUTTON_DPAD_LEFT: "left",
    sdl2.SDL_CONTROLLER_BUTTON_DPAD_RIGHT: "right",
    sdl2.SDL_CONTROLLER_BUTTON_A: "accept",
    sdl2.SDL_CONTROLLER_BUTTON_B: "back",
}
_STICK: dict[int, tuple[Move, Move]] = {
    sdl2.SDL_CONTROLLER_AXIS_LEFTX: ("left", "right"),
    sdl2.SDL_CONTROLLER_AXIS_LEFTY: ("up", "down"),
}
_PUSHED, _LET_GO = 20_000, 10_000  # of a stick's 32,767
_FIRST_REPEAT, _NEXT_REPEAT = 0.45, 0.09  # s, for a controller held up or down


class MenuKeys:
    """Give `handle` every event, and `take` the moves once a frame."""

    def __init__(self) -> None:
        self._moves: list[Move] = []
        self._pressed: set[int] = set()  # keys
        self._pushed: set[tuple[int, int]] = set()  # controller and axis
        self._held: Move | None = None  # on a controller, which has no repeat of its own
        self._until_repeat = 0.0

    def handle(self, event: SdlEvent) -> None:
        if event.type == sdl2.SDL_KEYDOWN and (move := _KEYS.get(event.key.keysym.scancode)):
            key = event.key.keysym.scancode
            if not event.key.repeat or (key in self._pressed and move not in ("accept", "back")):
                self._pressed.add(key)
                self._moves.append(move)
        elif event.type == sdl2.SDL_CONTROLLERBUTTONDOWN and event.cbutton.button in _BUTTONS:
            self._hold(_BUTTONS[event.cbutton.button])
        elif event.type in (sdl2.SDL_CONTROLLERBUTTONUP, sdl2.SDL_CONTROLLERDEVICEREMOVED):
            self._held = None
        elif event.type == sdl2.SDL_CONTROLLERAXISMOTION and event.caxis.axis in _STICK:
            stick, travel = (event.caxis.which, event.caxis.axis), event.caxis.value
            if abs(travel) < _LET_GO and stick in self._pushed:
                self._pushed.remove(stick)
                self._held = None
            elif abs(travel) > _PUSHED and stick not in self._pushed:
                self._pushed.add(stick)
                self._hold(_STICK[event.caxis.axis][travel > 0])

    def take(self, seconds: float) -> list[Move]:
        """The moves since the last call, which was `seconds` ago."""
        moves, self._moves = self._moves, []
        if self._held and not moves:
            self._until_repeat -= min(seconds, _NEXT_REPEAT)
            if self._until_repeat <= 0:
                moves, self._until_repeat = [self._held], _NEXT_REPEAT
        return moves

    def stop_repeating(self) -> None:
        """What is still held from driving must not run down the next menu."""
        self._pressed.clear()
        self._held = None

    def _hold(self, move: Move) -> None:
        self._moves.append(move)
        self._held, self._until_repeat = move if move in ("up", "down") else None, _FIRST_REPEAT
