"""The light at a time of day, as plain values for any renderer. Colours are linear."""

import math
from typing import NamedTuple

import numpy as np

from hairpin.content.themes import Air
from hairpin.util.arrays import Floats

# It is always the equinox, so the sun rises at 6 and sets at 18. The map is turned so that at 15
# the sun is over the shoulder of a driver on the grid.
_LATITUDE = math.radians(34.27)
_AFTERNOON, _AFTERNOON_BEARING = 15.0, 2.35  # h, and rad from the way that the grid faces
_LOWEST_LIGHT = math.radians(4)  # shadows would be endless from any lower
_MOONRISE = -3.0  # degrees of the sun's elevation, below which the moon casts the shadows


class Sky(NamedTuple):
    """The colours that depend on the sun's elevation."""

    light: Floats  # straight from the sun or the moon
    zenith: Floats
    horizon: Floats
    glow: Floats  # added to the horizon on the sun's side
    ambient: Floats  # from the whole sky, on level ground
    cloud_shade: Floats
    cloud_light: Floats


# fmt: off
_SKIES = {  # by the sun's elevation in degrees, in the order of `Sky`
    -16: [(0.15, 0.20, 0.34), (0.002, 0.004, 0.016), (0.014, 0.024, 0.060), (0, 0, 0),
          (0.060, 0.085, 0.165), (0.010, 0.014, 0.030), (0.040, 0.052, 0.090)],
    -8: [(0.09, 0.12, 0.22), (0.006, 0.014, 0.065), (0.070, 0.070, 0.190), (0.30, 0.08, 0.03),
         (0.100, 0.125, 0.250), (0.030, 0.032, 0.080), (0.130, 0.085, 0.160)],
    -3: [(0, 0, 0), (0.018, 0.040, 0.170), (0.280, 0.190, 0.330), (0.90, 0.24, 0.02),
         (0.220, 0.215, 0.360), (0.100, 0.080, 0.170), (0.620, 0.230, 0.240)],
    1: [(1.50, 0.52, 0.17), (0.035, 0.080, 0.290), (0.600, 0.360, 0.360), (1.30, 0.42, 0.00),
        (0.400, 0.340, 0.460), (0.240, 0.170, 0.280), (1.300, 0.520, 0.300)],
    8: [(2.10, 1.15, 0.48), (0.050, 0.140, 0.450), (0.720, 0.580, 0.560), (1.00, 0.46, 0.06),
        (0.440, 0.420, 0.540), (0.420, 0.380, 0.490), (1.400, 0.950, 0.620)],
    18: [(1.75, 1.36, 0.88), (0.060, 0.190, 0.600), (0.620, 0.710, 0.860), (0.58, 0.36, 0.11),
         (0.370, 0.430, 0.590), (0.540, 0.580, 0.720), (1.300, 1.150, 0.980)],
    32: [(1.55, 1.38, 1.116), (0.060, 0.210, 0.660), (0.580, 0.740, 0.950), (0.42, 0.30, 0.12),
         (0.330, 0.420, 0.600), (0.560, 0.630, 0.780), (1.250, 1.200, 1.120)],
}
# fmt: on
_ELEVATIONS, _COLOURS = list(_SKIES), np.array(list(_SKIES.values()))
_DAY = Sky(*_COLOURS[-1])


class Daylight(NamedTuple):
    sky: Sky
    direction: Floats  # towards whichever casts the shadows, the sun or the moon
    sun: Floats  # towards the sun, which may be under the horizon
    is_moon: bool
    bounce: Floats  # the light that comes up from the ground
    smoke_tint: Floats  # a factor on the sRGB of what is drawn unshaded: 1 in full day
    stars: float  # from 0 to 1
    lamps: float  # from 0, off, to 1, as bright as they seem at night


def daylight(air: Air, hours: float, heading: float = 0.0) -> Daylight:
    """`heading` is the way that the grid faces, in radians from +X."""
    azimuth, elevation = _sun_at(hours)
    south = heading + _AFTERNOON_BEARING + _sun_at(_AFTERNOON)[0]
    degrees = math.degrees(elevation)
    columns = _COLOURS.reshape(len(_ELEVATIONS), -1).T
    sky = Sky(*np.reshape([np.interp(degrees, _ELEVATIONS, one) for one in columns], (-1, 3)))
    lamps = float(np.interp(degrees, (-6, 5), (1, 0)))
    town = lamps * np.array(air.sky_glow)
    sky = sky._replace(
        light=sky.light * air.sunshine,
        zenith=sky.zenith * air.zenith + 0.03 * town,
        horizon=sky.horizon * air.horizon + town,
        ambient=sky.ambient + 0.5 * town,
        cloud_shade=sky.cloud_shade + 0.25 * town,
        cloud_light=sky.cloud_light + 0.4 * town,
    )
    sun, is_moon = _towards(south - azimuth, elevation), degrees < _MOONRISE
    if is_moon:  # a full one, opposite the sun, and kept low enough for a driver to see
        direction = _towards(south - azimuth + math.pi, 0.2 - 0.25 * elevation)
    else:
        direction = _towards(south - azimuth, max(elevation, _LOWEST_LIGHT))
    share = (sky.ambient + 0.4 * sky.light) / (_DAY.ambient + 0.4 * _DAY.light)
    stars = float(np.interp(degrees, (-13, -4), (1, 0))) / (1 + 20 * float(town.max()))
    return Daylight(sky, direction, sun, is_moon, share * air.bounce, np.sqrt(share), stars, lamps)


def _sun_at(hours: float) -> tuple[float, float]:
    """Its azimuth, from south towards west, and its elevation, in radians."""
    angle = (hours - 12) * math.pi / 12
    azimuth = math.atan2(math.sin(angle), math.sin(_LATITUDE) * math.cos(angle))
    return azimuth, math.asin(math.cos(_LATITUDE) * math.cos(angle))


def _towards(bearing: float, elevation: float) -> Floats:
    level = math.cos(elevation)
    return np.array([level * math.cos(bearing), level * math.sin(bearing), math.sin(elevation)])
