"""The full Magic Formula of a `.tir` file, and its reduction to the curves that a car uses.

The equations are Pacejka's for steady forces (Tire and Vehicle Dynamics, chapter 4), with no camber
and no turn slip. Versions 5 and 6 then differ only in terms that a version 5 file leaves out.
"""

from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hairpin.core.math import portable
from hairpin.core.math.portable import square
from hairpin.core.vehicle.wheels.tyre import Tyres, grip_at_load
from hairpin.util import checks
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError
from hairpin.util.limits import MAX_FORCE

_SCALES = "LFZO LCX LMUX LEX LKX LHX LVX LCY LMUY LEY LKY LHY LVY LXAL LYKA LVYKA LMY"
_TERMS = (
    "PDX2 PEX1 PEX2 PEX3 PEX4 PKX2 PKX3 PHX1 PHX2 PVX1 PVX2 PPX1 PPX2 PPX3 PPX4 "
    "PDY2 PEY1 PEY2 PEY3 PHY1 PHY2 PVY1 PVY2 PPY1 PPY2 PPY3 PPY4 "
    "RBX1 RBX2 RCX1 REX1 REX2 RHX1 RBY1 RBY2 RBY3 RCY1 REY1 REY2 RHY1 RHY2 "
    "RVY1 RVY2 RVY4 RVY5 RVY6 QSY1 INFLPRES NOMPRES"
)
DEFAULTS = dict.fromkeys(_SCALES.split(), 1.0) | dict.fromkeys(_TERMS.split(), 0.0) | {"PKY4": 2.0}

_POINTS = 160  # in each sampled curve
_FITTED_LOADS = np.array([0.5, 0.75, 1.25, 1.5])[:, None]  # shares of the nominal load


class MeasuredTyre:
    """A tyre as `hp.load_tyre` read it."""

    def __init__(self, source: str, coefficients: Mapping[str, float]) -> None:
        self._source = source
        self._p = p = SimpleNamespace(**(DEFAULTS | dict(coefficients)))
        self._pressure = p.INFLPRES / p.NOMPRES - 1 if p.INFLPRES > 0 < p.NOMPRES else 0.0

    @property
    def nominal_load(self) -> float:
        """In newtons."""
        return float(self._p.FNOMIN * self._p.LFZO)

    def forces(
        self, load: ArrayLike, slip_ratio: ArrayLike = 0.0, slip_angle: ArrayLike = 0.0
    ) -> tuple[Floats, Floats]:
        """The forward and lateral forces, in newtons and with the file's signs. Takes arrays."""
        given = (
            checks.numbers("load", load, MAX_FORCE),
            checks.numbers("slip_ratio", slip_ratio, 1e6),
            checks.numbers("slip_angle", slip_angle, np.pi / 2),
        )
        try:
            fz, kappa, angle = np.broadcast_arrays(*given)
        except ValueError:
            shapes = ", ".join(str(array.shape) for array in given)
            raise InputError(f"load and slips must have matching shapes, not {shapes}") from None
        with np.errstate(all="ignore"):
            grips = self._combined(
                np.maximum(fz / self.nominal_load, 1e-9), kappa, portable.tan(angle)
            )
        self._check(np.array(grips))
        return grips[0] * np.maximum(fz, 0), grips[1] * np.maximum(fz, 0)

    def _check(self, grips: Floats) -> None:
        if not np.isfinite(grips).all():
            raise InputError(f"{self._source}: its coefficients give forces that are not finite")

    # Below, a load is a share of the nominal load, and a result is force over load.

    def _forward(self, load: Floats, kappa: Floats) -> Floats:
        p, extra, pressure = self._p, load - 1, self._pressure
        slip = kappa + (p.PHX1 + p.PHX2 * extra) * p.LHX
        friction = (p.PDX1 + p.PDX2 * extra) * p.LMUX
        friction *= 1 + p.PPX3 * pressure + p.PPX4 * square(pressure)
        slope = (p.PKX1 + p.PKX2 * extra) * portable.exp(p.PKX3 * extra) * p.LKX
        slope *= 1 + p.PPX1 * pressure + p.PPX2 * square(pressure)
        shape = p.PCX1 * p.LCX
        bend = (
            (p.PEX1 + p.PEX2 * extra + p.PEX3 * square(extra))
            * (1 - p.PEX4 * np.sign(slip))
            * p.LEX
        )
        offset = (p.PVX1 + p.PVX2 * extra) * p.LVX * p.LMUX
        grip = friction * portable.sin(_magic(slope / (shape * friction), shape, bend, slip))
        return np.asarray(grip + offset)

    def _lateral_friction(self, load: Floats) -> Floats:
        p, pressure = self._p, self._pressure
        inflation = 1 + p.PPY3 * pressure + p.PPY4 * square(pressure)
        return np.asarray((p.PDY1 + p.PDY2 * (load - 1)) * inflation * p.LMUY)

    def _lateral(self, load: Floats, tan_alpha: Floats) -> Floats:
        p, extra, pressure = self._p, load - 1, self._pressure
        slip = tan_alpha + (p.PHY1 + p.PHY2 * extra) * p.LHY
        friction = self._lateral_friction(load)
        saturation = portable.sin(p.PKY4 * portable.atan(load / (p.PKY2 * (1 + p.PPY2 * pressure))))
        slope = p.PKY1 * (1 + p.PPY1 * pressure) * saturation * p.LKY / load
        shape = p.PCY1 * p.LCY
        bend = (p.PEY1 + p.PEY2 * extra) * (1 - p.PEY3 * np.sign(slip)) * p.LEY
        offset = (p.PVY1 + p.PVY2 * extra) * p.LVY * p.LMUY
        grip = friction * portable.sin(_magic(slope / (shape * friction), shape, bend, slip))
        return np.asarray(grip + offset)

    def _combined(self, load: Floats, kappa: Floats, tan_alpha: Floats) -> tuple[Floats, Floats]:
        """Combined slip: each pure force is weighted by the other slip, and by 1 if that is 0."""
        p, extra = self._p, load - 1
        steepness = p.RBX1 * portable.cos(portable.atan(p.RBX2 * kappa)) * p.LXAL
        along = _weight(steepness, p.RCX1, p.REX1 + p.REX2 * extra, p.RHX1, tan_alpha)
        steepness = p.RBY1 * portable.cos(portable.atan(p.RBY2 * (tan_alpha - p.RBY3))) * p.LYKA
        across = _weight(steepness, p.RCY1, p.REY1 + p.REY2 * extra, p.RHY1 + p.RHY2 * extra, kappa)
        # Driving or braking also pulls a tyre a little to one side.
        pull = self._lateral_friction(load) * (p.RVY1 + p.RVY2 * extra) * p.LVYKA
        pull *= portable.cos(portable.atan(p.RVY4 * tan_alpha)) * portable.sin(
            p.RVY5 * portable.atan(p.RVY6 * kappa)
        )
        return along * self._forward(load, kappa), across * self._lateral(load, tan_alpha) + pull

    def tyre_settings(self) -> dict[str, Any]:
        """The values for `Tyres` that come closest: curves at the nominal load, and sensitivities.

        A car's curves are the same both ways, so each is the mean of the file's two halves. That
        drops the offsets, which on a real car the mirrored tyre of the other side cancels.
        """
        ratios = portable.geomspace(1e-3, 20, _POINTS)
        angles = portable.geomspace(1e-3, 1.57, _POINTS)
        sensitivities, growths = np.arange(0, 91) / 100, np.arange(-90, 91, 2) / 100
        with np.errstate(all="ignore"):
            along, errors_along = _fit(self._forward, ratios, sensitivities, growths)
            across, errors_across = _fit(
                self._lateral, portable.tan(angles), sensitivities, growths
            )
        errors = errors_along.min(axis=1) + errors_across.min(axis=1)
        self._check(np.concatenate([along, across, errors]))
        best = np.argmin(errors)  # both directions share the one load sensitivity

        settings = {
            "forward": np.column_stack([ratios, along]).round(5).tolist(),
            "lateral": np.column_stack([angles, across]).round(5).tolist(),
            "rated_load": self.nominal_load,
            "load_sensitivity": float(sensitivities[best]),
            "forward_slip_sensitivity": float(growths[np.argmin(errors_along[best])]),
            "lateral_slip_sensitivity": float(growths[np.argmin(errors_across[best])]),
        }
        if self._p.QSY1:
            settings["rolling_resistance"] = abs(self._p.QSY1 * self._p.LMY)
        checked = Tyres.from_data(settings, f"{self._source}: no car can use this tyre")
        return {name: getattr(checked, name) for name in settings}

    def __repr__(self) -> str:
        return f"<MeasuredTyre {self._source!r}: nominal load {self.nominal_load:g} N>"


def _magic(stiffness: Floats, shape: float, bend: Floats, slip: Floats | float) -> Floats:
    """C·atan(B·x - E·(B·x - atan(B·x))), whose sine gives grip, and whose cosine a weighting."""
    bx = stiffness * slip
    return np.asarray(shape * portable.atan(bx - np.minimum(bend, 1) * (bx - portable.atan(bx))))


def _weight(steepness: Floats, shape: float, bend: Floats, shift: Floats, slip: Floats) -> Floats:
    here, at_zero = (portable.cos(_magic(steepness, shape, bend, x)) for x in (slip + shift, shift))
    return np.asarray(here / at_zero)


def _fit(
    grip: Callable[[Floats, Floats], Floats], slips: Floats, sensitivities: Floats, growths: Floats
) -> tuple[Floats, Floats]:
    """A curve at the nominal load, and its squared error at other loads when a car scales it.

    The errors have a row for each load sensitivity, and a column for each slip sensitivity.
    """
    nominal = np.ones(1)
    sign = np.sign(grip(nominal, slips[:1]) - grip(nominal, -slips[:1]))

    def mean_of_halves(load: Floats, slip: Floats) -> Floats:
        return np.asarray(np.maximum(sign * (grip(load, slip) - grip(load, -slip)) / 2, 0.0))

    trials = portable.geomspace(0.01, 0.4, 24)  # the slips at which cars spend their time
    wanted = mean_of_halves(_FITTED_LOADS, trials)
    stretched = mean_of_halves(nominal, trials / (1 + growths[:, None, None] * (_FITTED_LOADS - 1)))
    shrink: Any = sensitivities[:, None, None, None], _FITTED_LOADS
    errors = square(stretched * grip_at_load(*shrink) - wanted)
    return mean_of_halves(nominal, slips), errors.sum(axis=(2, 3))
