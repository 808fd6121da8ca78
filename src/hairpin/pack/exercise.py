"""Uses each entry once, so that a build learns the types of its arguments.

A build stops, and names the entry, if one is not reached from here.
"""

from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import hairpin as hp
from hairpin.api.scene.calls import ENTRIES
from hairpin.app.screens.loading import warm_up_drawing
from hairpin.app.session.feeds import LiveFrames
from hairpin.content.level import as_level
from hairpin.content.scenery.landscape import landscape_of
from hairpin.core.simd import LANES
from hairpin.gym import RaceEnv
from hairpin.jit.linking import address_of
from hairpin.jit.sources import PACKAGE, files_with_entries

_CARS_FOR_TWO_THREADS = 8 * LANES


def call_every_entry() -> None:
    for file in files_with_entries():
        import_module(".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts))
    track, spec = hp.load_track("oval"), hp.load_car()
    _race(track, spec)
    _world(spec)
    _play(spec)
    _level(track)
    _timing(track)
    _learning()
    _scene(track, spec)


def _sense(senses: hp.Senses) -> dict[str, float]:
    for target in "edges", "obstacles":
        senses.rays([0.0], to=target)
    return {}


def _race(track: hp.Level, spec: hp.CarSpec) -> None:
    race = hp.Race(hp.World(track), countdown=0)
    race.add_car(spec, driver=hp.Driver())
    race.add_car(spec, driver=_sense)
    with TemporaryDirectory() as folder, hp.record_replay(race, Path(folder, "race.replay")):
        race.run(1.0)
    warm_up_drawing(track, LiveFrames(race, [0]).frame())


def _world(spec: hp.CarSpec) -> None:
    world = hp.World(hp.Ground.flat(), threads=2)
    world.add_platform((0, 0, 0.5))
    world.add_cars(spec, [(10.0 * n, 0.0) for n in range(_CARS_FOR_TWO_THREADS)])
    world.step()


def _play(spec: hp.CarSpec) -> None:
    world = hp.World(hp.Ground.flat())
    car, trigger = world.add_car(spec), world.add_trigger((0, 0, 0), radius=1)
    car.add_effect(seconds=1, power=2)
    world.step()
    car.clear_effects()
    world.remove(trigger)
    world.raycast((0, 0, 9), (0, 0, -1))


def _level(track: hp.Level) -> None:
    with TemporaryDirectory() as folder:
        track.save(path := Path(folder, "level.glb"))
        hp.load_level(path, route=track)
    landscape_of(as_level(track.ground, "a build"))


def _timing(track: hp.Level) -> None:
    timing = hp.Timing(track, car_count=1)
    timing.update(0.0, [track.point(10.0)])
    timing.rescue(0)
    timing.standings()


def _learning() -> None:
    env = RaceEnv(track="oval")
    env.reset(seed=0)
    env.step(env.action_space.sample())


def _scene(track: hp.Level, spec: hp.CarSpec) -> None:
    race = hp.Race(hp.World(track))
    race.add_car(spec)
    for name, arguments in race.make_scene().calls.items():
        address_of(getattr(import_module(ENTRIES[name]), name), *arguments)
