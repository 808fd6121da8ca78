"""`racing_line`: the best way round a track for one car."""

from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.racing_line.cache import cached_line
from hairpin.content.racing_line.car_limits import Limits
from hairpin.content.racing_line.envelope import Envelope, PointMass
from hairpin.content.racing_line.result import RacingLine, time_line
from hairpin.content.racing_line.solve import solve_line
from hairpin.util.errors import InputError, brief


def racing_line(
    track: Level,
    spec: CarSpec | PointMass,
    *,
    method: str = "time",
    clearance: float | None = None,
    spacing: float | None = None,
    cache: bool = True,
) -> RacingLine:
    """The line of least lap time for this car or, with `method="curvature"`, of least curvature.

    `clearance` is the metres kept between the line itself and either edge, and `spacing` the
    metres between its points. With `cache=False` it is solved afresh, and not kept.
    """
    if not isinstance(track, Level):
        raise InputError(f"track must be a Track, as load_track gives, not {brief(track)}")
    if not isinstance(spec, CarSpec | PointMass):
        raise InputError(
            f"spec must be a CarSpec, as load_car gives, or a PointMass, not {brief(spec)}"
        )
    envelope: Envelope = Limits.of(spec) if isinstance(spec, CarSpec) else spec
    find = cached_line if cache else solve_line
    line = find(track.clear_road, envelope, method=method, clearance=clearance, spacing=spacing)
    return time_line(track, spec, envelope, line, method)
