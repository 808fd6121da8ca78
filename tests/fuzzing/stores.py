"""Targets for what hairpin itself stores. Where that has checksums, an input is its contents."""

import io
import json
import os
import sqlite3
from contextlib import closing
from functools import cache
from importlib.metadata import version
from unittest.mock import patch

import numpy as np
from fuzzing.reader import TESTS, Reader
from recording import new_race

import hairpin as hp
from hairpin.app.editor.model.saving import abandoned
from hairpin.app.settings import Settings
from hairpin.game.app import progress as game_progress
from hairpin.lab.sweep.api import ProgressFile
from hairpin.net.invite import read_invite
from hairpin.record.frames import Frames
from hairpin.record.replay.mcap_file import MessageReader, MessageWriter
from hairpin.record.replay.packing import Packer, Unpacker
from hairpin.util.array_snapshot import read_arrays, write_arrays

SAMPLES = TESTS / "record/samples"


def as_json(value):
    return json.dumps(value, default=lambda array: array.tolist()).encode()


def opened(frames):
    """The first and last frames, as plain data."""
    ends = frames.rows(np.array([0, -1]))
    return {"times": ends.times, **ends.values}


def packed(data):
    values = {name: np.array(rows, float) for name, rows in data.items()}
    frames = Frames(values.pop("times"), values)
    assert all(len(rows) == len(frames.times) for rows in values.values())  # the packer trusts this
    return Packer(frames).pack(frames)


class Replay(Reader):
    def seeds(self):
        said = list(MessageReader(SAMPLES / "format-1.replay").messages())
        strips = [data for topic, data in said if topic == "frames"]
        parts = {topic: json.loads(data) for topic, data in said if topic != "frames"}
        wheels = [car["wheels"] for car in parts["setup"]["cars"]]
        unpacker = Unpacker(parts["setup"]["channels"], len(wheels), sum(wheels), ())
        car = 'format = 1\nname = "A"'
        parts["setup"]["specs"] = [car] * len(parts["setup"]["specs"])
        events = [one for topic, data in said if topic == "events" for one in json.loads(data)]
        cone = {"time": 0, "id": 0, "pose": [1, 2, 0, 0, 0, 0, 1]}
        pad = {"name": "pad", "position": [1, 2, 0], "velocity": [1, 0, 0], "radius": 2}
        parts |= {
            "frames": [opened(unpacker.unpack(data)) for data in (strips[0], strips[-1])],
            "events": list({note["event"]["kind"]: note for note in events}.values()),
            "cars": [{"time": 1, "car": 0, "spec": car}],
            "props": [cone | {"kind": "cone", "size": [1, 1, 1]}, cone | {"time": 2}],
            "backstage": [{"time": 0, "cell": 4, "contacts": [[0, 1, 2, 0, 1, 0, 0, 50, 2]]}],
            "triggers": [{"time": 0, "changes": {"0": pad, "1": None}, "whole": True}],
            "state": [{"time": 0, "changes": {'"score"': '{"dict":[[1,{"tuple":[2]}]]}'}}],
        }
        return [as_json(parts), self.seal(as_json(parts))]

    def seal(self, data):
        writer = MessageWriter(file := io.BytesIO())
        for topic, content in json.loads(data).items():
            for message in map(packed, content) if topic == "frames" else [content]:
                writer.add(topic, 0, message)
        writer.finish()
        return file.getvalue()

    def read(self, path):
        replay = hp.load_replay(path)
        repr((replay, replay.laps, replay.rules, replay.events, replay.results(), replay.specs))
        for time in (replay.start, 1.99, replay.end):
            repr((replay.standings(time), replay.poses(time).heading, replay.props(time)))
            repr((replay.triggers(time), replay.state(time)))
            for car in replay.cars(time):
                repr((car, car.status, car.slip_angle))
                repr([getattr(wheel, "surface", "") for wheel in car.wheels])
        if self.one_in(4):
            replay.telemetry(0).to_numpy()
            repr(replay.track)


@cache
def raced():
    replay = hp.load_replay(SAMPLES / "format-1.replay")
    return replay.track, replay.specs[0]


class BestLaps(Reader):
    def seeds(self):
        (lap,) = hp.BestLaps(self._copy()).table(*raced())
        frames = lap.ghost._frames
        row = {"name": "Ada", "milliseconds": 20_000, "date": "2025-01-02T03:04:05+00:00"}
        inside = as_json(row | {"channels": Packer(frames).as_data(), "ghost": opened(frames)})
        return [inside, self.seal(inside)]

    def seal(self, data):
        row = json.loads(data)
        row["ghost"] = as_json(row["channels"]) + b"\n" + packed(row["ghost"])
        with closing(sqlite3.connect(self._copy(), isolation_level=None)) as database:
            database.execute("PRAGMA synchronous = OFF")
            changes = "name = :name, milliseconds = :milliseconds, date = :date, ghost = :ghost"
            database.execute(f"UPDATE best_laps SET {changes}", row)
        return self.path.read_bytes()

    def read(self, path):
        for lap in hp.BestLaps(path).table(*raced()):
            assert isinstance(lap.name, str)
            assert np.isfinite([*lap.ghost.pose(1.0).position, lap.ghost.time_at(9.0)]).all()

    def _copy(self):
        self.path.write_bytes((SAMPLES / "format-1.sqlite").read_bytes())
        return self.path


class WorldSnapshot(Reader):
    def seeds(self):
        self.race = new_race(names=["Ada"], countdown=0)
        self.race.world.add_trigger(self.race.cars[0].position, radius=9, velocity=(1, 0))
        self.race.world.step(30)
        self.before = self.race.snapshot()
        return [as_json(self.inside()), self.seal(as_json(self.inside()))]

    def inside(self):
        arrays = read_arrays(bytes(self.race.world.snapshot()))
        return {"header": json.loads(arrays["header"].tobytes()), "numbers": arrays["numbers"]}

    def seal(self, data):
        parts = json.loads(data)
        header = np.frombuffer(as_json(parts["header"]), np.uint8)
        return write_arrays({"header": header, "numbers": np.array(parts["numbers"], float)})

    def read(self, path):
        world = hp.World(self.race.track, hz=120)
        world.restore(path.read_bytes())
        world.step(3)


class RaceSnapshot(WorldSnapshot):
    def inside(self):
        self._arrays = read_arrays(bytes(self.before))
        return {
            name: {field: array[field] for field in array.dtype.names or ()} or array
            for name, array in self._arrays.items()
            if name not in ("world", "race")
        } | {"events": [{"kind": "rescue", "car": 0, "time": 0.1}]}

    def seal(self, data):
        arrays, parts = {name: one.copy() for name, one in self._arrays.items()}, json.loads(data)
        arrays["events"] = np.frombuffer(as_json(parts.pop("events")), np.uint8)
        for name, part in parts.items():
            for field, values in part.items() if isinstance(part, dict) else [(..., part)]:
                arrays[name][field] = values
        return write_arrays(arrays)

    def read(self, path):
        self.race.restore(path.read_bytes())
        for _ in range(4):
            self.race.step()
        repr((self.race.standings(), self.race.results()))


class SettingsFile(Reader):
    def seeds(self):
        return [(TESTS / "app/settings_format_1.toml").read_bytes()]

    def read(self, path):
        settings = Settings.load(path)
        if settings.problem:
            path.with_name(f"{path.name}-kept-1").unlink()
            raise hp.InputError(settings.problem)
        if self.one_in(10):
            assert settings.save() is None
            assert Settings.load(path).model_dump() == settings.model_dump()


class Recovery(Reader):
    name = "editor/unsaved/work.json"

    def seeds(self):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        return [(TESTS / "app/recovery_format_1.json").read_bytes()]

    def read(self, path):
        with patch.dict(os.environ, HAIRPIN_DATA=str(path.parents[2])):
            if not (rescues := abandoned()):
                raise hp.InputError("it was passed over")
        repr((rescues[0].title, rescues[0].draft.course, rescues[0].source))


class Progress(Reader):
    def seeds(self):
        header = {"kind": "hairpin sweep progress", "format": 1, "sweep": "a"}
        header["hairpin"] = version("hairpin")
        inside = as_json({"header": header, "rows": {"0": {"status": "ok", "skidpad_g": 0.9}}})
        return [inside, self.seal(inside)]

    def seal(self, data):
        parts = json.loads(data)
        self.path.write_bytes(as_json(parts["header"]))
        ProgressFile(self.path, "a").add(parts["rows"])
        return self.path.read_bytes()

    def read(self, path):
        assert all(isinstance(row, dict) for row in ProgressFile(path, "a").open().values())


class GameProgress(Reader):
    def seeds(self):
        return [(TESTS / "game/progress_format_1.json").read_bytes()]

    def read(self, path):
        progress = game_progress.ProgressFile()
        progress.open(path)
        if problem := progress.take_problem():
            path.with_name(f"{path.name}.damaged-1").unlink(missing_ok=True)
            raise hp.InputError(problem)
        hp.Championship.from_data(progress.values.get("cup")).standings()


class Invite(Reader):
    def seeds(self):
        hosts = "127.0.0.1", "[::1]"
        return [f"join hairpin://{host}:4000/1/{'ab' * 32}/{'01' * 16}".encode() for host in hosts]

    def read(self, path):
        """As a file and as the argument itself, though never as the name of some other file."""
        text = path.read_bytes().decode(errors="surrogateescape")
        invite = read_invite(text if "hairpin://" in text and self.one_in(2) else path)
        assert read_invite(str(invite)) == invite


TARGETS = {
    "replay": Replay,
    "best-laps": BestLaps,
    "world-snapshot": WorldSnapshot,
    "race-snapshot": RaceSnapshot,
    "settings": SettingsFile,
    "recovery": Recovery,
    "progress": Progress,
    "game-progress": GameProgress,
    "invite": Invite,
}
