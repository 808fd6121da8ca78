"""Packs a car's settings for the core: each part is handed the settings that it needs."""

from hairpin.content.cars.spec import CarSpec
from hairpin.core.math.curves import Tables
from hairpin.core.vehicle import arcade, assists
from hairpin.core.vehicle.block import Columns, to_columns
from hairpin.core.vehicle.chassis import aero, body, brakes, shell, steering, suspension
from hairpin.core.vehicle.powertrain import clutch, drivetrain, engine, gearbox
from hairpin.core.vehicle.wheels import tyre, wheel


def pack_car(spec: CarSpec, tables: Tables) -> Columns:
    """One SIMD lane of a block. The car's curves are added to `tables`."""
    axles, radii, mounts = spec.axles, spec.wheel_radii, spec.wheel_mounts
    rigid = spec.drivetrain.coupling == "rigid"
    weight_torque = spec.axle_loads.sum() * spec.driven_radius
    settings = {
        **body.pack(spec.body),
        **aero.pack(spec.aero, axles),
        **assists.pack(spec.assists, axles),
        **arcade.pack(spec.arcade),
        **steering.pack(spec.steering, axles, spec.curvature_per_radian, tables),
        **wheel.pack(spec.wheels, spec.body, radii, mounts),
        **suspension.pack([axle.suspension for axle in axles], spec.body, radii, mounts),
        **tyre.pack(spec.tyres, axles, spec.rated_load, tables),
        **brakes.pack(spec.brakes, axles),
        **engine.pack(spec.engine, tables),
        **clutch.pack(spec.clutch, spec.engine, automatic=spec.has_automatic_clutch, rigid=rigid),
        **gearbox.pack(spec.gearbox, spec.engine, spec.driven_radius, tables),
        **drivetrain.pack(spec.drivetrain, axles, spec.drive_shares, weight_torque),
        **shell.pack(spec.shell, spec.body, axles, radii),
    }
    return to_columns(settings, len(axles))
