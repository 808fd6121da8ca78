"""KML, KMZ, OpenStreetMap's own formats, WKT and waypoints, as their programs save them."""

import io
import json
import zipfile

import numpy as np
import pytest
from track.journeys import circle, gpx, gpx_points, load, misses, on_earth

import hairpin as hp

RING = circle(100)[::50]
DEGREES = on_earth(RING)
HALVES = DEGREES[:21], DEGREES[20:]


def listed(points, form, between=" "):
    return between.join(form.format(*point) for point in points)


def kml(body):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<kml xmlns="http://www.opengis.net/kml/2.2">'
        f"<Document><name>Étang</name><Folder>{body}</Folder></Document></kml>"
    )


def placemark(inside):
    return f"<Placemark>{inside}</Placemark>"


def path(points, form="{},{},0", between=" ", tag="LineString", more=""):
    return f"<{tag}>{more}<coordinates>\n\t{listed(points, form, between)} \n</coordinates></{tag}>"


def ring_in(boundary, points):
    return f"<{boundary}>{path(points, tag='LinearRing')}</{boundary}>"


def kmz(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def geometry(points):
    return [{"lat": lat, "lon": lon} for lon, lat in points]


def overpass(*elements, **more):
    return {"version": 0.6, "generator": "Overpass API", "elements": list(elements), **more}


def way(number, **parts):
    return {"type": "way", "id": number, **parts}


def relation(members, **tags):
    members = [{"type": "way", "role": "", **member} for member in members]
    return {"type": "relation", "id": 1, "members": members, "tags": tags}


LINE = kml(placemark(path(DEGREES)))
BALLOON = "<description><![CDATA[<!DOCTYPE html><p>a lap]]></description>"
BACKWARDS = '<ExtendedData><Data name="oneway"><value>-1</value></Data></ExtendedData>'
FIX = "<when>2024-05-01T10:00:00Z</when><gx:coord>{} {} 0</gx:coord>"
NODES = [{"type": "node", "id": n, **place} for n, place in enumerate(geometry(DEGREES[:-1]))]
IDS = list(range(21)), [*range(20, 40), 0]
OSM_NODES = "".join('<node id="{id}" lat="{lat}" lon="{lon}"/>'.format(**node) for node in NODES)
OSM_WAY = listed([[n % 40] for n in range(40, -1, -1)], '<nd ref="{}"/>')
WKT = listed(DEGREES, "{} {}", ", ")
FILES = {
    "earth.kml": kml(placemark(BALLOON + path(DEGREES))),
    "my-maps.kml": kml(
        placemark(path(DEGREES[:1], tag="Point")) + placemark(path(DEGREES, between="\n   "))
    ),
    "typed.kml": kml(placemark(path(DEGREES, "{}, {}"))),
    "polygon.kml": kml(
        placemark(
            f"<Polygon>{ring_in('innerBoundaryIs', DEGREES[::10])}"
            f"{ring_in('outerBoundaryIs', DEGREES)}</Polygon>"
        )
    ),
    "parts.kml": kml(placemark(f"<MultiGeometry>{''.join(map(path, HALVES))}</MultiGeometry>")),
    "oneway.kml": kml(placemark(BACKWARDS + path(DEGREES[::-1]))),
    "track.kml": kml(placemark(f"<gx:Track>{listed(DEGREES, FIX)}<gx:coord/></gx:Track>")),
    "pins.kml": kml("".join(placemark(path([point], tag="Point")) for point in DEGREES)),
    "earth.kmz": kmz({"files/other.kml": kml(""), "files/icon.png": "", "doc.kml": LINE}),
    "renamed.KMZ": kmz({"Lap.KML": LINE.encode("utf-16")}, zipfile.ZIP_STORED),
    "geom.json": overpass(*(way(n, geometry=geometry(half)) for n, half in enumerate(HALVES))),
    "clipped.json": overpass(way(1, geometry=[None, *geometry(DEGREES), None])),
    "nodes.json": overpass(
        way(1, nodes=IDS[0][::-1], tags={"oneway": "-1"}),
        way(2, nodes=IDS[1][::-1]),
        way(1, nodes=IDS[0][::-1]),
        *NODES,
    ),
    "relation.json": overpass(
        relation(
            [{"ref": n, "geometry": geometry(half)} for n, half in enumerate(HALVES)]
            + [{"type": "node", "ref": 1, "role": "start", "lat": 47, "lon": 8}]
        )
    ),
    "recursed.json": overpass(
        *NODES,
        *(way(n, nodes=ids[::-1]) for n, ids in enumerate(IDS)),
        way(
            7, geometry=geometry(on_earth(circle(150)[::50] - (0, 50))), tags={"highway": "raceway"}
        ),
        relation([{"ref": 0, "role": "backward"}, {"ref": 1}], type="circuit"),
    ),
    "map.osm": f'<osm>{OSM_NODES}<way id="1">{OSM_WAY}<tag k="oneway" v="-1"/></way></osm>',
    "geom.osm": "<osm><relation><member type='way' ref='1' role=''>"
    + listed(DEGREES, '<nd lon="{}" lat="{}"/>')
    + "</member></relation></osm>",
    "waypoints.gpx": gpx(gpx_points(RING, "wpt")),
    "line.wkt": f"SRID=4326;LINESTRING({WKT})",
    "outline.txt": f"MULTIPOLYGON ((({WKT}),\n({listed(DEGREES[::10], '{} {}', ',')})))",
    "metres.wkt": f"LineString Z ({listed(RING, '{} {} 0', ',')})",
    "my-maps.csv": 'WKT,name,oneway\n"POINT (8 47)",Start,\n'
    f'"LINESTRING ({listed(DEGREES[::-1], "{} {}", ", ")})","Lap, short",-1\n',
    "titled.csv": "My map;;\n;;\nWKT;name;oneway\n;to draw;\n"
    f"LINESTRING ({listed(DEGREES[::-1], '{} {}', ', ')});Lap;-1.00E+00\n",
    "typed.json": overpass(
        way(1, geometry=geometry(HALVES[0]), type=" Way"),
        way(2, geometry=geometry(HALVES[1])),
        {"type": "count", "id": 0, "tags": {"ways": "2"}},
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_same_road(tmp_path, name):
    track = load(tmp_path, name, FILES[name])
    assert track.closed
    assert misses(track, circle(100)).max() < 0.1
    assert track.point(10.0)[:2] == pytest.approx((10, 0.5), abs=0.6)  # it heads east


def test_a_track_is_named_after_its_path_or_its_map(tmp_path):
    named = kml(placemark(f"<name>Short lap</name>{path(DEGREES)}"))
    assert load(tmp_path, "a.kml", named).name == "Short lap"
    assert load(tmp_path, "a.kml", LINE.replace("UTF-8", "ISO-8859-1"), "latin-1").name == "Étang"


@pytest.mark.parametrize(("mode", "climb"), [("", 10), ("absolute", 10), ("relativeToGround", 0)])
def test_heights_are_kept_unless_they_are_measured_from_the_ground(tmp_path, mode, climb):
    points = on_earth(np.column_stack([RING, 50 + RING[:, 1] / 20]))
    line = path(points, "{},{},{}", more=f"<altitudeMode>{mode}</altitudeMode>")
    assert load(tmp_path, "a.kml", kml(placemark(line))).climb == pytest.approx(climb, abs=0.1)


SPOKES = [[[8, 47], [8.001, 47 + n / 1e5]] for n in range(600)]
REFUSALS = {
    "DOCTYPE": ("a.kml", '<!DOCTYPE kml [<!ENTITY a "b">]><kml>&a;</kml>'),
    "line 3: this can't be read as KML": ("a.kml", "\n<kml>\n<Document></kml>"),
    "not KML: its first element is 'html'": ("a.kml", "<html/>"),
    "nested more than 100": ("a.kml", "<kml>" * 200),
    "3,000,000 elements": ("a.osm", "<a/>" * 3_000_001),
    "only links to a map": ("a.kml", kml("<NetworkLink/>")),
    "no path, polygon or track": ("a.kml", kml("")),
    "with decimal points": ("a.kml", kml(placemark(path([("8,1", "47,2")] * 3)))),
    "limit is 200,000": ("a.kml", kml(placemark(path([(8, 47)] * 200_001)))),
    "not a zip file": ("a.kmz", LINE),
    "holds no .kml": ("a.kmz", kmz({"a.txt": ""})),
    "over the limit of 50 MB": ("a.kmz", kmz({"doc.kml": " " * 50_000_001})),
    "Deflate": ("a.kmz", kmz({"doc.kml": LINE}, zipfile.ZIP_BZIP2)),
    "out geom": ("a.json", overpass(way(1, nodes=IDS[0]))),
    "not 'road'": ("a.json", overpass(way(1, geometry=geometry(DEGREES), type="road"))),
    "found nothing": ("a.json", overpass()),
    "timed out": ("a.json", overpass(*NODES, remark="runtime error: Query timed out")),
    "list of objects": ("a.json", overpass(way(1, geometry=[[8, 47], [8, 48]]))),
    "meet in one place": ("a.json", json.dumps({"type": "MultiLineString", "coordinates": SPOKES})),
    "no LINESTRING": ("a.wkt", "LINESTRING EMPTY"),
    "cut short": ("a.wkt", "MULTILINESTRING ((0 0, 50 0), (50 0, 90"),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, cause):
    name, content = REFUSALS[cause]
    with pytest.raises(hp.InputError, match=f"{name}: .*{cause}"):
        load(tmp_path, name, content)
