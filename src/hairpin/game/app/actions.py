"""`Actions`: a game's own named keys and buttons."""

from collections.abc import Callable
from dataclasses import replace
from string import ascii_lowercase, digits

from hairpin.game.app.assets import callback, check_line, check_one_of
from hairpin.game.app.dialogs import listed
from hairpin.game.display import Action
from hairpin.game.front_end import FrameInput
from hairpin.util.errors import InputError, brief

MAX_ACTIONS, MAX_KEYS = 32, 4
# A key is named for its place on a US keyboard. Escape is not on offer, since it always pauses.
KEYS = (
    *ascii_lowercase, *digits, *(f"f{n}" for n in range(1, 13)), *(f"kp_{n}" for n in digits),
    "space", "return", "tab", "backspace", "up", "down", "left", "right",
    "lshift", "rshift", "lctrl", "rctrl", "lalt", "ralt",
    "comma", "period", "slash", "semicolon", "apostrophe", "minus", "equals", "grave",
    "leftbracket", "rightbracket", "backslash",
    "insert", "delete", "home", "end", "pageup", "pagedown", "kp_enter", "kp_plus", "kp_minus",
)  # fmt: skip
# And a button for its place on an Xbox controller. Start always pauses.
BUTTONS = (
    "a", "b", "x", "y", "back", "leftshoulder", "rightshoulder", "lefttrigger", "righttrigger",
    "leftstick", "rightstick", "dpup", "dpdown", "dpleft", "dpright",
)  # fmt: skip
# Those of our own that a game may ask about.
DRIVING = (
    "throttle", "brake", "steer_left", "steer_right", "handbrake", "clutch",
    "gear_up", "gear_down", "reset",
)  # fmt: skip
_USUAL_NAMES = {
    "enter": "return", "shift": "lshift", "ctrl": "lctrl", "alt": "lalt", " ": "space",
    ",": "comma", ".": "period", "/": "slash", ";": "semicolon",
}  # fmt: skip


class Actions:
    def __init__(self) -> None:
        self.defined: dict[str, Action] = {}
        self._on_press: dict[str, Callable[..., object]] = {}

    def add(
        self,
        name: str,
        label: str | None,
        keys: tuple[object, object],
        button: str | None,
        on_press: object,
    ) -> None:
        if not isinstance(name, str) or not name.strip() or name == "menu":
            raise InputError(f"an action's name must be text other than 'menu', not {brief(name)}")
        name = check_line("an action's name", name)
        label = check_line("label", name.replace("_", " ").capitalize() if label is None else label)
        if button is not None:
            button = check_one_of("button", str(button).lower(), BUTTONS)
        action = Action(name, label, (_check_keys(keys[0]), _check_keys(keys[1])), button)
        if not any(action.keys) and not button:
            raise InputError(f"the action {name!r} needs keys or a button, such as keys='space'")
        if name not in self.defined and len(self.defined) == MAX_ACTIONS:
            raise InputError(f"a game has at most {MAX_ACTIONS} actions, so not {name!r} too")
        self._on_press[name] = callback("on_press", on_press, "player")
        self.defined[name] = action

    def remove(self, name: str) -> None:
        check_one_of("action", name, tuple(self.defined))
        del self.defined[name], self._on_press[name]

    def check(self, name: object) -> str:
        return check_one_of("action", name, (*self.defined, *DRIVING))

    def call_back(self, inputs: FrameInput) -> None:
        for name, player in inputs.presses:
            if name in self._on_press:
                self._on_press[name](player)

    def only_ours(self, inputs: FrameInput) -> FrameInput:
        """The input less the game's own actions, whose names win over ours."""
        if not self.defined:
            return inputs
        presses = tuple(press for press in inputs.presses if press.action not in self.defined)
        held = frozenset(press for press in inputs.held if press.action not in self.defined)
        return replace(inputs, presses=presses, held=held)


def _check_keys(keys: object) -> tuple[str, ...]:
    given = listed("keys", [keys] if isinstance(keys, str) else keys, MAX_KEYS, least=0)
    names = (str(key).lower() for key in given)
    return tuple(check_one_of("key", _USUAL_NAMES.get(name, name), KEYS) for name in names)
