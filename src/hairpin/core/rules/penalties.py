"""Changes to a car's result: a void lap, a penalty, a retirement or a rescue.

`Timing` runs these as plain Python. A reason is one of the texts of core/events.py.
"""

from hairpin.core import events
from hairpin.core.events import emit, to_millisecond
from hairpin.core.rules.progress import OUT_OF_ORDER, RETIRED, RUNNING
from hairpin.core.rules.state import TimingArrays
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record


@stage
def void_lap(timing: TimingArrays, n: int, reason: int) -> None:
    car = timing.cars[n]
    if car.lap_is_valid and car.lap_is_timed:
        car.lap_is_valid = False
        event = emit(timing.events, events.LAP_VOID, n, timing.header[0].now)
        event.lap, event.reason = car.laps + 1, reason


@stage
def penalise(timing: TimingArrays, n: int, seconds: float, reason: int) -> None:
    """Add to a car's total time. In a time trial, where totals don't count, void the lap."""
    car, header, rounded = timing.cars[n], timing.header[0], to_millisecond(seconds)
    if rounded > 0.0:
        car.penalty = to_millisecond(car.penalty + rounded)
        event = emit(timing.events, events.PENALTY, n, header.now)
        event.seconds, event.reason = rounded, reason
        if not header.is_race and car.status == RUNNING:
            void_lap(timing, n, reason)


@formula
def retire(timing: TimingArrays, n: int, reason: int, seconds: float) -> None:
    """Take a running car out of the race. `seconds` is for a reason that quotes a time."""
    car, now = timing.cars[n], timing.header[0].now
    car.status, car.total = RETIRED, now - car.paused
    event = emit(timing.events, events.RETIRED, n, now)
    event.reason, event.seconds = reason, seconds


@formula
def furthest_rescue(car: Record) -> float:
    """The furthest place at which a car may be put back: none that it has not earned."""
    return float(min(car.progress, car.left_at) if car.status == RUNNING else car.place)


@formula
def put_back(timing: TimingArrays, n: int, x: float, y: float, place: float, offset: float) -> None:
    """Expect a rescued car at a point of the road. The next `update_timing` ranks it again."""
    car, header = timing.cars[n], timing.header[0]
    car.x, car.y, car.place, car.offset, car.speed = x, y, place, offset, 0.0
    emit(timing.events, events.RESCUE, n, header.now)
    if car.status == RUNNING:
        car.progress = car.left_at = car.furthest = place
        car.saved = car.saved_backwards = car.most_saved = 0.0
        car.off_track = car.owes_cut = car.wrong_way = False
        void_lap(timing, n, events.RESCUED)
        penalise(timing, n, header.rescue_penalty, events.RESCUED)
        header.news |= OUT_OF_ORDER
