"""`Overlays`: the ten ways to see why a car does what it does, as plain shapes."""

from collections.abc import Callable, Iterable

from hairpin.api.cars.car import Car
from hairpin.api.world.world import World
from hairpin.content.level import Level
from hairpin.overlay.frame import Frame
from hairpin.overlay.kinds import vehicle
from hairpin.overlay.kinds.contacts import ContactOverlay
from hairpin.overlay.kinds.legends import LEGENDS, Legend
from hairpin.overlay.kinds.route import RouteOverlays
from hairpin.overlay.kinds.triggers import draw_triggers
from hairpin.overlay.kinds.vehicle import CarConstants, CarSnapshot
from hairpin.overlay.shapes import Point, ShapeBuffer
from hairpin.overlay.sketch import Sketch
from hairpin.overlay.wording import SPEED_UNITS, force_unit
from hairpin.overlay.world_frames import RaceFrames, RaceLike, WorldFrames
from hairpin.util import checks
from hairpin.util.errors import InputError, brief, suggest

OVERLAYS = tuple(LEGENDS)


def read_names(names: str | Iterable[str]) -> tuple[str, ...]:
    """From a list, or from text such as "tyres,grip", "all" or "none". They come back in order."""
    if not isinstance(names, Iterable):
        raise InputError(f"overlays are chosen by name, not by {brief(names)}")
    given = names.lower().replace(",", " ").split() if isinstance(names, str) else list(names)
    for name in given:
        if name not in (*OVERLAYS, "all", "none"):
            raise InputError(f"there is no overlay {brief(name)}: {suggest(name, OVERLAYS)}")
    return tuple(name for name in OVERLAYS if name in given or "all" in given)


class OverlaySet:
    """The overlays that are turned on, drawn from frames of any origin."""

    NAMES = OVERLAYS
    """The name of every overlay."""

    def __init__(self, track: Level | None, shown: str | Iterable[str], units: str) -> None:
        self.shown, self.units = shown, units
        self._contacts = ContactOverlay()
        self._painters: dict[str, Callable[[ShapeBuffer, CarSnapshot], None]] = {
            "velocity": vehicle.velocity,
            "acceleration": vehicle.acceleration,
            "tyres": vehicle.tyres,
            "grip": vehicle.grip,
            "springs": vehicle.springs,
            "weight": vehicle.weight,
            "contacts": self._contacts.draw,
            "triggers": draw_triggers,
        }
        if track is not None:
            course = RouteOverlays(track)
            self._painters |= {"lines": course.lines, "gates": course.gates}
        self._constants: dict[int, CarConstants] = {}  # by row
        self.force_unit = "kN"
        self._last_frame: Frame | None = None

    @property
    def shown(self) -> tuple[str, ...]:
        """The names of the overlays that are on. It can be set."""
        return self._shown

    @shown.setter
    def shown(self, names: str | Iterable[str]) -> None:
        self._shown = read_names(names)

    @property
    def units(self) -> str:
        """The unit of the speeds in labels: "km/h" or "mph". It can be set."""
        return self._units

    @units.setter
    def units(self, units: str) -> None:
        if units not in tuple(SPEED_UNITS):
            raise InputError(f'units must be "km/h" or "mph", not {brief(units)}')
        self._units = units

    @property
    def legends(self) -> list[Legend]:
        """A legend for each overlay that is on, with `name`, `title`, `units` and `entries`."""
        return [
            legend._replace(units=legend.units.format(speed=self._units, force=self.force_unit))
            for legend in map(LEGENDS.__getitem__, self._shown)
        ]

    def toggle(self, name: str) -> None:
        """Turn the named overlay on if it is off, or off if it is on."""
        self.shown = set(self._shown) ^ set(read_names([name]))

    def add_shapes(
        self, sketch: Sketch, frame: Frame, car: int, labelled: bool = True
    ) -> list[Point]:
        """Add a car's overlays to `sketch`. Returns the label anchors that move with the car."""
        if frame is not self._last_frame:  # a split screen draws each frame twice
            self._contacts.watch(frame)
            self._last_frame = frame
        if not self._shown or not frame.present[car]:
            return []
        spec, constants = frame.specs[car], self._constants.get(car)
        if constants is None or constants.spec is not spec:
            constants = self._constants[car] = CarConstants.of(spec)
        snapshot = CarSnapshot(frame, car, constants, self._units, labelled)
        self.force_unit = force_unit(spec)
        for name in self._shown:
            if name in self._painters:
                self._painters[name](sketch.buffer, snapshot)
        return [snapshot.above, *snapshot.wheel_anchors]


class Overlays(OverlaySet):
    """The physics of a world or a race, as shapes. Ask for a `sketch` in each frame of a game.

    >>> import hairpin as hp
    >>> world = hp.World(hp.Ground.flat())
    >>> car = world.add_car(hp.load_car("roadster"), speed=20.0)
    >>> Overlays(world, "velocity").sketch(car).labels[0].text
    '72 km/h, slip +0.0°'
    """

    def __init__(
        self, source: World | RaceLike, shown: str | Iterable[str] = "all", *, units: str = "km/h"
    ) -> None:
        if isinstance(source, type) or not isinstance(source, World | RaceLike):
            raise InputError(f"overlays show a World or a Race, not {brief(source)}")
        self._world = source if isinstance(source, World) else source.world
        super().__init__(self._world.track, shown, units)
        self._frames = WorldFrames(source) if isinstance(source, World) else RaceFrames(source)
        self._last_contacts: object = None

    def sketch(self, car: Car | int = 0) -> Sketch:
        """The shapes for a car, or for the one at that place in `cars`, as things now stand."""
        sketch, frame = Sketch(), self._frame()
        if frame.specs or isinstance(car, Car):
            self.add_shapes(sketch, frame, self._row_of(car))
        return sketch

    def __repr__(self) -> str:
        return f"<Overlays: {', '.join(self.shown) or 'none'}>"

    def _frame(self) -> Frame:
        if isinstance(self._frames, RaceFrames):
            return self._frames.frame()
        contacts, before = (
            self._world.contacts,
            self._last_contacts,
        )  # they stay until the next step
        self._last_contacts = contacts
        return self._frames.frame(contacts=() if contacts == before else contacts)

    def _row_of(self, car: Car | int) -> int:
        ids = self._frames.ids
        if not isinstance(car, Car):
            return checks.whole("car", car, 0, len(ids) - 1)
        if car.world is not self._world or car.id not in ids:
            raise InputError(f"{brief(car)} is not one of the cars that these overlays show")
        return ids.index(car.id)
