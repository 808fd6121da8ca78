"""A differential: it splits a torque between two branches, and friction moves some across.

To the driveline, a branch is a `Response`: its spin at the end of the step, as a linear function of
its impulse. Of an impulse j, one branch gets share·j - t and the other the rest, where t is
the transfer. An open differential allows none, a locked one any, and a limited-slip one some.
"""

from typing import Literal, NamedTuple

from hairpin.core.math.scalar import within
from hairpin.jit.decorators import formula
from hairpin.util.settings.fields import Settings, option, quantity

_UNLIMITED = 1e12  # N·m
_USUAL_PRELOAD = 0.04  # of weight × wheel radius: enough to climb 10% with one wheel on ice


class Differential(Settings):
    """The locks act only when `kind` is "limited_slip"."""

    kind: Literal["open", "limited_slip", "locked"] = option("open", "How far the sides may differ")
    preload: float | None = quantity(
        None, 0, 1e6, "N·m", "Difference in torque that it always holds; or 4% of weight × radius"
    )
    power_lock: float = quantity(
        0.5, 0, 1, "", "Further difference, as a share of the drive torque"
    )
    coast_lock: float = quantity(0.2, 0, 1, "", "Likewise, under engine braking")

    def transfer_limits(self, weight_torque: float) -> tuple[float, float, float]:
        """The limit of the transfer: in N·m, and for each unit of driving and of braking torque.

        What one side loses the other gains, so the transfer is half the difference.
        """
        if self.kind == "limited_slip":
            preload = _USUAL_PRELOAD * weight_torque if self.preload is None else self.preload
            return preload / 2, self.power_lock / 2, self.coast_lock / 2
        return (_UNLIMITED if self.kind == "locked" else 0.0), 0.0, 0.0


class Response(NamedTuple):
    """A shaft ends the step with the spin `free_spin + inverse_inertia × impulse`."""

    free_spin: float
    inverse_inertia: float


@formula
def locking_transfer(one: Response, two: Response, share: float, impulse: float) -> float:
    """The transfer that would make both branches spin alike."""
    spin_one = one.free_spin + one.inverse_inertia * share * impulse
    spin_two = two.free_spin + two.inverse_inertia * (1.0 - share) * impulse
    return (spin_one - spin_two) / (one.inverse_inertia + two.inverse_inertia)


@formula
def merge(one: Response, two: Response, share: float, impulse: float, limit: float) -> Response:
    """The response of the input shaft, near the present impulse.

    If the transfer that locks the branches is within the limit, they turn as one, and their
    inertias add. If not, it stays at the limit, and the shaft turns at their mean.
    """
    needed = locking_transfer(one, two, share, impulse)
    per_sum = 1.0 / (one.inverse_inertia + two.inverse_inertia)
    locked = Response(
        (one.free_spin * two.inverse_inertia + two.free_spin * one.inverse_inertia) * per_sum,
        one.inverse_inertia * two.inverse_inertia * per_sum,
    )
    transfer, rest = within(needed, limit), 1.0 - share
    slipping = Response(
        share * (one.free_spin - one.inverse_inertia * transfer)
        + rest * (two.free_spin + two.inverse_inertia * transfer),
        share * share * one.inverse_inertia + rest * rest * two.inverse_inertia,
    )
    return locked if abs(needed) < limit else slipping


@formula
def split(one: Response, two: Response, share: float, impulse: float, limit: float) -> float:
    """The part of an impulse that goes to the first branch."""
    return share * impulse - within(locking_transfer(one, two, share, impulse), limit)
