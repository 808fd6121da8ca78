"""hairpin: 3D car physics, race logic and computer drivers for Python.

The names listed here are the public interface. Everything else may change between releases.
They are imported on first use, so that `hairpin --help` need not wait for the compiler.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hairpin.ai.driver import Driver as Driver
    from hairpin.ai.racing_line.api import racing_line as racing_line
    from hairpin.ai.racing_line.envelope import PointMass as PointMass
    from hairpin.ai.racing_line.result import RacingLine as RacingLine
    from hairpin.ai.senses import Senses as Senses
    from hairpin.app.play import play as play
    from hairpin.base.axes import Axes as Axes
    from hairpin.base.errors import InputError as InputError
    from hairpin.base.units import average_speed as average_speed
    from hairpin.base.units import distance_covered as distance_covered
    from hairpin.base.units import format_time as format_time
    from hairpin.base.units import to_kmh as to_kmh
    from hairpin.base.units import to_mph as to_mph
    from hairpin.car.grip_curve import GripPoints as GripPoints
    from hairpin.car.grip_curve import MagicFormula as MagicFormula
    from hairpin.car.loading import load_car as load_car
    from hairpin.car.measured_tyre import MeasuredTyre as MeasuredTyre
    from hairpin.car.spec import CarSpec as CarSpec
    from hairpin.car.tir_file import load_tyre as load_tyre
    from hairpin.ground.formats.height_map import load_height_map as load_height_map
    from hairpin.ground.formats.load import load_ground as load_ground
    from hairpin.ground.ground import Ground as Ground
    from hairpin.ground.surface import SURFACES as SURFACES
    from hairpin.ground.surface import Surface as Surface
    from hairpin.lab.race_report import save_race_report as save_race_report
    from hairpin.lab.road_test import RoadTest as RoadTest
    from hairpin.lab.road_test import test_drive as test_drive
    from hairpin.lab.sweep.api import sweep as sweep
    from hairpin.lab.sweep.table import Sweep as Sweep
    from hairpin.net.client import Client as Client
    from hairpin.net.errors import NetworkError as NetworkError
    from hairpin.net.server import Server as Server
    from hairpin.overlay.cameras import Camera as Camera
    from hairpin.overlay.overlays import Overlays as Overlays
    from hairpin.overlay.sketch import Sketch as Sketch
    from hairpin.overlay.view import View as View
    from hairpin.race.game import Game as Game
    from hairpin.race.headless import run_script as run_script
    from hairpin.race.own_driver import load_driver as load_driver
    from hairpin.race.race import Race as Race
    from hairpin.race.results import Result as Result
    from hairpin.record.best_laps import BestLap as BestLap
    from hairpin.record.best_laps import BestLaps as BestLaps
    from hairpin.record.ghost import Ghost as Ghost
    from hairpin.record.live_telemetry import record_telemetry as record_telemetry
    from hairpin.record.recorder import record_replay as record_replay
    from hairpin.record.replay import Replay as Replay
    from hairpin.record.replay import load_replay as load_replay
    from hairpin.record.telemetry import Telemetry as Telemetry
    from hairpin.sim.car import Car as Car
    from hairpin.sim.contact.events import Contact as Contact
    from hairpin.sim.contact.things import Platform as Platform
    from hairpin.sim.contact.things import Prop as Prop
    from hairpin.sim.contact.things import Wall as Wall
    from hairpin.sim.fleet import Fleet as Fleet
    from hairpin.sim.readings import Pose as Pose
    from hairpin.sim.snapshot import Snapshot as Snapshot
    from hairpin.sim.wheel import Wheel as Wheel
    from hairpin.sim.world import World as World
    from hairpin.timing.events import Event as Event
    from hairpin.timing.standings import Standing as Standing
    from hairpin.timing.timing import Timing as Timing
    from hairpin.track.load import load_track as load_track
    from hairpin.track.track import Track as Track

_HOMES = {
    "InputError": "base.errors",
    "Ground": "ground.ground",
    "load_ground": "ground.formats.load",
    "load_height_map": "ground.formats.height_map",
    "Axes": "base.axes",
    "SURFACES": "ground.surface",
    "Surface": "ground.surface",
    "CarSpec": "car.spec",
    "load_car": "car.loading",
    "MagicFormula": "car.grip_curve",
    "GripPoints": "car.grip_curve",
    "load_tyre": "car.tir_file",
    "MeasuredTyre": "car.measured_tyre",
    "World": "sim.world",
    "Car": "sim.car",
    "Fleet": "sim.fleet",
    "Wheel": "sim.wheel",
    "Pose": "sim.readings",
    "Contact": "sim.contact.events",
    "Wall": "sim.contact.things",
    "Prop": "sim.contact.things",
    "Platform": "sim.contact.things",
    "Snapshot": "sim.snapshot",
    "test_drive": "lab.road_test",
    "RoadTest": "lab.road_test",
    "sweep": "lab.sweep.api",
    "Sweep": "lab.sweep.table",
    "average_speed": "base.units",
    "distance_covered": "base.units",
    "format_time": "base.units",
    "to_kmh": "base.units",
    "to_mph": "base.units",
    "load_track": "track.load",
    "Track": "track.track",
    "Timing": "timing.timing",
    "Event": "timing.events",
    "Standing": "timing.standings",
    "Driver": "ai.driver",
    "Senses": "ai.senses",
    "racing_line": "ai.racing_line.api",
    "RacingLine": "ai.racing_line.result",
    "PointMass": "ai.racing_line.envelope",
    "Race": "race.race",
    "Game": "race.game",
    "load_driver": "race.own_driver",
    "run_script": "race.headless",
    "Result": "race.results",
    "record_telemetry": "record.live_telemetry",
    "Telemetry": "record.telemetry",
    "record_replay": "record.recorder",
    "load_replay": "record.replay",
    "Replay": "record.replay",
    "BestLaps": "record.best_laps",
    "BestLap": "record.best_laps",
    "Ghost": "record.ghost",
    "Overlays": "overlay.overlays",
    "Sketch": "overlay.sketch",
    "View": "overlay.view",
    "Camera": "overlay.cameras",
    "save_race_report": "lab.race_report",
    "Server": "net.server",
    "play": "app.play",
    "Client": "net.client",
    "NetworkError": "net.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hairpin' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"hairpin.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted(__all__)
