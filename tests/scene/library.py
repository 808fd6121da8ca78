"""Drives the C library through ctypes, by the prototypes in its header."""

import ctypes
import hashlib
import re
from functools import cache

import numpy as np

from hairpin.core.events import FIELDS, KINDS, Event
from hairpin.core.scene import records
from hairpin.jit.prebuilt import this_target
from hairpin.pack.scene_library import BINDINGS, scene_library, scene_tables
from hairpin.pack.targets import find_target

HEADER = re.sub(r"/\*.*?\*/", "", (BINDINGS / "c/hairpin.h").read_text("utf-8"), flags=re.DOTALL)
PROTOTYPES = re.findall(r"HAIRPIN_API (int32_t |const char \*)hairpin_(\w+)\(([^)]*)\);", HEADER)
_VALUES = scene_tables().events
_SCALARS = {"int32_t": ctypes.c_int32, "double": ctypes.c_double}


def _enums():
    found = {}
    for body in re.findall(r"enum \w+ \{(.*?)\}", HEADER, re.DOTALL):
        for n, (name, value) in enumerate(re.findall(r"HAIRPIN_(\w+)(?: = (-?\d+))?", body)):
            found[name] = int(value or n)
    return found


C = type("Constants", (), _enums())


class RefusalError(Exception):
    def __init__(self, code):
        super().__init__(library().hairpin_message(code).decode())
        self.code = code


@cache
def library_path():
    return scene_library(find_target(this_target()))


@cache
def library():
    loaded = ctypes.CDLL(str(library_path()))
    for result, name, parameters in PROTOTYPES:
        function = getattr(loaded, f"hairpin_{name}")
        function.restype = ctypes.c_char_p if "char" in result else ctypes.c_int32
        function.argtypes = [
            ctypes.c_void_p if "*" in one or "[" in one else _SCALARS[one.split()[0]]
            for one in parameters.split(",")
            if one != "void"
        ]
    return loaded


def call(name, *arguments):
    """Arrays are passed as pointers, and an error is raised."""
    given = [one.ctypes.data if isinstance(one, np.ndarray) else one for one in arguments]
    result = getattr(library(), f"hairpin_{name}")(*given)
    if isinstance(result, int) and result < 0:
        raise RefusalError(result)
    return result


def struct(dtype, **fields):
    row = np.zeros(1, dtype)
    for name, value in fields.items():
        row[name] = value
    return row


def ids(*cars):
    return np.array(cars, np.int32)


def sealed(data):
    """With the size and the checksum made right."""
    body = bytes(data[48:])
    return (
        bytes(data[:8])
        + (48 + len(body)).to_bytes(8, "little")
        + hashlib.sha256(body).digest()
        + body
    )


class Scene:
    """`scene.step(3)` is `hairpin_step(scene, 3)`, and so on. The methods are only shorthand."""

    def __init__(self, data):
        self.data = data
        self.memory = np.empty(call("memory_needed", data, len(data)) // 8 + 1, np.int64)
        call("open", self.memory, self.memory.nbytes, data, len(data))

    @classmethod
    def of(cls, source, folder, **options):
        source.save_scene(path := folder / "saved.scene", **options)
        return cls(path.read_bytes())

    def __getattr__(self, name):
        return lambda *arguments: call(name, self.memory, *arguments)

    def listed(self, name, dtype, *arguments, room=20_000):
        rows = np.zeros(room, dtype)
        return rows[: call(name, self.memory, *arguments, rows, room)]

    def info(self):
        self.read_info(row := np.zeros(1, records.INFO))
        return row[0]

    def hash(self):
        self.state_hash(text := ctypes.create_string_buffer(65))
        return text.value.decode()

    def text(self, table, index):
        name = self.name(table, int(index))
        return None if name is None else name.decode()

    def add(self, kind, position, **fields):
        where = (*position, 1e8)[:3]
        return self.add_car(kind, struct(records.START, position=where, **fields))

    def control(self, car, **fields):
        self.set_controls(ids(car), 1, struct(records.CONTROLS, **fields))

    def poses(self, *cars):
        self.read_poses(ids(*cars), len(cars), rows := np.zeros(len(cars), records.POSE))
        return rows

    def reading(self, name, *cars):
        code = self.find_name(C.READING_NAMES, name.encode())
        return self.listed("read", float, code, ids(*cars), len(cars))

    def take_snapshot(self):
        return self.listed("snapshot", np.uint8, room=self.snapshot_size()).tobytes()

    def events(self):
        """As Python gives them."""
        return [self._event(row) for row in self.listed("read_events", records.EVENT)]

    def _event(self, row):
        kind = self.text(C.EVENT_NAMES, row.kind)
        values = dict(zip(_VALUES[kind], row.values.tolist(), strict=False))
        for name in KINDS[kind]:
            if FIELDS[name] is tuple:
                values[name] = tuple(values.pop(f"{name}_{axis}") for axis in "xyz")
            elif FIELDS[name] is str:
                values[name] = self.text(C.TEXTS, values[name])
            elif name == "other" and values[name] < 0:
                values[name] = None
        return Event(kind, None if row.car < 0 else int(row.car), float(row.time), **values)
