"""What each overlay's colours and lengths mean."""

from typing import NamedTuple

from hairpin.overlay.colours import (
    BLUE,
    CYAN,
    FAINT,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    PURPLE,
    RED,
    WHITE,
    YELLOW,
    Colour,
)  # fmt: skip


class LegendEntry(NamedTuple):
    shape: str  # "line", "arrow", "circle" or "dot"
    colour: Colour
    text: str


class Legend(NamedTuple):
    name: str
    title: str
    units: str  # `{speed}` and `{force}` stand for the units in use
    entries: tuple[LegendEntry, ...]


def _legend(name: str, title: str, units: str, *entries: tuple[str, Colour, str]) -> Legend:
    return Legend(name, title, units, tuple(LegendEntry(*entry) for entry in entries))


_ALL = (
    _legend(
        "velocity", "Velocity", "{speed}, °",
        ("arrow", CYAN, "where it will be in ¼ s"),
        ("line", WHITE, "where its nose points"),
    ),
    _legend(
        "acceleration", "Acceleration", "g",
        ("arrow", YELLOW, "forward"),
        ("arrow", PINK, "sideways"),
        ("circle", FAINT, "1 g"),
        ("dot", WHITE, "both together"),
    ),
    _legend(
        "tyres", "Slip angle and force", "°, {force}",
        ("line", WHITE, "where the tyre points"),
        ("line", CYAN, "where it goes"),
        ("arrow", ORANGE, "the road's push on it"),
    ),
    _legend(
        "grip", "Friction circle", "% of grip",
        ("circle", GREEN, "μ × load"),
        ("circle", YELLOW, "under 15% left"),
        ("circle", RED, "sliding"),
        ("dot", WHITE, "force in use"),
    ),
    _legend(
        "springs", "Springs and loads", "{force}, mm",
        ("line", GREY, "ray to the ground"),
        ("line", PURPLE, "spring"),
        ("line", RED, "on its end stop"),
        ("arrow", BLUE, "load"),
    ),
    _legend(
        "weight", "Weight transfer", "{force}, %",
        ("circle", FAINT, "centre of load at rest"),
        ("dot", YELLOW, "now"),
        ("arrow", GREEN, "load gained"),
        ("arrow", RED, "load lost"),
    ),
    _legend(
        "lines", "Racing lines", "{speed}",
        ("line", GREEN, "speeds up"),
        ("line", YELLOW, "holds"),
        ("line", RED, "brakes"),
        ("dot", RED, "braking point"),
    ),
    _legend(
        "gates", "Gates and progress", "m",
        ("line", YELLOW, "next gate"),
        ("line", FAINT, "later ones"),
        ("dot", BLUE, "progress on the centre line"),
    ),
    _legend(
        "contacts", "Contacts", "{speed}, N·s",
        ("arrow", RED, "impulse"),
        ("line", FAINT, "hash cells"),
        ("line", PURPLE, "cell with a body"),
        ("line", ORANGE, "added wall"),
    ),
)  # fmt: skip
LEGENDS = {legend.name: legend for legend in _ALL}
