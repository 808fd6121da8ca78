"""The key card: which key does what, as now bound, at the bottom of the window."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple, TypeAlias

from imgui_bundle import imgui

from hairpin.app.platform.input.inputs import NO_KEY, Inputs
from hairpin.app.widgets import theme
from hairpin.app.widgets.draw_lists import CachedDrawing

# What is on the keys, and what they do.
Hint: TypeAlias = tuple[tuple[str, ...], str]

_TEXT, _LINE, _PAD, _GAP = 13.0, 23.0, 8.0, 10.0
_ARROWS = {"Up": "↑", "Down": "↓", "Left": "←", "Right": "→"}
_DRIVE = "throttle", "steer_left", "brake", "steer_right"


class _Piece(NamedTuple):
    text: str
    x: float  # from the middle of the card
    line: int
    cap: float  # the width of its key; 0 for plain words


def draw_key_card(
    hints: Sequence[Hint],
    middle: float,
    floor: float,
    most_width: float,
    colour: theme.Colour = theme.MUTED,
) -> float:
    """Draw it with its bottom at `floor`, in as few lines as fit. Returns its top."""
    if not hints:
        return floor
    card = _card(tuple(hints), middle, floor, most_width, colour, theme.scale())
    card.cached.draw(None, card.paint)
    return card.top


class _Card(NamedTuple):
    top: float
    paint: Callable[[imgui.ImDrawList], None]
    cached: CachedDrawing


@lru_cache(maxsize=8)
def _card(
    hints: tuple[Hint, ...],
    middle: float,
    floor: float,
    most_width: float,
    colour: theme.Colour,
    unit: float,
) -> _Card:
    pad, step = _PAD * unit, _LINE * unit
    with theme.font(_TEXT, "bold"):
        pieces, width = _lay_out(hints, most_width - 2 * pad, unit)
    top = floor - (pieces[-1].line + 1) * step - pad

    def paint(draw: imgui.ImDrawList) -> None:
        ink, muted, raised = map(theme.rgba, (theme.TEXT, colour, theme.HOVERED))
        corners = (middle - width / 2 - pad, top), (middle + width / 2 + pad, floor)
        draw.add_rect_filled(*corners, theme.rgba(theme.PANEL, 0.85), 8 * unit)
        with theme.font(_TEXT, "bold"):
            for text, x, line, cap in pieces:
                x, y = round(middle + x), round(top + pad / 2 + line * step + 2 * unit)
                if cap:
                    draw.add_rect_filled((x, y), (x + cap, y + step - 4 * unit), raised, 4 * unit)
                at = x + (round(5 * unit) if cap else 0), y + round(3 * unit)
                draw.add_text(at, ink if cap else muted, text)

    return _Card(top, paint, CachedDrawing())


def _lay_out(hints: tuple[Hint, ...], most_width: float, unit: float) -> tuple[list[_Piece], float]:
    lines: list[list[_Piece]] = [[]]
    widths = [0.0]
    for keys, words in hints:
        group, x = [], 0.0
        for key in (_ARROWS.get(key, key) for key in keys):
            cap = imgui.calc_text_size(key).x + 10 * unit
            group.append(_Piece(key, x, 0, cap))
            x += cap + 2 * unit
        group.append(_Piece(words, x + 3 * unit, 0, 0.0))
        width = group[-1].x + imgui.calc_text_size(words).x
        if lines[-1] and widths[-1] + _GAP * unit + width > most_width:
            lines.append([])
            widths.append(0.0)
        start = widths[-1] + _GAP * unit * bool(lines[-1])
        lines[-1] += [piece._replace(x=piece.x + start) for piece in group]
        widths[-1] = start + width
    return [
        piece._replace(x=piece.x - width / 2, line=n)
        for n, (line, width) in enumerate(zip(lines, widths, strict=True))
        for piece in line
    ], max(widths)


def driving_hints(inputs: Inputs, player: int, race_is_over: bool) -> list[Hint]:
    hint, developing = partial(_hint, inputs, player), inputs.keymap.developer_keys
    if race_is_over:
        again = [hint("race again", "restart"), hint("rewind", "rewind")] * developing
        return [*again, hint("menu", "menu")]
    if not inputs.settings.key_card:
        return []
    if inputs.players > 1:
        return [*_driving_keys(inputs, player), hint("menu", "menu")]
    time_keys = [
        *(hint(one, one) for one in ("rewind", "freeze", "step")),
        hint("slow", "slow_motion"),
    ]
    return [
        *_driving_keys(inputs, player),
        *([*_view_keys(inputs), *time_keys] if developing else []),
        hint("menu", "menu"),
        hint("hide", "key_card"),
    ]


def online_hints(inputs: Inputs, driving: bool) -> list[Hint]:
    if not inputs.settings.key_card:
        return []
    hint = partial(_hint, inputs, 0)
    watching = [hint("next car", "next_car"), hint("camera", "camera")]
    own = _driving_keys(inputs, 0) if driving else watching
    return [*own, *_view_keys(inputs), hint("menu", "menu"), hint("hide", "key_card")]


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
        *_view_keys(inputs),
        hint("hide", "key_card"),
    ]


def _driving_keys(inputs: Inputs, player: int) -> list[Hint]:
    hint = partial(_hint, inputs, player)
    labels = {action.name: action.label for action in inputs.keymap.own}
    labels |= {name: name for name in ("handbrake", "reset", "camera") if name not in labels}
    hints = [hint("drive", *_DRIVE), *(hint(label, name) for name, label in labels.items())]
    return [one for one in hints if one[0] != (NO_KEY,)]


def _view_keys(inputs: Inputs) -> list[Hint]:
    (first, last), _ = _hint(inputs, 0, "", "overlay_1", "overlay_9")
    return [((f"{first}–{last}",), "overlays"), _hint(inputs, 0, "panels", "panels")]


def _hint(inputs: Inputs, player: int, words: str, *actions: str) -> Hint:
    # Alone, a player has two sets of keys. The card shows the arrows, and the left hand's rest.
    which = -1 if actions[0] in _DRIVE else 0
    return tuple(inputs.key_labels(action, player)[which] for action in actions), words
