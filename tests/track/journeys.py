"""Roads of known shape, and the files that a GPS receiver or a map would give for them."""

import json

import numpy as np
import shapely
from pyproj import Geod

import hairpin as hp


def circle(radius=50.0):
    angle = np.linspace(0, 2 * np.pi, 2001)
    return radius * np.column_stack([np.sin(angle), 1 - np.cos(angle)])


def paperclip(radius=12.0, straight=300.0):
    """Two straights joined by hairpins, starting halfway along one."""
    bend = circle(radius)[:1001] + np.array([straight / 2, 0])
    return np.vstack([(0, 0), bend, np.array([0, 2 * radius]) - bend, (0, 0)])


def eight(size=200.0):
    angle = np.linspace(0, 2 * np.pi, 2001)
    return size * np.column_stack([np.cos(angle) - 1, np.sin(2 * angle) / 2.5])


def length_of(road):
    return shapely.LineString(road).length


def fixes(road, step, laps=1.0):
    """Points every `step` metres round a road."""
    distance = np.arange(0, laps * length_of(road), step) % length_of(road)
    return shapely.get_coordinates(shapely.LineString(road).interpolate(distance))


def noisy(points, noise, seed=0):
    """The first point stays true, since it becomes the track's origin."""
    errors = np.random.default_rng(seed).normal(0, noise, points.shape)
    errors[0] = 0
    return points + errors


def on_earth(points, latitude=47.0, longitude=8.0):
    """Rows of longitude, latitude and any height, by walking out along geodesics."""
    points = np.asarray(points, float)
    x, y, ones = points[:, 0], points[:, 1], np.ones(len(points))
    walk = Geod(ellps="WGS84").fwd(
        longitude * ones, latitude * ones, np.degrees(np.arctan2(x, y)), np.hypot(x, y)
    )
    return np.column_stack([*walk[:2], points[:, 2:]]).round(9).tolist()


def line_string(points, **place):
    return {"type": "LineString", "coordinates": on_earth(points, **place)}


def feature(geometry, **properties):
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def gpx_points(points, tag="trkpt"):
    time = "<time>2024-05-01T10:00:00Z</time><fix>gps</fix>" * (tag == "trkpt")
    rows = []
    for lon, lat, *height in on_earth(points):
        inside = "".join(f"<ele>{z}</ele>" for z in height) + time
        rows.append(f'<{tag} lat="{lat}" lon="{lon}">{inside}</{tag}>\n')
    return "".join(rows)


def gpx(body):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">\n{body}</gpx>\n'
    )


def load(folder, name, content, encoding="utf-8", **options):
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
    return hp.load_track(folder / name, **options)


def load_recording(folder, points, **options):
    text = gpx(f"<trk><trkseg>{gpx_points(points)}</trkseg></trk>")
    return load(folder, "run.gpx", text, **options)


def says(track, words):
    """Whether the importer said so. `warnings` has the same, but bakes the track first."""
    return any(words in guess for guess in track.guesses)


def centre(track):
    return track.point(np.arange(0, track.length, 0.5))


def misses(track, road):
    """How far each point of the track's centre line is from the true road."""
    return shapely.distance(shapely.points(centre(track)[:, :2]), shapely.LineString(road))


def curvature(track):
    return np.diff(np.unwrap(track.heading(np.arange(0, track.length, 0.5)))) / 0.5
