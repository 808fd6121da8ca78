"""`Display`: all that a game shows in one frame, as frozen plain data that any front end can draw.

Paths are absolute, and their files have been checked. Places in the world are in metres, with Z
up. Places and sizes on the screen are in pixels of a screen 720 high. A colour is red, green, blue
and opacity, each from 0 to 1.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

from hairpin.api.cars.readings import Pose
from hairpin.api.race.race import Race
from hairpin.api.world.world import World
from hairpin.content.cars.spec import CarSpec
from hairpin.content.model import ModelFile
from hairpin.content.themes import Look
from hairpin.core.events import Event
from hairpin.game.live_reload import LiveReload
from hairpin.overlay.sketch import Sketch
from hairpin.util.user_code.loading import Fault

Vector: TypeAlias = tuple[float, float, float]
Quaternion: TypeAlias = tuple[float, float, float, float]  # x, y, z, w
Colour: TypeAlias = tuple[float, float, float, float]

WHITE: Colour = 1.0, 1.0, 1.0, 1.0
# Where each anchor lies across and down an area. The same point of the item is put there.
ANCHORS = {
    "top-left": (0.0, 0.0), "top": (0.5, 0.0), "top-right": (1.0, 0.0),
    "left": (0.0, 0.5), "centre": (0.5, 0.5), "right": (1.0, 0.5),
    "bottom-left": (0.0, 1.0), "bottom": (0.5, 1.0), "bottom-right": (1.0, 1.0),
}  # fmt: skip
# Of our own HUD. "messages" are the countdown and the race's notices, and "keys" is the key card.
HUD_PARTS = "standings", "laps", "clock", "map", "speed", "messages", "keys"


@dataclass(frozen=True)
class Scene:
    """The live race or world to draw. A front end only reads it, and never steps it."""

    id: int  # another number means another race, or a restart: drop tyre marks and notices
    source: Race | World
    cars: tuple[int, ...] = (0,)  # to follow, by index in `source.cars`; two split the screen
    racing: bool = False  # those are the players' cars; otherwise the scene is a backdrop
    camera: str | None = None  # None is the player's own choice
    eye: Vector | None = None  # with `target`, a fixed camera, in place of `camera`
    target: Vector | None = None
    hud: frozenset[str] = frozenset()  # of `HUD_PARTS`
    events: tuple[Event, ...] = ()  # since the last frame
    rate: float = 1.0  # how fast its time runs: 0 while paused, frozen or rewinding
    status: str = ""  # how time is running, if not as usual, or how to skip the wait
    caption: tuple[tuple[str, str], ...] = ()  # names and facts, to show with the track's outline
    flagged: tuple[bool, ...] = ()  # for each player, whether their race is over
    ghost: tuple[CarSpec, Pose[float]] | None = None
    deltas: tuple[float | None, ...] = ()  # s behind each player's stored best lap
    live: LiveReload | None = None  # the script and the tuning, with the developer's keys
    sketch: Sketch | None = None  # what the script has drawn


@dataclass(frozen=True)
class ModelItem:
    path: ModelFile  # only a replay's is not a path
    position: Vector
    orientation: Quaternion = (0.0, 0.0, 0.0, 1.0)
    scale: Vector = (1.0, 1.0, 1.0)
    colour: Colour = WHITE  # multiplies the model's own
    replaces: Vector | None = None  # the position of a cone or a box that it is drawn in place of


@dataclass(frozen=True, kw_only=True)
class HudItem:
    anchor: str = "top-left"
    offset: tuple[float, float] = (0.0, 0.0)  # inwards from an edge; else rightwards and down
    colour: Colour = WHITE
    player: int | None = None  # whose part of a split screen; None is the whole window


@dataclass(frozen=True, kw_only=True)
class TextItem(HudItem):
    text: str  # it may have several lines
    size: float = 28.0


@dataclass(frozen=True, kw_only=True)
class PictureItem(HudItem):
    path: Path
    size: tuple[float, float] = (96.0, 96.0)  # it is fitted inside this, and keeps its shape


@dataclass(frozen=True, kw_only=True)
class BarItem(HudItem):
    value: float  # from 0 to 1
    size: tuple[float, float] = (200.0, 16.0)  # one taller than it is wide fills upwards
    background: Colour = (0.0, 0.0, 0.0, 0.5)


@dataclass(frozen=True)
class MenuRow:
    label: str
    value: str | None = None  # with one, left and right change it; with none, the row is a button
    picture: Path | None = None  # to show while the row is selected


@dataclass(frozen=True)
class Menu:
    title: str
    rows: tuple[MenuRow, ...]
    selected: int = 0
    text: str = ""
    picture: Path | None = None  # for the rows that have none
    layout: Literal["centre", "side"] = "centre"  # "side" is a column, which leaves the scene clear


@dataclass(frozen=True)
class Table:
    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    highlighted: tuple[int, ...] = ()
    buttons: tuple[str, ...] = ("Continue",)
    selected: int = 0  # of the buttons
    first_row: int = 0  # show `TABLE_ROWS` rows from here; up and down scroll a longer table
    text: str = ""


TABLE_ROWS = 12


@dataclass(frozen=True)
class Music:
    """It plays in a loop, for as long as the display has the same path."""

    path: Path
    volume: float = 1.0


@dataclass(frozen=True)
class SoundItem:
    """A loop plays for as long as it is listed. Any other is listed once, and plays to its end."""

    id: int
    path: Path
    position: Vector | None = None  # None is heard alike everywhere
    volume: float = 1.0
    pitch: float = 1.0  # as a ratio of frequencies
    loop: bool = False


@dataclass(frozen=True)
class Burst:
    """It is listed in the one frame in which it starts."""

    kind: str  # a key of `content.particles.PARTICLES`
    position: Vector
    velocity: Vector = (0.0, 0.0, 0.0)
    colour: Colour | None = None  # None is the kind's own
    size: float = 1.0  # as a multiple of the kind's own


@dataclass(frozen=True)
class Action:
    """One of a game's own. Its name, keys and button are taken from any of ours that has them."""

    name: str
    label: str
    keys: tuple[tuple[str, ...], tuple[str, ...]]  # player one's and player two's; alone, both
    button: str | None = None


@dataclass(frozen=True)
class Notice:
    """A line to show for a few seconds. It is listed once, and replaces any of the same topic."""

    text: str
    kind: Literal["plain", "good", "bad"] = "plain"
    topic: str | None = None


@dataclass(frozen=True)
class Page:
    """A page that only the front end has. It shows it, and then reports `page_closed`.

    "settings", "editor" and "online" are given nothing, and "replay" and "report" are given the
    `replay` and the player's `car`.
    """

    name: str
    given: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Display:
    title: str = "hairpin"
    icon: Path | None = None
    fonts: tuple[Path, ...] = ()  # for letters that the front end's own font lacks
    look: Look = field(default_factory=Look)
    scene: Scene | None = None
    models: tuple[ModelItem, ...] = ()
    hud: tuple[TextItem | PictureItem | BarItem, ...] = ()  # the last is on top
    dialog: Menu | Table | None = None
    page: Page | None = None
    music: Music | None = None
    sounds: tuple[SoundItem, ...] = ()
    particles: tuple[Burst, ...] = ()
    notices: tuple[Notice, ...] = ()
    actions: tuple[Action, ...] = ()
    developer_keys: bool = False  # rewind, freeze, overlays, panels and tuning
    paused: bool = False
    loading: str | None = None  # what is being made ready; the next frame may be slow
    error: Fault | None = None  # what stopped the game; the dialog says so too
    over: bool = False  # the game has ended, so close the window
