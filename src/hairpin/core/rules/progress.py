"""Each car's distance along the track, and its race progress. A short cut adds no progress.

A car's `place` is its distance from the start line, followed along the centre line from where it
last was. It keeps counting from lap to lap, and falls when the car goes backwards. Its `progress`
is the same, except that it stands still while the car is far from the road or must undo a cut.
A gate is passed when the stretch that progress sweeps in one update reaches it.

What happens rarely, such as a lap, is only flagged here as `news`. laps.py acts on it.
"""

import math

from hairpin.core.math.scalar import TINY, clamp, hypot, lerp, saturate
from hairpin.core.math.vector import Vec3
from hairpin.core.record_types import record_type
from hairpin.core.route.centre_line import (
    CentreLine,
    in_limited_zone,
    locate_near,
    nearest_distance,
    separation,
    span_at,
    wrap,
)
from hairpin.core.rules.course import Course, beyond_edge, inside_distance
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Floats, Ints, Record, Records

TOUCH = 1e-3  # m: a car that stops this close to a line has reached it
REACH = 20.0  # m: how far the gates stretch beyond the road's edge
SLIGHT_SAVING = 5.0  # m: less than this is just an untidy line
WRONG_WAY_AFTER = 10.0  # m backwards, which is more than it takes to back away from a wall
_STRIDE = 2.0  # m: a longer move than this may have skipped round a hairpin
SAME_LEVEL = 2.0  # m: roads further apart in height than this are the decks of a bridge
_STOPPED = 0.1  # m/s
_SPEED_TOLERANCE = 0.15  # m/s over the pit lane's limit

RUNNING, FINISHED, RETIRED = range(3)
(
    GATE, LEFT_TRACK, REJOINED, CORNER_CUT, SHORT_CUT, CUT_UNDONE, TURNED,
    PIT_ENTRY, PIT_EXIT, SPEEDING, STOPPED_IN_PITS, LAPPED, OUT_OF_ORDER,
) = (1 << bit for bit in range(13))  # fmt: skip

TIMED_CAR = record_type(
    floats=[
        "x y speed place offset progress",
        "swept_from",  # where the latest update began
        "left_at",  # its progress when it was last on the track
        "saved saved_backwards most_saved",  # m, by leaving the track: see _update_progress
        "furthest",  # its furthest place in the direction in which it is going
        "paused",  # s for which its clock has stood still
        "pit_from pit_to",  # the part of the latest update that it spent in the pit zone
        "next_gate_at lap_start sector_start best_lap penalty total",
    ],
    ints=[
        "next_mark news off_track owes_cut wrong_way in_pits speeding has_stopped",
        "status next_gate laps laps_behind lap_is_timed lap_is_valid pit_stops",
    ],
)


@formula
def clock_at(course: Course, car: Record, time: float) -> float:
    """What a car's own clock read at a moment of the latest update."""
    to_come = car.pit_to - clamp(time, car.pit_from, car.pit_to)
    return float(time - car.paused + (to_come if course.pause_in_pits else 0.0))


@formula
def share_at(start: float, end: float, distance: float) -> float:
    """How far through an update that swept from `start` to `end` a distance was reached."""
    return saturate((distance - start) / (end - start)) if abs(end - start) > TINY else 1.0


@formula
def _has_joined(line: CentreLine, own: float, other: float, step: Vec3) -> bool:
    """Whether a car that is off its own road is driving along another, not just crossing it."""
    here, there = line.samples[span_at(line, own)[0]], line.samples[span_at(line, other)[0]]
    along = step.x * there.tangent_x + step.y * there.tangent_y
    return bool(along > 0.9 * hypot(step.x, step.y) and abs(there.z - here.z) < SAME_LEVEL)


@stage
def _locate(course: Course, place: float, position: Vec3, step: Vec3) -> tuple[float, float, float]:
    """A car's distance, its offset, and how far it is beyond the edge.

    It is looked for near its last place, so that it is never confused with a road that crosses
    its own. Only if that leaves it off the road are other places tried: a stride ahead, a stride
    behind, and then the nearest of all.
    """
    line, moved = course.line, hypot(step.x, step.y)
    distance = offset = beyond = 0.0
    for attempt in range(4):
        if attempt == 0:
            near = place
        elif attempt < 3 and moved > _STRIDE:
            near = place + moved if attempt == 1 else place - moved
        elif attempt == 3 and beyond > course.track_margin:
            near = nearest_distance(line, position.x, position.y, position.z)
        else:
            continue
        there, across = locate_near(line, position.x, position.y, near)
        outside = beyond_edge(line, there, across)
        likely = attempt < 3 or beyond > REACH or _has_joined(line, distance, there, step)
        if attempt == 0 or (outside <= 0.0 and likely):
            distance, offset, beyond = there, across, outside
        if beyond <= 0.0:
            break
    return distance, offset, beyond


@formula
def _update_progress(
    course: Course, car: Record, advance: float, moved: float, beyond: float
) -> None:
    """Update the car's progress, and flag any cut.

    Off the track, a car saves whatever the inside edge is longer than its own path. That sum never
    falls below zero, so no detour beforehand can pay for a cut. Cutting across most of a lap looks
    like going a little way back, so it is summed in that direction too.
    """
    saved = max(0.0, car.saved + advance - moved)
    saved_backwards = max(0.0, car.saved_backwards - advance - moved)
    most_saved = max(car.most_saved, saved)
    off_track, far = beyond > course.track_margin, beyond > REACH
    allowed = min(SLIGHT_SAVING, course.most_saved) if far else course.most_saved
    cutting = max(saved, saved_backwards) > allowed

    if cutting and not car.owes_cut:
        car.owes_cut = 1
        car.news |= SHORT_CUT
    if off_track != car.off_track:
        car.news |= LEFT_TRACK if off_track else REJOINED
        if not off_track and most_saved > SLIGHT_SAVING and not car.owes_cut:
            car.news |= CORNER_CUT

    # A short cut is undone by going back to where it began, or by coming round to there again.
    if car.owes_cut:
        came_round = course.line.closed and car.place + TOUCH >= car.left_at + course.line.length
        if came_round:
            car.place -= course.line.length
        went_back = not off_track and car.place <= car.left_at + SLIGHT_SAVING
        if went_back or (came_round and not cutting):
            car.owes_cut, car.furthest = 0, car.place
            car.news |= CUT_UNDONE

    if car.owes_cut:
        car.progress = min(car.progress, car.left_at)
    elif not far:
        car.progress = car.place
        car.left_at = car.left_at if off_track else car.place
    car.off_track = off_track
    car.saved = saved if off_track else 0.0
    car.saved_backwards = saved_backwards if off_track else 0.0
    car.most_saved = most_saved if off_track else 0.0


@formula
def _forgive_lap_backwards(line: CentreLine, car: Record) -> None:
    """However far a car has gone backwards, its next whole lap from line to line counts."""
    if line.closed and not car.off_track and car.place + TOUCH < (car.laps - 1) * line.length:
        car.place += line.length
        car.furthest += line.length
        car.progress = car.left_at = car.place


@formula
def _update_direction(car: Record) -> None:
    """Flag a car that turns round. Off the track, or going back to undo a cut, it is exempt."""
    gained = (car.place - car.furthest) * (-1.0 if car.wrong_way else 1.0)
    if gained > 0.0 or car.off_track or (car.owes_cut and not car.wrong_way):
        car.furthest = car.place
    elif gained < -WRONG_WAY_AFTER:
        car.wrong_way, car.furthest = 1 - car.wrong_way, car.place
        car.news |= TURNED


@formula
def _time_pit_lane(
    course: Course, car: Record, swept: float, speed: float, before: float, now: float
) -> None:
    """Time a car into and out of the zone where the speed limit holds."""
    line, was_in = course.line, car.in_pits != 0
    is_in = in_limited_zone(line, car.place, car.offset)
    car.pit_from, car.pit_to = before if was_in else now, now
    if is_in != was_in:
        # Places are measured from the zone's start, on the side of this update that lies inside.
        end = wrap(line, car.place - (swept if was_in else 0.0) - line.limit_start)
        end += swept if was_in else 0.0
        boundary = 0.0 if (swept > 0.0) == is_in else line.limit_length
        moment = lerp(before, now, share_at(end - swept, end, boundary))
        if is_in:
            car.pit_from, car.speeding, car.has_stopped = moment, 0, 0
        else:
            car.pit_to = moment
        car.in_pits = is_in
        car.news |= PIT_ENTRY if is_in else PIT_EXIT
    elif is_in and speed > course.pit_speed + _SPEED_TOLERANCE and not car.speeding:
        car.speeding = 1
        car.news |= SPEEDING
    elif is_in and speed < _STOPPED <= car.speed and not car.has_stopped:
        car.news |= STOPPED_IN_PITS
    if course.pause_in_pits:
        car.paused += car.pit_to - car.pit_from


@formula
def _note_marks(course: Course, car: Record, passed: Floats, before: float, now: float) -> None:
    """Note the car's clock at each mark that it passes, in a ring that holds two laps."""
    reached = math.floor(car.progress / course.mark_spacing)
    for mark in range(car.next_mark, min(reached + 1, car.next_mark + len(passed))):
        share = share_at(car.swept_from, car.progress, mark * course.mark_spacing)
        passed[mark % len(passed)] = clock_at(course, car, lerp(before, now, share))
        car.next_mark = mark + 1


@formula
def follow_cars(
    course: Course,
    cars: Records,
    passed: Floats,
    order: Ints,
    positions: Floats,
    before: float,
    now: float,
) -> int:
    """Move the cars to their positions at `now`. Returns all their news.

    `order` lists the cars, leader first; it is empty where order doesn't go by progress.
    """
    line, news = course.line, 0
    for n in range(len(cars)):
        car, position = cars[n], Vec3(positions[n, 0], positions[n, 1], positions[n, 2])
        step, last_place = Vec3(position.x - car.x, position.y - car.y, 0.0), car.place
        moved = hypot(step.x, step.y)
        speed = moved / max(now - before, 1e-9)
        distance, car.offset, beyond = _locate(course, last_place, position, step)
        swept = separation(line, last_place, distance)
        car.x, car.y, car.place = position.x, position.y, last_place + swept
        if car.status == RUNNING:
            advance = inside_distance(course, car.place) - inside_distance(course, last_place)
            _update_progress(course, car, advance, moved, beyond)
            _forgive_lap_backwards(line, car)
            car.swept_from = car.place - swept
            _update_direction(car)
            if line.limit_length > 0.0:
                _time_pit_lane(course, car, swept, speed, before, now)
            if not car.lap_is_timed:  # in a time trial, the clock waits for the line
                car.paused = now
            _note_marks(course, car, passed[n], before, now)
            if car.progress + TOUCH >= car.next_gate_at:
                car.news |= GATE
        car.speed = speed
        news |= car.news

    for rank in range(1, len(order)):
        car, ahead, leader = cars[order[rank]], cars[order[rank - 1]], cars[order[0]]
        news |= OUT_OF_ORDER * (car.progress > ahead.progress)
        lap_down = leader.progress - car.progress > (car.laps_behind + 1) * line.length
        if lap_down and line.closed and car.status == RUNNING:
            car.news |= LAPPED
            news |= LAPPED
    return news
