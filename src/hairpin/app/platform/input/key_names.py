"""The names of keys and buttons: as they are stored, as SDL numbers them, and as they are shown."""

from hairpin.app.platform.sdl import sdl2

# From SDL's constants, since the names that it gives at run time differ between systems.
KEYS: dict[int, str] = {
    getattr(sdl2, name): name.removeprefix("SDL_SCANCODE_").lower()
    for name in dir(sdl2)
    if name.startswith("SDL_SCANCODE_") and not name.endswith(("UNKNOWN", "CODE"))
}
_SCANCODES = {name: code for code, name in KEYS.items()}

# Both are in the order of SDL's numbers.
AXES = ("leftx", "lefty", "rightx", "righty", "lefttrigger", "righttrigger")
BUTTONS = {
    "a": "A",
    "b": "B",
    "x": "X",
    "y": "Y",
    "back": "Back",
    "guide": "Guide",
    "start": "Start",
    "leftstick": "L stick press",
    "rightstick": "R stick press",
    "leftshoulder": "LB",
    "rightshoulder": "RB",
    "dpup": "D-pad up",
    "dpdown": "D-pad down",
    "dpleft": "D-pad left",
    "dpright": "D-pad right",
}
ANALOGUE = {
    "leftx-": "L stick left",
    "leftx+": "L stick right",
    "lefty-": "L stick up",
    "lefty+": "L stick down",
    "rightx-": "R stick left",
    "rightx+": "R stick right",
    "righty-": "R stick up",
    "righty+": "R stick down",
    "lefttrigger": "LT",
    "righttrigger": "RT",
}
BUTTON_LABELS = BUTTONS | ANALOGUE
# A small mark alone on a button is hard to make out.
_PLAINER = {"Escape": "Esc", ".": "Full stop", ",": "Comma", ";": "Semicolon", "'": "Quote"}


def key_label(name: str) -> str:
    """What is printed on that key in the player's layout: "w" is "Z" on a French keyboard."""
    code = _SCANCODES[name]
    printed = b"" if name.isdigit() else sdl2.SDL_GetKeyName(sdl2.SDL_GetKeyFromScancode(code))
    label: str = (printed or sdl2.SDL_GetScancodeName(code)).decode(errors="replace") or name
    return _PLAINER.get(label, label)
