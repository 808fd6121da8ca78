"""Targets for the files that people write or bring: tracks, cars, tyres and ground."""

import base64
import io
import json
import shutil
import struct
import zipfile
from dataclasses import replace

import numpy as np
from fuzzing.reader import TESTS, Reader
from PIL import Image
from toy_models import CORNERS, as_text, block, part, save_object, tyre

import hairpin as hp
from hairpin.app.render.textured.batches import batches_of
from hairpin.content.cars.car_model import load_car_model
from hairpin.content.formats.model.glb_writer import write_glb
from hairpin.content.formats.model.load import load_model, read_glb
from hairpin.content.track.load import level_options

MODELS = TESTS / "models/samples"
TURNS = np.linspace(0, 2 * np.pi, 8, endpoint=False)
RING = np.column_stack([50 * np.cos(TURNS), 40 * np.sin(TURNS)]).round(1)
DEGREES = (RING / 1e5 + [7.5, 45.5]).round(6).tolist()
NETWORK = DEGREES[:5], DEGREES[4:] + DEGREES[:1], DEGREES[1:4]
COEFFICIENTS = (
    "FNOMIN=4000 PCX1=1.6 PDX1=1.1 PDX2=-0.1 PEX1=0.3 PKX1=22 PKX2=0.4 PKX3=0.2 PHX1=0.001 "
    "PCY1=1.3 PDY1=1.0 PDY2=-0.1 PEY1=-0.8 PKY1=-20 PKY2=2.0 PKY4=2 PVY1=0.01 LFZO=1 LMUY=1"
).replace(" ", "\n")
TYRE = f"[UNITS]\nFORCE = 'newton'\nFITTYP = 61 $ a comment\n[COEFFICIENTS]\n{COEFFICIENTS}"


def drive(ground, spec, **place):
    world = hp.World(ground)
    car = world.add_car(spec, **place)
    car.control(throttle=1.0, steer=0.3)
    world.step(60)
    assert np.isfinite(car.position).all()


def lines(form, rows):
    return "".join(form.format(*row, n=n) for n, row in enumerate(rows))


class TrackFile(Reader):
    def read(self, path):
        track = hp.load_track(path)
        assert np.isfinite(track.point([0, track.length / 2])).all()
        if track.length < 2000 and self.one_in(40):
            drive(track, hp.CarSpec())

    def seeds(self):
        return [text.encode() for text in self.texts()]


class TrackToml(TrackFile):
    name = "track.toml"

    def texts(self):
        stage = "format = 1\nclosed = false\nstart = 9\npoints = [[0, 0], [60, 5, 2], [99, 60]]\n"
        return (TESTS / "track/track_format_1.toml").read_text("utf-8"), stage


class LevelToml(TrackFile):
    """Its model is not opened: models have targets of their own."""

    name = "level.toml"

    def read(self, path):
        if options := level_options(path):
            assert np.isfinite(options.model_axes.position((0, 0, 0))).all()

    def texts(self):
        return [(TESTS / "levels/level_format_1.toml").read_text("utf-8")]


class Table(TrackFile):
    name = "track.csv"

    def texts(self):
        return (
            "# x_m,y_m,w_tr_right_m,w_tr_left_m\n" + lines("{},{},4.5,5\n", RING),
            "x;y;z;width;banking\n" + lines("{};{};1.5;9;2\n", RING).replace(".", ","),
            "time\tlon\tlat\talt\n" + lines("{n}\t{}\t{}\t200\n", DEGREES),
            lines("{} {}\n", RING),
            "tag,x,y\n" + lines("blue,{},{}\n", RING / 2) + lines("yellow,{},{}\n", RING * 0.625),
            lines("blue,{},{},0\n", RING / 2) + lines("yellow,{},{},0\n", RING[::-1] * 0.625),
        )


class GeoJson(TrackFile):
    name = "track.geojson"

    def texts(self):
        line = {"type": "LineString", "coordinates": [[*place, 9] for place in DEGREES]}
        feature = {"type": "Feature", "properties": {"name": "A", "width": 9}, "geometry": line}
        shapes = (
            {"type": "FeatureCollection", "features": [feature]},
            {"type": "Polygon", "coordinates": [DEGREES + DEGREES[:1]]},
            {"type": "MultiLineString", "coordinates": [DEGREES[:5], DEGREES[4:]]},
            {"type": "MultiLineString", "coordinates": [*NETWORK, DEGREES[2:7:2]]},
        )
        return map(json.dumps, shapes)


class Gpx(TrackFile):
    name = "track.gpx"

    def texts(self):
        more = "<ele>20</ele><time>2024-05-01T10:00:0{n}Z</time>"
        points = lines(f'<trkpt lon="{{}}" lat="{{}}">{more}</trkpt>\n', DEGREES)
        route = lines('<rtept lon="{}" lat="{}"/>\n', DEGREES)
        pins = route.replace("rtept", "wpt")
        bodies = f"<trk><name>A</name><trkseg>{points}</trkseg></trk>", f"<rte>{route}</rte>", pins
        return [f'<?xml version="1.0"?>\n<gpx version="1.1">{body}</gpx>' for body in bodies]


class Kml(TrackFile):
    name = "track.kml"

    def texts(self):
        places = f"<coordinates>{lines('{},{},9 ', DEGREES)}</coordinates>"
        fixes = lines("<when>2024</when><gx:coord>{} {} 9</gx:coord>", DEGREES)
        bodies = (
            f'<name>A</name><Data name="oneway"><value>-1</value></Data><LineString>{places}'
            "<altitudeMode>absolute</altitudeMode></LineString>",
            f"<Polygon><outerBoundaryIs><LinearRing>{places}</LinearRing></outerBoundaryIs></Polygon>",
            f"<gx:MultiTrack><gx:Track>{fixes}</gx:Track></gx:MultiTrack>",
            lines("<Point><coordinates>{},{}</coordinates></Point>", DEGREES),
        )
        return [f"<kml><Document><Placemark>{body}</Placemark></Document></kml>" for body in bodies]


class Kmz(Kml):
    """It fuzzes the archive. `Kml` fuzzes what is inside, with no checksum in the way."""

    name = "track.kmz"

    def seeds(self):
        files = {method: io.BytesIO() for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)}
        for method, file in files.items():
            with zipfile.ZipFile(file, "w", method) as archive:
                archive.writestr("doc.kml", self.texts()[0])
        return [file.getvalue() for file in files.values()]


class Overpass(TrackFile):
    name = "track.json"

    def texts(self):
        nodes = [{"type": "node", "id": n, "lon": x, "lat": y} for n, (x, y) in enumerate(DEGREES)]
        tags = {"highway": "raceway", "oneway": "yes"}
        ways = [
            {"type": "way", "id": n, "nodes": list(map(DEGREES.index, line)), "tags": tags}
            for n, line in enumerate(NETWORK)
        ]
        members = [
            {
                "type": "way",
                "ref": n,
                "role": "",
                "geometry": [{"lon": x, "lat": y} for x, y in line],
            }
            for n, line in enumerate(NETWORK)
        ]
        relation = {"type": "relation", "id": 1, "members": members, "tags": {"type": "circuit"}}
        return [json.dumps({"elements": elements}) for elements in (nodes + ways, [relation])]


class Osm(TrackFile):
    name = "track.osm"

    def texts(self):
        nodes = lines('<node id="{n}" lon="{}" lat="{}"/>', DEGREES)
        ids, places = (
            lines(form, DEGREES) for form in ('<nd ref="{n}"/>', '<nd lon="{}" lat="{}"/>')
        )
        return (
            f'<osm>{nodes}<way id="1">{ids}<tag k="oneway" v="-1"/></way></osm>',
            f'<osm><relation><member type="way" ref="1">{places}</member></relation></osm>',
        )


class Wkt(TrackFile):
    name = "track.wkt"

    def texts(self):
        degrees, metres = (lines(",{} {} 9", points)[1:] for points in (DEGREES, RING))
        return f'WKT,oneway\n"LINESTRING Z ({degrees})",-1\n', f"MULTIPOLYGON ((({metres})))"


class Cones(TrackFile):
    name = "cone_map_1.yaml"

    def texts(self):
        left, right = (RING / 2).tolist(), (RING * 0.625).tolist()
        ids = f"left: {list(range(8))}\nright: {list(range(8, 16))}\n"
        self.path.with_name("boundaries_1.yaml").write_text(ids)
        rows = [lines("  - position: [{}, {}, 0]\n", row) for row in (left, right)]
        return (
            lines("{n}: [{}, {}]\n", left + right),
            f"left: {left}\nright: {right}\n",
            "track:\n  lanesFirstWithLastConnected: true\n  left:\n{}  right:\n{}".format(*rows),
        )


class Car(Reader):
    name = "car.toml"

    def seeds(self):
        self.path.with_name("tyre.tir").write_text(TYRE)
        whole = (TESTS / "cars/car_format_1.toml").read_text("utf-8").split("\n")
        bare = "\n".join(filter(None, (line.partition("# ")[0].strip() for line in whole)))
        return [bare.encode(), b'format = 1\n[body]\nmass = 900\n[tyres]\nfile = "tyre.tir"\n']

    def read(self, path):
        spec = hp.load_car(path)
        if self.one_in(4):
            drive(hp.Ground.flat(), spec)


class Tyre(Reader):
    name = "tyre.tir"

    def seeds(self):
        return [TYRE.encode()]

    def read(self, path):
        spec = hp.CarSpec().change({"tyres.file": path})
        if self.one_in(8):
            drive(hp.Ground.flat(), spec)


class Level(Reader):
    def read(self, path):
        ground = self.load(path)
        ground.height((0.5, 0.5))
        if self.one_in(20):
            drive(ground, hp.CarSpec())

    def load(self, path):
        return hp.load_ground(path, smooth=self.one_in(2))


class Obj(Level):
    name = "level.obj"

    def seeds(self):
        corners = lines("v {} 0 {}\n", [(-9, -9), (9, -9), (9, 9), (0, -3), (-9, 9)])
        return [f"o road\n{corners}usemtl tarmac\nf 1/1 2/2 3/3 4/4 5/5\nf -1 -2 -3\n".encode()]


class Gltf(Level):
    name = "level.glb"

    def seeds(self):
        corners = np.array([(-9, 0, -9), (9, 0, -9), (9, 1, 9), (-9, 0, 9)], "<f4")
        data = corners.tobytes() + bytes([0, 2, 1, 0, 3, 2, 0, 0])
        places = {"bufferView": 1, "componentType": 5121}
        sparse = {"count": 1, "indices": places, "values": {"bufferView": 0}}
        primitive = {"attributes": {"POSITION": 0}, "indices": 1, "material": 0, "mode": 4}
        model = {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [
                {"children": [1], "rotation": [0, 0, 0, 1], "scale": [1, 2, 1]},
                {"mesh": 0, "name": "road", "matrix": np.eye(4).ravel().tolist()},
            ],
            "meshes": [{"primitives": [primitive]}],
            "materials": [{"name": "tarmac"}],
            "accessors": [
                {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4}
                | {"sparse": sparse},
                places | {"type": "SCALAR", "count": 6, "byteOffset": 0},
            ],
            "bufferViews": [
                {"buffer": 0, "byteLength": 48, "byteStride": 12},
                {"buffer": 0, "byteLength": 6, "byteOffset": 48},
            ],
        }
        text = json.dumps(model | {"buffers": [{}]}).encode()
        head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON")
        whole = head + text + struct.pack("<I4s", len(data), b"BIN") + data
        uri = f"data:;base64,{base64.b64encode(data).decode()}"
        return [json.dumps(model | {"buffers": [{"uri": uri}]}).encode(), whole]


class Model(Reader):
    """As exporters write it, with textures, curves, empties, instances and compression."""

    name = "model.glb"

    def seeds(self):
        files = [path.read_bytes() for path in sorted(MODELS.glob("*.glb"))]
        return [*map(as_text, files), *files]

    def read(self, path):
        model = load_model(path)
        assert np.isfinite(model.bounds).all()
        list(batches_of(model, np.zeros(3), is_car=False))
        assert len(read_glb(write_glb(model)).parts) == len(model.parts)


class ObjModel(Model):
    """The file is its own .mtl, since neither reader minds the other's lines."""

    name = "model.obj"

    def seeds(self):
        shutil.copy(MODELS / "four quarters.png", self.path.parent)
        text = b"".join((MODELS / name).read_bytes() for name in ("blender.mtl", "blender.obj"))
        return [text.replace(b"blender.mtl", self.name.encode())]


class CarModel(Model):
    def seeds(self):
        body = part("body", block(), colour=(1, 0, 0, 1))
        wheels = [part(f"wheel_{name}", tyre(*at, sides=6)) for name, at in CORNERS.items()]
        unnamed = [replace(wheel, name="") for wheel in wheels]
        files = (save_object(self.path, [body, *one]).read_bytes() for one in (wheels, unnamed))
        return [*map(as_text, files), as_text((MODELS / "blender.glb").read_bytes())]

    def read(self, path):
        model = load_car_model(path)
        assert np.isfinite(model.body.bounds).all()
        assert np.isfinite(model.fit(hp.CarSpec()).hubs).all()
        model.main_colour()


class HeightArray(Level):
    name = "heights.npy"

    def seeds(self):
        files = {kind: io.BytesIO() for kind in ("<f4", "<f8", ">i2")}
        for kind, file in files.items():
            np.save(file, np.eye(3).astype(kind))
        return [file.getvalue() for file in files.values()]

    def load(self, path):
        return hp.load_height_map(path, spacing=9, height=2, origin=(-9, -9))


class HeightPicture(HeightArray):
    name = "heights.png"

    def seeds(self):
        files = {mode: io.BytesIO() for mode in ("L", "I;16", "RGBA", "P")}
        for mode, file in files.items():
            Image.new(mode, (3, 3)).save(file, "PNG")
        return [file.getvalue() for file in files.values()]


TARGETS = {
    "track": TrackToml,
    "level": LevelToml,
    "csv": Table,
    "geojson": GeoJson,
    "gpx": Gpx,
    "kml": Kml,
    "kmz": Kmz,
    "overpass": Overpass,
    "osm": Osm,
    "wkt": Wkt,
    "cones": Cones,
    "car": Car,
    "tir": Tyre,
    "obj": Obj,
    "gltf": Gltf,
    "model": Model,
    "obj-model": ObjModel,
    "car-model": CarModel,
    "npy": HeightArray,
    "png": HeightPicture,
}
