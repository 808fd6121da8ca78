"""What the key card says, with the keys as they are now bound."""

from functools import partial

from hairpin.app.platform.input.inputs import NO_KEY, Inputs
from hairpin.app.widgets.key_card import Hint

_DRIVE = "throttle", "steer_left", "brake", "steer_right"


def driving_hints(inputs: Inputs, player: int, race_is_over: bool) -> list[Hint]:
    hint = partial(_hint, inputs, player)
    if race_is_over:
        return [hint("race again", "restart"), hint("rewind", "rewind"), hint("menu", "menu")]
    if not inputs.settings.key_card:
        return []
    if inputs.players > 1:
        return [*_at_the_wheel(inputs, player), hint("menu", "menu")]
    return [
        *_at_the_wheel(inputs, player),
        *_looking(inputs),
        hint("rewind", "rewind"),
        hint("freeze", "freeze"),
        hint("step", "step"),
        hint("slow", "slow_motion"),
        hint("menu", "menu"),
        hint("hide", "key_card"),
    ]


def online_hints(inputs: Inputs, driving: bool) -> list[Hint]:
    if not inputs.settings.key_card:
        return []
    hint = partial(_hint, inputs, 0)
    watching = [hint("next car", "next_car"), hint("camera", "camera")]
    own = _at_the_wheel(inputs, 0) if driving else watching
    return [*own, *_looking(inputs), hint("menu", "menu"), hint("hide", "key_card")]


def rescue_advice(inputs: Inputs, player: int) -> str:
    """What to tell a player whose car has overturned."""
    (key,), _ = _hint(inputs, player, "", "reset")
    button = inputs.button_hint("reset", player)
    ways = [key] * (key != NO_KEY) + [f"the {button} button"] * (button is not None)
    return f"Press {' or '.join(ways)} to reset" if ways else "Bind a key to Reset the car"


def replay_hints(inputs: Inputs) -> list[Hint]:
    if not inputs.settings.key_card:
        return []
    hint = partial(_hint, inputs, 0)
    return [
        hint("freeze", "freeze"),
        hint("skip", "steer_left", "steer_right"),
        hint("rewind", "brake"),
        hint("fast", "throttle"),
        hint("slow", "slow_motion"),
        hint("step", "step"),
        hint("camera", "camera"),
        hint("next car", "next_car"),
        *_looking(inputs),
        hint("hide", "key_card"),
    ]


def _at_the_wheel(inputs: Inputs, player: int) -> list[Hint]:
    hint = partial(_hint, inputs, player)
    return [hint("drive", *_DRIVE), *(hint(one, one) for one in ("handbrake", "reset", "camera"))]


def _looking(inputs: Inputs) -> list[Hint]:
    (first, last), _ = _hint(inputs, 0, "", "overlay_1", "overlay_9")
    return [((f"{first}–{last}",), "overlays"), _hint(inputs, 0, "panels", "panels")]


def _hint(inputs: Inputs, player: int, words: str, *actions: str) -> Hint:
    # Alone, a player has two sets of keys. The card shows the arrows, and the left hand's rest.
    which = -1 if actions[0] in _DRIVE else 0
    return tuple(inputs.hint(action, player).split(" / ")[which] for action in actions), words
