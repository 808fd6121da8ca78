"""Small tracks of known geometry, for the tests of timing, drivers and races."""

from functools import cache

import numpy as np

import hairpin as hp


def ring(radius=100.0, width=12.0, **settings):
    """A circle about the origin, driven anticlockwise from (radius, 0)."""
    angle = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    points = radius * np.column_stack([np.cos(angle), np.sin(angle)])
    return hp.Track.from_points(points, width=width, **settings)


def stadium(straight=300.0, radius=30.0, width=12.0, **settings):
    """Two straights and two half circles. The start line is in the middle of a straight."""
    angle = np.linspace(-np.pi / 2, np.pi / 2, 13)
    bend = np.column_stack([straight / 2 + radius * np.cos(angle), radius * np.sin(angle)])
    run = np.arange(0, straight / 2 - 2, radius / 4)
    out, back = (
        np.column_stack([x, np.full(len(x), y)]) for x, y in ((run, -radius), (run[:0:-1], radius))
    )
    half = np.concatenate([out, bend, back])
    return hp.Track.from_points(np.concatenate([half, -half]), width=width, **settings)


def straight(length=500.0, **settings):
    return hp.Track.from_points([(0, 0), (length / 2, 0), (length, 0)], closed=False, **settings)


@cache
def figure_of_eight():
    angle = np.linspace(0, 2 * np.pi, 80, endpoint=False) + np.pi / 2
    return hp.Track.from_points(np.column_stack([200 * np.sin(angle), 80 * np.sin(2 * angle)]))


def feed(timing, times, *paths):
    """Update `timing` along one path for each car, and return all the events."""
    steps = zip(times, np.stack(paths, axis=1), strict=True)
    return [event for time, positions in steps for event in timing.update(time, positions)]


def tour(timing, *waypoints, speed=30.0, hz=20):
    """Drive one car at a steady speed along paths joined by straight lines, from a stop."""
    corners = np.concatenate([np.atleast_2d(part)[:, :2] for part in waypoints])
    covered = np.r_[0, np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1))]
    along = np.r_[np.arange(0, covered[-1], speed / hz), covered[-1]]
    path = np.column_stack([np.interp(along, covered, axis) for axis in corners.T])
    return feed(timing, along / speed, path)


def road(track, start, end, offset=0.0):
    return track.point(np.linspace(start, end, int(abs(end - start)) + 2), offset)


def of_kind(events, *kinds):
    return [event for event in events if event.kind in kinds]
