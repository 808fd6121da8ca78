"""What the key card says while driving, with the keys as they are now bound."""

from hairpin.app.input.inputs import Inputs
from hairpin.app.key_card import Hint

_DRIVE = "throttle", "steer_left", "brake", "steer_right"


def driving_hints(inputs: Inputs, race_is_over: bool) -> list[Hint]:
    def hint(words: str, *actions: str, player: int = 0) -> Hint:
        # Alone, a player has two sets of keys. The card shows the arrows, and the left hand's rest.
        which = -1 if actions == _DRIVE else 0
        return tuple(inputs.hint(action, player).split(" / ")[which] for action in actions), words

    if race_is_over:
        return [hint("race again", "restart"), hint("rewind", "rewind"), hint("menu", "menu")]
    if not inputs.settings.key_card:
        return []
    hints = []
    for player in range(inputs.players):
        hints += [
            hint(
                "drive" if inputs.players == 1 else f"player {player + 1}", *_DRIVE, player=player
            ),
            hint("handbrake", "handbrake", player=player),
            hint("reset", "reset", player=player),
            hint("camera", "camera", player=player),
        ]
    (first, last), _ = hint("", "overlay_1", "overlay_9")
    return [
        *hints,
        ((f"{first}–{last}",), "overlays"),
        hint("panels", "panels"),
        hint("rewind", "rewind"),
        hint("freeze", "freeze"),
        hint("step", "step"),
        hint("slow", "slow_motion"),
        hint("menu", "menu"),
        hint("hide", "key_card"),
    ]
