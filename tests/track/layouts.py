"""Simple tracks whose geometry is known exactly."""

import numpy as np

import hairpin as hp

BUILT_IN = ["circuit", "hillclimb", "oval", "proving-ground", "rallycross"]
TUM = ["IMS", "Monza", "Norisring", "Shanghai", "Silverstone", "Spa", "Suzuka"]


def ring(radius, count=36):
    angle = np.arange(count) * 2 * np.pi / count
    return radius * np.column_stack([np.cos(angle), np.sin(angle)])


def figure_of_eight(size=300):
    """It passes through the origin at a quarter and at three quarters of the lap."""
    x, y = ring(1, 48).T
    return size * np.column_stack([x, x * y])


def straight(length, **settings):
    return hp.Track.from_points([(0, 0), (length / 2, 0), (length, 0)], closed=False, **settings)
