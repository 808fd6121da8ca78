"""`racing_line`: the best way round a track for one car."""

from hairpin.ai.forecast import PULL_SPEEDS, engine_pull
from hairpin.ai.limits import Limits, tightest_turn
from hairpin.ai.racing_line.envelope import PointMass
from hairpin.ai.racing_line.solve import SolvedLine, solve_line
from hairpin.car.spec import CarSpec
from hairpin.track.track import Track


def racing_line(
    track: Track,
    spec: CarSpec,
    *,
    method: str = "time",
    clearance: float | None = None,
    spacing: float | None = None,
) -> SolvedLine:
    """The line of least lap time for this car or, with `method="curvature"`, of least curvature."""
    limits = Limits.of(spec)
    envelope = PointMass(
        grip_g=min(limits.cornering, limits.tipping),
        power_per_kg=float((engine_pull(spec) * PULL_SPEEDS).max()),
        drag_per_m=limits.drag,
        least_radius=1 / float(tightest_turn(spec, PULL_SPEEDS[:1])[0]),
        width=spec.body.width,
        half_track=spec.axles[0].track / 2,
        downforce=limits.downforce,
        brakes=limits.brakes,
    )
    return solve_line(track, envelope, method=method, clearance=clearance, spacing=spacing)
