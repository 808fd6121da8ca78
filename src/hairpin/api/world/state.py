"""`Model` and `State`: what is fixed in a world, and what changes. Other packages read these."""

from dataclasses import dataclass, field

from hairpin.api.bodies.bodies import Bodies
from hairpin.api.bodies.contact import ContactLog
from hairpin.api.triggers.table import TriggerTable
from hairpin.api.world.clock import Clock
from hairpin.api.world.storage import Storage
from hairpin.content.ground import Ground
from hairpin.content.level import Level


@dataclass(frozen=True, slots=True)
class Model:
    """What no step and no restore changes."""

    level: Level
    ground: Ground  # the level's, for short
    gravity: float


@dataclass(slots=True)
class State:
    """What changes as a world runs."""

    clock: Clock
    storage: Storage  # the cars
    bodies: Bodies  # the walls, props and platforms
    triggers: TriggerTable
    next_id: int = 0  # of the next car
    # A running digest of the cars added, by which a world knows its own snapshots.
    lineage: list[str] = field(default_factory=lambda: [""])
    contacts: ContactLog | None = None  # of the last call, if it had any
