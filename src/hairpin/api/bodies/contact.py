"""`Contact`: what the user is told about a car touching something."""

from dataclasses import dataclass

import numpy as np

from hairpin.core.collision.records import GROUND, KIND_STRIDE, MESH_WALL_ID
from hairpin.util.arrays import Floats, Records

KINDS = "car", "prop", "platform", "wall", "ground"
_BREAK = 2.5  # steps: a pair that part for longer than this have a new contact when they meet


@dataclass(slots=True, eq=False, repr=False)
class Contact:
    """A car's body against one other body, for as long as they stayed together.

    `point` and `normal` are those of its hardest moment.
    """

    kind: str
    """What the other body is: "car", "prop", "platform", "wall" or "ground"."""
    car: int
    """The car's id: the lower one, if both are cars."""
    other: int | None
    """The other body's id among those of its kind, or None for the ground or a level's mesh."""
    time: float
    """When they met, in the world's seconds."""
    duration: float
    """Seconds from then to the last moment at which they pressed together."""
    point: Floats
    """Where they touched, as x, y and z."""
    normal: Floats
    """The unit direction in which `car` was pushed."""
    impulse: float
    """The total along the normal, in N·s."""
    closing_speed: float
    """The greatest along the normal, in m/s."""

    def __repr__(self) -> str:
        other = "the ground" if self.other is None else f"{self.kind} {self.other}"
        return (
            f"<Contact: car {self.car} and {other} at {self.time:.3f} s, "
            f"{self.closing_speed:.1f} m/s, {self.impulse:.0f} N·s>"
        )


def kind_and_id(key: int) -> tuple[str, int | None]:
    """The ground has no id, and nor have the walls of a level's own mesh."""
    kind, body_id = divmod(key, KIND_STRIDE)
    return KINDS[kind], None if kind == GROUND or body_id == MESH_WALL_ID else body_id


class ContactLog:
    """Joins the hits that the compiled pass logs, moment by moment, into contacts."""

    def __init__(self) -> None:
        self.contacts: list[Contact] = []
        self._latest: dict[tuple[int, int], tuple[Contact, float]] = {}  # with its hardest impulse

    def add(self, hits: Records, dt: float) -> None:
        for key, other_key, time, point, normal, impulse, closing_speed in hits.tolist():
            if other_key < key:
                key, other_key, normal = other_key, key, -normal
            contact, hardest = self._latest.get((key, other_key), (None, 0.0))
            if contact is None or time > contact.time + contact.duration + _BREAK * dt:
                kind, other = kind_and_id(other_key)
                contact = Contact(kind, key, other, time, 0.0, point, normal, 0.0, 0.0)
                self.contacts.append(contact)
                hardest = 0.0
            if impulse > hardest:
                contact.point, contact.normal = np.array(point), np.array(normal)
                self._latest[key, other_key] = contact, impulse
            contact.duration = time - contact.time
            contact.impulse += impulse
            contact.closing_speed = max(contact.closing_speed, closing_speed)

    def in_order(self) -> tuple[Contact, ...]:
        return tuple(sorted(self.contacts, key=lambda contact: contact.time))
