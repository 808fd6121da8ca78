"""What each overlay's colours and lengths mean."""

from typing import NamedTuple

from hairpin.overlay import colours
from hairpin.overlay.colours import Colour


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
        ("arrow", colours.CYAN, "where it will be in ¼ s"),
        ("line", colours.WHITE, "where its nose points"),
    ),
    _legend(
        "acceleration", "Acceleration", "g",
        ("arrow", colours.YELLOW, "forward"),
        ("arrow", colours.PINK, "sideways"),
        ("circle", colours.FAINT, "1 g"),
        ("dot", colours.WHITE, "both together"),
    ),
    _legend(
        "tyres", "Slip angle and force", "°, {force}",
        ("line", colours.WHITE, "where the tyre points"),
        ("line", colours.CYAN, "where it goes"),
        ("arrow", colours.ORANGE, "the road's push on it"),
    ),
    _legend(
        "grip", "Friction circle", "% of grip",
        ("circle", colours.GREEN, "μ × load"),
        ("circle", colours.YELLOW, "under 15% left"),
        ("circle", colours.RED, "sliding"),
        ("dot", colours.WHITE, "force in use"),
    ),
    _legend(
        "springs", "Springs and loads", "{force}, mm",
        ("line", colours.GREY, "ray to the ground"),
        ("line", colours.PURPLE, "spring"),
        ("line", colours.RED, "on its end stop"),
        ("arrow", colours.BLUE, "load"),
    ),
    _legend(
        "weight", "Weight transfer", "{force}, %",
        ("circle", colours.FAINT, "centre of load at rest"),
        ("dot", colours.YELLOW, "now"),
        ("arrow", colours.GREEN, "load gained"),
        ("arrow", colours.RED, "load lost"),
    ),
    _legend(
        "lines", "Racing lines", "{speed}",
        ("line", colours.GREEN, "speeds up"),
        ("line", colours.YELLOW, "holds"),
        ("line", colours.RED, "brakes"),
        ("dot", colours.RED, "braking point"),
    ),
    _legend(
        "gates", "Gates and progress", "m",
        ("line", colours.YELLOW, "next gate"),
        ("line", colours.FAINT, "later ones"),
        ("dot", colours.BLUE, "progress on the centre line"),
    ),
    _legend(
        "contacts", "Contacts", "{speed}, N·s",
        ("arrow", colours.RED, "impulse"),
        ("line", colours.FAINT, "hash cells"),
        ("line", colours.PURPLE, "cell with a body"),
        ("line", colours.ORANGE, "added wall"),
    ),
    _legend(
        "triggers", "Triggers", "",
        ("line", colours.GREEN, "sought"),
        ("line", colours.RED, "shunned"),
        ("line", colours.CYAN, "neither"),
        ("line", colours.FAINT, "disabled"),
    ),
)  # fmt: skip
LEGENDS = {legend.name: legend for legend in _ALL}
