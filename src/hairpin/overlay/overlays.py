"""`Overlays`: the nine ways to see why a car does what it does, as plain shapes."""

from collections.abc import Callable, Iterable

from hairpin.api.cars.car import Car
from hairpin.api.world.world import World
from hairpin.content.level import Level
from hairpin.overlay import loads, motion, tyres
from hairpin.overlay.contacts import Contacts
from hairpin.overlay.course import Course
from hairpin.overlay.frame import Frame
from hairpin.overlay.legends import LEGENDS, Legend
from hairpin.overlay.race_frames import RaceFrames, Showable
from hairpin.overlay.shapes import Point
from hairpin.overlay.sketch import Sketch
from hairpin.overlay.study import Build, Study
from hairpin.overlay.wording import SPEED_UNITS, force_unit
from hairpin.overlay.world_frames import WorldFrames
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


class Chosen:
    """The overlays that are turned on, drawn from frames of any origin."""

    NAMES = OVERLAYS

    def __init__(self, track: Level | None, shown: str | Iterable[str], units: str) -> None:
        self.shown, self.units = shown, units
        self._contacts = Contacts()
        self._artists: dict[str, Callable[[Sketch, Study], None]] = {
            "velocity": motion.velocity,
            "acceleration": motion.acceleration,
            "tyres": tyres.tyres,
            "grip": tyres.grip,
            "springs": loads.springs,
            "weight": loads.weight,
            "contacts": self._contacts.draw,
        }
        if track is not None:
            course = Course(track)
            self._artists |= {"lines": course.lines, "gates": course.gates}
        self._builds: dict[int, Build] = {}  # by row
        self._force_unit = "kN"
        self._watched: Frame | None = None

    @property
    def shown(self) -> tuple[str, ...]:
        """The names of those that are on. It can be set."""
        return self._shown

    @shown.setter
    def shown(self, names: str | Iterable[str]) -> None:
        self._shown = read_names(names)

    @property
    def units(self) -> str:
        """Of the speeds in labels: "km/h" or "mph". It can be set."""
        return self._units

    @units.setter
    def units(self, units: str) -> None:
        if units not in tuple(SPEED_UNITS):
            raise InputError(f'units must be "km/h" or "mph", not {brief(units)}')
        self._units = units

    @property
    def legends(self) -> list[Legend]:
        """One for each that is on, with its `name`, `title`, `units` and `entries`."""
        return [
            legend._replace(units=legend.units.format(speed=self._units, force=self._force_unit))
            for legend in map(LEGENDS.__getitem__, self._shown)
        ]

    def toggle(self, name: str) -> None:
        self.shown = set(self._shown) ^ set(read_names([name]))

    def _draw(self, sketch: Sketch, frame: Frame, car: int, thorough: bool = True) -> list[Point]:
        """Returns the points at which labels ride with the car."""
        if frame is not self._watched:  # a split screen draws each frame twice
            self._contacts.watch(frame)
            self._watched = frame
        if not self._shown or not frame.present[car]:
            return []
        spec, build = frame.specs[car], self._builds.get(car)
        if build is None or build.spec is not spec:
            build = self._builds[car] = Build.of(spec)
        study = Study(frame, car, build, self._units, thorough)
        self._force_unit = force_unit(spec)
        for name in self._shown:
            if name in self._artists:
                self._artists[name](sketch, study)
        return [study.above, *study.by_wheels]


class Overlays(Chosen):
    """Make one for a world or a race, and ask for a `sketch` in each of your game's frames.

    >>> import hairpin as hp
    >>> world = hp.World(hp.Ground.flat())
    >>> car = world.add_car(hp.load_car("roadster"), speed=20.0)
    >>> Overlays(world, "velocity").sketch(car).labels[0].text
    '72 km/h, slip +0.0°'
    """

    def __init__(
        self, source: World | Showable, shown: str | Iterable[str] = "all", *, units: str = "km/h"
    ) -> None:
        if isinstance(source, type) or not isinstance(source, World | Showable):
            raise InputError(f"overlays show a World or a Race, not {brief(source)}")
        self._world = source if isinstance(source, World) else source.world
        super().__init__(self._world.track, shown, units)
        self._frames = WorldFrames(source) if isinstance(source, World) else RaceFrames(source)
        self._heard: object = None

    def sketch(self, car: Car | int = 0) -> Sketch:
        """The shapes for a car, or for the one at that place in `cars`, as things now stand."""
        sketch, frame = Sketch(), self._frame()
        if frame.specs or isinstance(car, Car):
            self._draw(sketch, frame, self._row_of(car))
        return sketch

    def __repr__(self) -> str:
        return f"<Overlays: {', '.join(self.shown) or 'none'}>"

    def _frame(self) -> Frame:
        if isinstance(self._frames, RaceFrames):
            return self._frames.frame()
        contacts, heard = self._world.contacts, self._heard  # they stay until the next step
        self._heard = contacts
        return self._frames.frame(contacts=() if contacts == heard else contacts)

    def _row_of(self, car: Car | int) -> int:
        ids = self._frames.ids
        if not isinstance(car, Car):
            return checks.whole("car", car, 0, len(ids) - 1)
        if car.world is not self._world or car.id not in ids:
            raise InputError(f"{brief(car)} is not one of the cars that these overlays show")
        return ids.index(car.id)
