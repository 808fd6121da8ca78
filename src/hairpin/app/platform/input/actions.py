"""Everything that a player can ask for, with the keys and buttons that ask for it by default.

A key is named for its place on a US keyboard (SDL's scancode), so WASD stays a cluster on any
layout. A button is named for its place on an Xbox controller, and half a stick ends in + or -.
"""

from typing import NamedTuple

MAX_PLAYERS = 2
OVERLAY_KEYS = 9


class Action(NamedTuple):
    name: str
    label: str
    keys: tuple[str, ...]
    buttons: tuple[str, ...] = ()
    second_keys: tuple[str, ...] | None = None  # player two's, if each player has this action

    def slot(self, player: int) -> str:
        """The name under which this player's keys are stored."""
        return f"{self.name}_2" if player and self.second_keys is not None else self.name


DRIVING = (
    Action("throttle", "Throttle", ("up",), ("righttrigger",), ("w",)),
    Action("brake", "Brake, reverse", ("down",), ("lefttrigger",), ("s",)),
    Action("steer_left", "Steer left", ("left",), ("leftx-", "dpleft"), ("a",)),
    Action("steer_right", "Steer right", ("right",), ("leftx+", "dpright"), ("d",)),
    Action("handbrake", "Handbrake", ("slash", "rctrl"), ("a",), ("space",)),
    Action("clutch", "Clutch", ("apostrophe",), ("x",), ("z",)),
    Action("gear_up", "Gear up", ("period",), ("rightshoulder",), ("e",)),
    Action("gear_down", "Gear down", ("comma",), ("leftshoulder",), ("q",)),
    Action("gear_auto", "Automatic gears", ("semicolon",), ("dpup",), ("x",)),
    Action("reset", "Reset the car", ("backspace",), ("b",), ("r",)),
    Action("camera", "Camera", ("l",), ("y",), ("c",)),
)
GAME = (
    Action("menu", "Menu", ("escape",), ("start",)),
    Action("key_card", "Key card", ("f1", "h")),
    Action("panels", "Next panel", ("tab",)),
    Action("next_car", "Watch the next car", ("v",), ("dpdown",)),
    Action("ghost", "Ghost", ("g",)),
    Action("restart", "Restart", ("f5",)),
    Action("freeze", "Freeze", ("p",)),
    Action("step", "Single step", ("n",)),
    Action("slow_motion", "Slow motion", ("t",)),
    Action("rewind", "Rewind", ("b",), ("back",)),
    Action("mute", "Mute", ("m",)),
    Action("fullscreen", "Full screen", ("f11",)),
    Action("screenshot", "Screenshot", ("f12",)),
)
OVERLAYS = (
    *(Action(f"overlay_{n}", f"Overlay {n}", (str(n),)) for n in range(1, OVERLAY_KEYS + 1)),
    Action("all_overlays", "No overlays, or all", ("0",)),
)
ACTIONS = {action.name: action for action in DRIVING + GAME + OVERLAYS}
