"""Every message between a client and a server. docs/network.md gives their order.

A *tick* counts the steps of one race, from 0 at the start of its countdown. The controls for tick
t are used in the step from t to t + 1. `race` numbers a server's races from 1, so that a message
left over from the last one is known for what it is.
"""

from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct

from hairpin.api.race.results import Result
from hairpin.net.protocol.controls import Controls
from hairpin.util.limits import MAX_HZ, MIN_HZ

VERSION = 2
MAX_CARS = 32
MAX_MEMBERS = 64  # players and spectators
MAX_CHOICES = 32
MAX_NAME = 32  # characters
MAX_CONTROLS = 64  # ticks in one `Inputs`
MAX_LEAD = 1.5  # s: controls for a time further ahead than this are thrown away

Count: TypeAlias = Annotated[int, Meta(ge=0, le=2**40)]
CarIndex: TypeAlias = Annotated[int, Meta(ge=0, lt=MAX_CARS)]
Choice: TypeAlias = Annotated[int, Meta(ge=0, lt=MAX_CHOICES)]  # an index of `Welcome.cars`
Number: TypeAlias = Annotated[float, Meta(ge=-1e12, le=1e12)]  # the bounds also refuse NaN
Text: TypeAlias = Annotated[str, Meta(max_length=200)]
Phase: TypeAlias = Literal["lobby", "loading", "racing"]
# A game's own event may nest its values, so `codec.py` checks what lies inside.
Detail: TypeAlias = bool | int | Number | str | tuple[Any, ...] | dict[str, Any] | None


class Record(Struct, frozen=True, array_like=True):
    """A part of a message."""


class Message(Struct, frozen=True, array_like=True, tag=True):
    """On the wire it is a MessagePack array: the class's name, then its fields in order."""


# From a client


class Hello(Message, frozen=True):
    """The first thing that a client says. `version` stays its first field in every version."""

    version: int
    name: Text
    car: Text = ""  # the name of one on offer, or "" for the server's own
    spectator: bool = False
    token: Text = ""  # from an earlier `Welcome`, to be that member again


class Choose(Message, frozen=True):
    """What it wants in the next race."""

    car: Choice
    ready: bool
    spectator: bool = False


class Loaded(Message, frozen=True):
    """It has set up the race of a `Lineup`. The countdown waits for this from every player."""

    race: Count


class Rescue(Message, frozen=True):
    race: Count


class Retire(Message, frozen=True):
    race: Count


class Inputs(Message, frozen=True):
    """A datagram: controls for `tick`, `tick + 1` and so on. Repeat recent ones, against loss."""

    race: Count
    tick: Count
    controls: Annotated[list[Controls], Meta(min_length=1, max_length=MAX_CONTROLS)]


class Ping(Message, frozen=True):
    """A datagram. The server only hands the stamp back."""

    stamp: Number


# From the server


class Welcome(Message, frozen=True):
    member: Count  # the client's `Member.id`
    token: Text
    hz: Annotated[float, Meta(ge=MIN_HZ, le=MAX_HZ)]
    track: bytes
    cars: Annotated[list[bytes], Meta(min_length=1, max_length=MAX_CHOICES)]


class Member(Record, frozen=True):
    id: Count
    name: Text
    car: Choice
    ready: bool
    spectator: bool
    connected: bool


class Lobby(Message, frozen=True):
    """Sent whenever any of it changes."""

    phase: Phase
    members: Annotated[list[Member], Meta(max_length=MAX_MEMBERS)]
    laps: Count
    cars: Count  # places on the grid
    players_needed: Count  # if not 0, the only race starts once so many have joined
    starts_in: Number | None  # s until those who are ready start without the others


class Entrant(Record, frozen=True):
    name: Text
    car: Choice
    member: Count | None  # None for a computer driver


class Lineup(Message, frozen=True):
    """A race is about to start or, for one who has just joined, is under way.

    `hp.Race(world, laps=laps, countdown=countdown)` with these cars added is the same grid.
    """

    race: Count
    laps: Count
    countdown: Annotated[float, Meta(ge=0, le=3600)]
    entrants: Annotated[list[Entrant], Meta(min_length=1, max_length=MAX_CARS)]


class State(Message, frozen=True):
    """A datagram: the cars after `tick` steps."""

    race: Count
    tick: Count
    cars: bytes  # one of `StateWriter.datagrams`
    newest_input: Count | None = None  # the latest tick for which its controls have arrived
    driving: bool = False  # whether its controls are in charge of the car


class Pong(Message, frozen=True):
    """A datagram. Unless a race is running, `race` and `tick` are 0."""

    stamp: Number
    race: Count
    tick: Number  # the server's clock, with the fraction of a step


class Events(Message, frozen=True):
    """The attributes of each `hp.Event` up to `tick`, except those of kind "gate"."""

    race: Count
    tick: Count
    events: list[dict[str, Detail]]


class BodyChange(Record, frozen=True):
    """A prop or a trigger after `tick` steps. Its row is empty if it has gone: see `bodies.py`."""

    is_trigger: bool
    id: Count
    tick: Count
    row: bytes
    name: Text = ""


class BodyChanges(Message, frozen=True):
    """The props and triggers that differ from what this client last heard, or from the level's."""

    race: Count
    changes: Annotated[list[BodyChange], Meta(max_length=4096)]


class Lap(Record, frozen=True):
    car: CarIndex
    time: Number
    valid: bool
    sector_times: list[Number]


class Row(Record, frozen=True):
    """What an `hp.Standing` holds besides the car's name and its past laps."""

    car: CarIndex
    status: Literal["running", "finished", "retired"]
    progress: Number
    fraction_done: Number
    speed: Number
    best_lap: Number | None
    current_lap_time: Number
    current_lap_valid: bool
    delta: Number | None
    total_time: Number
    penalty: Number
    gap: Number | None
    interval: Number | None
    laps_behind: int
    off_track: bool
    wrong_way: bool
    short_cut: bool
    in_pits: bool
    pit_stops: Count


class Scores(Message, frozen=True):
    """The standings at `tick`, leader first, and the laps that this client has yet to hear of."""

    race: Count
    tick: Count
    rows: Annotated[list[Row], Meta(max_length=MAX_CARS)]
    new_laps: list[Lap]


class Results(Message, frozen=True):
    race: Count
    simulated_s: Number
    state_hash: Text
    results: Annotated[list[Result], Meta(max_length=MAX_CARS)]


ClientMessage: TypeAlias = Hello | Choose | Loaded | Rescue | Retire | Inputs | Ping
ServerMessage: TypeAlias = (
    Welcome | Lobby | Lineup | State | Pong | Events | BodyChanges | Scores | Results
)
