"""hairpin: 3D car physics, race logic and computer drivers for Python.

The names listed here are the public interface. Everything else may change between releases.
They are imported on first use, so that `hairpin --help` need not wait for the compiler.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hairpin.api.bodies.contact import Contact as Contact
    from hairpin.api.bodies.handles import Platform as Platform
    from hairpin.api.bodies.handles import Prop as Prop
    from hairpin.api.bodies.handles import Wall as Wall
    from hairpin.api.cars.car import Car as Car
    from hairpin.api.cars.fleet import Fleet as Fleet
    from hairpin.api.cars.readings import Pose as Pose
    from hairpin.api.cars.wheel import Wheel as Wheel
    from hairpin.api.drivers.driver import Driver as Driver
    from hairpin.api.drivers.function_driver import load_driver as load_driver
    from hairpin.api.drivers.racing_driver import RacingDriver as RacingDriver
    from hairpin.api.drivers.senses import Senses as Senses
    from hairpin.api.race.race import Race as Race
    from hairpin.api.race.results import Result as Result
    from hairpin.api.timing.standings import Standing as Standing
    from hairpin.api.timing.timing import Timing as Timing
    from hairpin.api.triggers.trigger import Trigger as Trigger
    from hairpin.api.world.queries import RayHit as RayHit
    from hairpin.api.world.snapshot import Snapshot as Snapshot
    from hairpin.api.world.world import World as World
    from hairpin.app.play import play as play
    from hairpin.content.axes import Axes as Axes
    from hairpin.content.cars.loading import load_car as load_car
    from hairpin.content.cars.measured_tyre import MeasuredTyre as MeasuredTyre
    from hairpin.content.cars.spec import CarSpec as CarSpec
    from hairpin.content.formats.ground.height_map import load_height_map as load_height_map
    from hairpin.content.formats.ground.load import load_ground as load_ground
    from hairpin.content.formats.tir_file import load_tyre as load_tyre
    from hairpin.content.ground import Ground as Ground
    from hairpin.content.level import Level as Level
    from hairpin.content.levels.load import load_level as load_level
    from hairpin.content.racing_line.api import racing_line as racing_line
    from hairpin.content.racing_line.envelope import PointMass as PointMass
    from hairpin.content.racing_line.result import RacingLine as RacingLine
    from hairpin.content.track.load import load_track as load_track
    from hairpin.content.track.track import Track as Track
    from hairpin.core.events import Event as Event
    from hairpin.core.ground.surface import SURFACES as SURFACES
    from hairpin.core.ground.surface import Surface as Surface
    from hairpin.core.vehicle.wheels.grip_curve import GripPoints as GripPoints
    from hairpin.core.vehicle.wheels.grip_curve import MagicFormula as MagicFormula
    from hairpin.game.app.app import App as App
    from hairpin.game.app.bot import PlayedRace as PlayedRace
    from hairpin.game.app.bot import PlayThrough as PlayThrough
    from hairpin.game.championship import Championship as Championship
    from hairpin.game.championship import ChampionshipRow as ChampionshipRow
    from hairpin.game.game import Game as Game
    from hairpin.game.headless import run_game as run_game
    from hairpin.game.headless import run_script as run_script
    from hairpin.lab.reports.race_report import save_race_report as save_race_report
    from hairpin.lab.road_test.road_test import RoadTest as RoadTest
    from hairpin.lab.road_test.road_test import test_drive as test_drive
    from hairpin.lab.sweep.api import sweep as sweep
    from hairpin.lab.sweep.table import Sweep as Sweep
    from hairpin.net.client.client import Client as Client
    from hairpin.net.errors import NetworkError as NetworkError
    from hairpin.net.server.server import Server as Server
    from hairpin.overlay.cameras import Camera as Camera
    from hairpin.overlay.overlays import Overlays as Overlays
    from hairpin.overlay.sketch import Sketch as Sketch
    from hairpin.overlay.view import View as View
    from hairpin.record.best_laps.database import BestLaps as BestLaps
    from hairpin.record.best_laps.ghost import BestLap as BestLap
    from hairpin.record.best_laps.ghost import Ghost as Ghost
    from hairpin.record.replay.recorder import record_replay as record_replay
    from hairpin.record.replay.replay import Replay as Replay
    from hairpin.record.replay.replay import load_replay as load_replay
    from hairpin.record.telemetry.live import record_telemetry as record_telemetry
    from hairpin.record.telemetry.telemetry import Telemetry as Telemetry
    from hairpin.util.errors import InputError as InputError
    from hairpin.util.units import average_speed as average_speed
    from hairpin.util.units import distance_covered as distance_covered
    from hairpin.util.units import format_time as format_time
    from hairpin.util.units import to_kmh as to_kmh
    from hairpin.util.units import to_mph as to_mph

_HOMES = {
    "InputError": "util.errors",
    "Ground": "content.ground",
    "load_ground": "content.formats.ground.load",
    "load_height_map": "content.formats.ground.height_map",
    "Axes": "content.axes",
    "SURFACES": "core.ground.surface",
    "Surface": "core.ground.surface",
    "CarSpec": "content.cars.spec",
    "load_car": "content.cars.loading",
    "MagicFormula": "core.vehicle.wheels.grip_curve",
    "GripPoints": "core.vehicle.wheels.grip_curve",
    "load_tyre": "content.formats.tir_file",
    "MeasuredTyre": "content.cars.measured_tyre",
    "World": "api.world.world",
    "Car": "api.cars.car",
    "Fleet": "api.cars.fleet",
    "Wheel": "api.cars.wheel",
    "Pose": "api.cars.readings",
    "Contact": "api.bodies.contact",
    "Wall": "api.bodies.handles",
    "Prop": "api.bodies.handles",
    "Platform": "api.bodies.handles",
    "Trigger": "api.triggers.trigger",
    "RayHit": "api.world.queries",
    "Snapshot": "api.world.snapshot",
    "test_drive": "lab.road_test.road_test",
    "RoadTest": "lab.road_test.road_test",
    "sweep": "lab.sweep.api",
    "Sweep": "lab.sweep.table",
    "average_speed": "util.units",
    "distance_covered": "util.units",
    "format_time": "util.units",
    "to_kmh": "util.units",
    "to_mph": "util.units",
    "load_track": "content.track.load",
    "load_level": "content.levels.load",
    "Level": "content.level",
    "Track": "content.track.track",
    "Timing": "api.timing.timing",
    "Event": "core.events",
    "Standing": "api.timing.standings",
    "Driver": "api.drivers.driver",
    "RacingDriver": "api.drivers.racing_driver",
    "Senses": "api.drivers.senses",
    "racing_line": "content.racing_line.api",
    "RacingLine": "content.racing_line.result",
    "PointMass": "content.racing_line.envelope",
    "Race": "api.race.race",
    "Game": "game.game",
    "App": "game.app.app",
    "PlayedRace": "game.app.bot",
    "PlayThrough": "game.app.bot",
    "Championship": "game.championship",
    "ChampionshipRow": "game.championship",
    "run_game": "game.headless",
    "load_driver": "api.drivers.function_driver",
    "run_script": "game.headless",
    "Result": "api.race.results",
    "record_telemetry": "record.telemetry.live",
    "Telemetry": "record.telemetry.telemetry",
    "record_replay": "record.replay.recorder",
    "load_replay": "record.replay.replay",
    "Replay": "record.replay.replay",
    "BestLaps": "record.best_laps.database",
    "BestLap": "record.best_laps.database",
    "Ghost": "record.best_laps.ghost",
    "Overlays": "overlay.overlays",
    "Sketch": "overlay.sketch",
    "View": "overlay.view",
    "Camera": "overlay.cameras",
    "save_race_report": "lab.reports.race_report",
    "Server": "net.server.server",
    "play": "app.play",
    "Client": "net.client.client",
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
