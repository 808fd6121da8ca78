"""`World`: the ground, all that is on it, and time."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, astuple
from typing import Any, NoReturn, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from hairpin.api.bodies.bodies import Bodies
from hairpin.api.bodies.contact import Contact, ContactLog
from hairpin.api.bodies.placing import prop_rows
from hairpin.api.bodies.spawn import find_spawn_points, spawn
from hairpin.api.cars.car import Car
from hairpin.api.cars.fleet import Fleet
from hairpin.api.cars.handle import check_grouping, check_start
from hairpin.api.triggers.callbacks import run_callbacks
from hairpin.api.triggers.table import Crossing, TriggerTable
from hairpin.api.world import queries
from hairpin.api.world import snapshot as snapshots
from hairpin.api.world.clock import Clock
from hairpin.api.world.objects import WorldObjects
from hairpin.api.world.queries import RayCaster, RayHit
from hairpin.api.world.snapshot import Snapshot
from hairpin.api.world.state import Model, State
from hairpin.api.world.stepper import Stepper, compile_step_soon
from hairpin.api.world.storage import Storage
from hairpin.content.axes import Axes
from hairpin.content.cars.spec import CarSpec
from hairpin.content.ground import Ground
from hairpin.content.level import Level, as_level
from hairpin.util import checks
from hairpin.util.arrays import Ints
from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import PathLike
from hairpin.util.limits import MAX_CARS, MAX_COORDINATE, MAX_HZ, MIN_HZ
from hairpin.util.units import STANDARD_GRAVITY

Hook: TypeAlias = Callable[["World", float], object]
AnyHook = TypeVar("AnyHook", bound=Hook)


class World(WorldObjects):
    """Cars on a ground or a track, stepped `hz` times in each simulated second.

    `threads` share the physics of a large fleet, and change no result.

    >>> import hairpin as hp
    >>> world = World(hp.Ground.flat())
    >>> car = world.add_car(hp.load_car("roadster"))
    >>> car.control(throttle=1.0)
    >>> world.run(2.0)
    >>> world.time, car.speed > 5
    (2.0, True)
    """

    def __init__(
        self,
        ground: Ground | Level,
        *,
        hz: float = 120,
        gravity: float = STANDARD_GRAVITY,
        threads: int = 1,
    ) -> None:
        clock = Clock(checks.number("hz", hz, MIN_HZ, MAX_HZ))
        gravity = checks.number("gravity", gravity, 0, 1000)
        threads = checks.whole("threads", threads, 1, 1024)
        self.model = Model(level := as_level(ground, "a world"), level.ground, gravity)
        compile_step_soon()
        storage = Storage()
        bodies = Bodies(level.ground, storage, level.barriers)
        plans = [astuple(prop) for prop in level.props]
        bodies.props.add(prop_rows(level.ground, bodies.platforms.rows, plans, 0))
        self.state = State(clock, storage, bodies, triggers := TriggerTable(storage))
        self.stepper = Stepper(storage, bodies, triggers, level.ground, gravity, threads)
        self._rays = RayCaster(self.state, self.car_with_id)
        self._fleet = Fleet(self, None)
        self._handles: dict[int, Car] = {}
        self.hooks: tuple[Hook, ...] = ()
        self._in_hook = False
        self._last_step_log: ContactLog | None = None  # for hooks
        for trigger in level.triggers:
            self.add_trigger(**asdict(trigger))

    @property
    def ground(self) -> Ground:
        """What the wheels roll on."""
        return self.model.ground

    @property
    def track(self) -> Level | None:
        """The track that it was made from, if it was."""
        return self.model.level if self.model.level.has_route else None

    @property
    def gravity(self) -> float:
        """Its downward acceleration, in m/s²."""
        return self.model.gravity

    @property
    def time(self) -> float:
        """Simulated seconds since the world was made."""
        return self.state.clock.time

    @property
    def dt(self) -> float:
        """The seconds in one step: 1 / `hz`."""
        return self.state.clock.dt

    @property
    def hz(self) -> float:
        """Steps in each simulated second. It can be changed between steps."""
        return self.state.clock.hz

    @hz.setter
    def hz(self, hz: float) -> None:
        hz = checks.number("hz", hz, MIN_HZ, MAX_HZ)
        for cells in self.state.storage.all_cells(self.state.storage.slots):
            rows = cells.array.layout.impulses
            cells.set_rows(rows, cells.get_rows(rows) * (self.hz / hz))
        self.state.clock.set_rate(hz)

    @property
    def fleet(self) -> Fleet:
        """All its cars, as arrays. It follows as cars are added and removed."""
        return self._fleet

    @property
    def cars(self) -> tuple[Car, ...]:
        """Its cars, in the order added."""
        return tuple(self._fleet)

    @property
    def contacts(self) -> tuple[Contact, ...]:
        """What cars touched in the last call of `step`, `run` or `advance`, earliest first.

        Inside a hook or a trigger's callback, it is what they touched in the step before.
        """
        log = self._last_step_log if self._in_hook else self.state.contacts
        return log.in_order() if log else ()

    def add_car(
        self,
        spec: CarSpec,
        position: ArrayLike = (0, 0),
        *,
        heading: float = 0.0,
        speed: float = 0.0,
        collide: bool = True,
        group: int = 0,
    ) -> Car:
        """Stand a car, settled, on the ground at (x, y). A z only chooses the deck of a bridge.

        With a speed, its wheels roll and a fitting gear is in. It collides with the cars and props
        of its own `group`, or with none if `collide=False`. All collide with the ground and walls.
        """
        return self.car_with_id(int(self._add([spec], position, heading, speed, collide, group)[0]))

    def add_cars(
        self,
        spec: CarSpec | Sequence[CarSpec],
        positions: ArrayLike,
        *,
        heading: ArrayLike = 0.0,
        speed: ArrayLike = 0.0,
        collide: ArrayLike = True,
        group: ArrayLike = 0,
    ) -> Fleet:
        """Add a car at each row of `positions`. The rest are one for all, or one each."""
        points = checks.numbers("positions", positions, MAX_COORDINATE)
        if points.ndim != 2:
            raise InputError(
                f"positions must be rows of x, y or x, y, z, not of shape {points.shape}"
            )
        specs = list(spec) if isinstance(spec, list | tuple) else [spec] * len(points)
        if len(specs) != len(points):
            raise InputError(f"there are {len(specs)} specs for {len(points)} positions")
        return Fleet(self, self._add(specs, points, heading, speed, collide, group))

    def remove_car(self, car: Car) -> None:
        """Take a car away. Its handle can't be used afterwards."""
        if not isinstance(car, Car) or car.world is not self:
            raise InputError(f"{brief(car)} is not a car of this world")
        self.state.storage.remove(np.array([car.id]))
        self._handles.pop(car.id, None)

    def raycast(
        self,
        origin: ArrayLike,
        direction: ArrayLike,
        reach: float = 100.0,
        *,
        ignore: object = None,
    ) -> RayHit | None:
        """The first ground, wall, car, prop or platform along a ray, within `reach` metres.

        `ignore` is a car, a body, a kind such as "ground", or a list of those. A ray also passes
        through a body that it starts in.
        """
        return self._rays.cast(origin, direction, reach, ignore)

    def cars_near(self, position: ArrayLike, radius: float) -> list[Car]:
        """Those whose centres of mass are within `radius`, nearest first. (x, y) ignores height."""
        return [self.car_with_id(n) for n in queries.cars_near(self.state, position, radius)]

    def step(self, count: int = 1) -> None:
        """Take `count` steps."""
        if type(count) is not int or count < 0:
            count = checks.whole("count", count, 0)
        clock = self.state.clock
        clock.pose_lag = 0.0
        if self.hooks or self._in_hook or self.state.triggers.in_use:
            self._step_with_hooks(count)
        else:
            self.state.contacts = self.stepper.step(clock, count)

    def run(self, seconds: float) -> None:
        """Take the whole number of steps that is nearest to `seconds`."""
        self.step(round(checks.number("seconds", seconds, 0, 1e9) * self.hz))

    def advance(self, frame_seconds: float) -> int:
        """Keep up with a game's frames. Returns the number of steps taken.

        A frame counts for at most a quarter of a second, and what is left of a step is kept.
        """
        steps = self.state.clock.steps_due(frame_seconds)
        self.step(steps)
        self.state.clock.lag_poses()
        return steps

    def on_step(self, function: AnyHook) -> AnyHook:
        """Call `function(world, dt)` before every step, after those added earlier."""
        checks.function_of("a hook", function, "world", "dt")
        if not self.hooks:
            self._last_step_log = None
        self.hooks += (function,)
        return function

    def remove_hook(self, function: Hook) -> None:
        """Stop calling a function that was given to `on_step`."""
        if function not in self.hooks:
            raise InputError(f"{brief(function)} is not a hook of this world")
        place = self.hooks.index(function)
        self.hooks = self.hooks[:place] + self.hooks[place + 1 :]

    def snapshot(self) -> Snapshot:
        """Copy the time, the rate, and every car, body and trigger. Not hooks or callbacks."""
        return snapshots.take(self.model, self.state)

    def restore(self, snapshot: Snapshot | bytes) -> None:
        """Go back to a snapshot, or its bytes. From there the world goes on bit for bit."""
        snapshots.restore(self.model, self.state, snapshot)
        self.state.contacts = self._last_step_log = None

    def state_hash(self) -> str:
        """A digest of the time and of everything's state, to the last bit."""
        digest = hashlib.sha256(np.float64(self.time).tobytes())
        storage = self.state.storage
        cars = *storage.states_in_use(), snapshots.grouping(storage)
        bodies = self.state.bodies.state().physical_numbers()
        for values in (*cars, *bodies, *self.state.triggers.physical_numbers()):
            digest.update((values + 0.0).tobytes())  # adding zero turns -0.0 into 0.0
        return digest.hexdigest()

    def save_scene(
        self,
        path: PathLike,
        *,
        kinds: Sequence[CarSpec] = (),
        max_cars: int | None = None,
        max_triggers: int | None = None,
        axes: Mapping[str, Axes] | None = None,
    ) -> None:
        """Save it as it stands, for the C, C# and JavaScript bindings of this same release to run.

        A host can add cars of the world's own kinds, and of any other `kinds`. By default there is
        room for 1,024 more cars and 1,024 more triggers. `axes` are for the host to convert to,
        besides those that `Axes` knows by name. A hook or a trigger's callback is refused.
        """
        self.make_scene(None, kinds, max_cars, max_triggers, axes).save(path)

    def make_scene(self, race: Any, *options: object) -> Any:
        """`race` is None or a `SavedRace`, and `options` are those of `save_scene`."""
        from hairpin.api.scene.save import Options, Scene

        if self.hooks or self._in_hook:
            raise InputError("this world has a hook, which can't run without Python")
        return Scene(self.model, self.state, self.stepper, race, Options(*options))

    def reset_cars(self, slots: Ints, position: object, heading: object, speed: object) -> None:
        """Check where these cars are to stand, and stand them there, settled and as new."""
        start = check_start(len(slots), position, heading, speed)
        spawn(self.model, self.state, slots, find_spawn_points(self.model, self.state, *start))

    def car_with_id(self, car_id: int) -> Car:
        """A car's one handle."""
        if car_id not in self._handles:
            self._handles[car_id] = Car(self, car_id)
        return self._handles[car_id]

    def step_for_race(self) -> None:
        """One step, with its hooks. The race calls `call_triggers` once it has timed the step."""
        self.state.clock.pose_lag, self.state.contacts = 0.0, None
        self._step_until_due(1, log := ContactLog())
        self.state.contacts = log if log.contacts else None

    def call_triggers(self, contacts: ContactLog | None) -> list[Crossing]:
        """Run the callbacks of the last step, which had these contacts. See `run_callbacks`."""
        self._in_hook, self._last_step_log = True, contacts
        try:
            return run_callbacks(self.model, self.state, self.car_with_id)
        finally:
            self._in_hook = False

    def _add(
        self,
        specs: Sequence[object],
        position: object,
        heading: object,
        speed: object,
        collide: object,
        group: object,
    ) -> Ints:
        checked = [spec for spec in specs if isinstance(spec, CarSpec)]
        if len(checked) != len(specs):
            wrong = next(spec for spec in specs if not isinstance(spec, CarSpec))
            raise InputError(f"a car's spec must come from hp.load_car(), not {brief(wrong)}")
        if len(self.state.storage.ids) + len(specs) > MAX_CARS:
            raise InputError(f"a world holds at most {MAX_CARS:,} cars")
        grouping = check_grouping(len(specs), collide, group)
        start = check_start(len(specs), position, heading, speed)
        spawns = find_spawn_points(self.model, self.state, *start)
        ids = self.state.next_id + np.arange(len(specs))
        slots = self.state.storage.add(ids, checked)
        self.state.storage.regroup(slots, *grouping)
        spawn(self.model, self.state, slots, spawns)
        self.state.next_id += len(specs)
        added = repr((self.state.lineage[-1], [spec.name for spec in checked])).encode()
        self.state.lineage.append(hashlib.sha256(added + spawns.points.tobytes()).hexdigest())
        return ids

    def _step_with_hooks(self, count: int) -> None:
        whole = ContactLog()
        try:
            while count:
                count -= self._step_until_due(count, whole)
                if self.state.triggers.is_due:
                    self.call_triggers(self._last_step_log)
        finally:
            self.state.contacts = whole

    def _step_until_due(self, count: int, log: ContactLog) -> int:
        """Call the hooks, and take as many steps as need no Python between them."""
        if self._in_hook:
            raise InputError("a hook runs inside a step, so it can't step the world itself")
        if self.hooks:
            self._call_hooks()
            count = 1
        taken, self._last_step_log = self.stepper.step_until_due(self.state.clock, count, log)
        return taken

    def _call_hooks(self) -> None:
        self._in_hook = True
        try:
            for hook in self.hooks:
                hook(self, self.dt)
        finally:
            self._in_hook = False

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a World can't be copied or pickled: restore its snapshot() into a new World instead"
        )

    def __repr__(self) -> str:
        return f"<World: {len(self._fleet)} cars at {self.time:.3f} s, {self.hz:g} Hz>"
