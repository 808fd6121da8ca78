"""A short track and small races, for the tests of what is recorded."""

import functools
import signal
from contextlib import contextmanager

import numpy as np
import pytest

import hairpin as hp


@functools.cache
def ring():
    """About 280 m, with a cone beside the road."""
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    points = np.column_stack([50 * np.cos(angles), 40 * np.sin(angles)])
    return hp.Track.from_points(points, name="ring", props=[{"kind": "cone", "x": 60, "y": 0}])


def new_race(names=("Ada", "Bo"), cars=("roadster", "hatchback"), laps=2, hz=120, **rules):
    race = hp.Race(hp.World(ring(), hz=hz), laps=laps, **{"countdown": 1} | rules)
    for n, name in enumerate(names):
        driver = hp.Driver(skill=1 - 0.1 * (n % 4))
        race.add_car(hp.load_car(cars[n % len(cars)]), name=name, driver=driver)
    return race


@contextmanager
def disk_full_at(size):
    """The system refuses to let any file grow past `size`, part of the way through a write."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
