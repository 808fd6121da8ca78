"""`LiveFrames`: the feed of a race that is being run here."""

from collections import deque

from hairpin.overlay.frame import Frame
from hairpin.overlay.world_frames import WorldFrames
from hairpin.race.race import Race
from hairpin.sim.contact.events import Contact
from hairpin.timing.events import Event
from hairpin.timing.standings import Standing
from hairpin.track.track import Track

_MOST_CONTACTS = 256  # in one frame, however many steps went undrawn


class LiveFrames:
    """Make it once the race has its cars. A frame has the contacts since the frame before."""

    def __init__(self, race: Race) -> None:
        self._race = race
        self._frames = WorldFrames(race.world, race.cars, race.names)
        self._contacts: deque[Contact] = deque(maxlen=_MOST_CONTACTS)
        race.on_step(self._gather_contacts)

    @property
    def track(self) -> Track:
        return self._race.track

    @property
    def laps(self) -> int | None:
        return self._race.laps

    def frame(self) -> Frame:
        world = self._race.world
        frame = self._frames.frame(self._race.time - world._pose_lag * world.dt, self._contacts)
        self._contacts.clear()
        return frame

    def standings(self) -> list[Standing]:
        return self._race.standings()

    def _gather_contacts(self, race: Race, events: list[Event]) -> None:
        self._contacts += race.world.contacts
