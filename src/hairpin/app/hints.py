"""What the key card says while driving, with the keys as they are now bound."""

from hairpin.app.input.inputs import Inputs
from hairpin.app.key_card import Hint

_DRIVE = "throttle", "steer_left", "brake", "steer_right"


def driving_hints(inputs: Inputs, player: int, race_is_over: bool) -> list[Hint]:
    def hint(words: str, *actions: str) -> Hint:
        # Alone, a player has two sets of keys. The card shows the arrows, and the left hand's rest.
        which = -1 if actions == _DRIVE else 0
        return tuple(inputs.hint(action, player).split(" / ")[which] for action in actions), words

    if race_is_over:
        return [hint("race again", "restart"), hint("rewind", "rewind"), hint("menu", "menu")]
    if not inputs.settings.key_card:
        return []
    own = [
        hint("drive", *_DRIVE),
        hint("handbrake", "handbrake"),
        hint("reset", "reset"),
        hint("camera", "camera"),
    ]
    if inputs.players > 1:
        return [*own, hint("menu", "menu")]
    (first, last), _ = hint("", "overlay_1", "overlay_9")
    return [
        *own,
        ((f"{first}–{last}",), "overlays"),
        hint("panels", "panels"),
        hint("rewind", "rewind"),
        hint("freeze", "freeze"),
        hint("step", "step"),
        hint("slow", "slow_motion"),
        hint("menu", "menu"),
        hint("hide", "key_card"),
    ]
