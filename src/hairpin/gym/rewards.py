"""Rewards and endings.

A car is paid for each metre of the track once: when it first gets that far, and only if it is on
the road. So going back and forth earns nothing, and what it cuts off is lost for good.
"""

from hairpin.core.math.vector import Vec3, length, to_world
from hairpin.core.route.centre_line import CentreLine, locate_near, separation, widths_at
from hairpin.core.simd import load, load_quaternion
from hairpin.gym.state import FINISHED, OFF_ROAD, OVERTURNED, RUNNING, STUCK, WRONG_WAY, Rules
from hairpin.jit.decorators import formula, stage
from hairpin.util.arrays import Record

_PER_METRE = 0.1
_WRONG_WAY = 10.0  # m back from its furthest
_STUCK_METRES, _STUCK_SECONDS = (
    1.0,
    10.0,
)  # it is stuck if it gains less than these metres in these seconds


@formula
def locate(line: CentreLine, episode: Record, cars: Record, i: int) -> float:
    """Update a car's place on the track. Returns the metres by which all of it is off the road."""
    x, y = cars.position[0, i], cars.position[1, i]
    episode.place, episode.offset = locate_near(line, x, y, episode.place)
    episode.speed = length(load(cars.velocity, i))
    left, right = widths_at(line, episode.place)
    beyond = max(episode.offset - left, -episode.offset - right) - cars.box_half[1, i]
    episode.off_road = beyond > 0.0
    return float(beyond)


@formula
def _time_lap(line: CentreLine, episode: Record, gain: float, time: float, seconds: float) -> None:
    lap_end = min((episode.laps + 1) * line.length, episode.goal)
    if episode.progress >= lap_end:
        crossed = time - seconds * (episode.progress - lap_end) / gain
        episode.lap_time = crossed - episode.lap_began if episode.lap_is_clean else 0.0
        episode.laps, episode.lap_began, episode.lap_is_clean = episode.laps + 1, crossed, True


@formula
def _ending(episode: Record, cars: Record, i: int, too_far_off: bool, time: float) -> int:
    if too_far_off:
        return OFF_ROAD
    if episode.progress >= episode.goal:
        return FINISHED
    if to_world(load_quaternion(cars.orientation, i), Vec3(0.0, 0.0, 1.0)).z < 0.0:
        return OVERTURNED
    if episode.progress < episode.furthest - _WRONG_WAY:
        return WRONG_WAY
    return STUCK if time - episode.milestone_time >= _STUCK_SECONDS else RUNNING


@stage
def score(line: CentreLine, rules: Rules, episode: Record, cars: Record, i: int) -> None:
    """Reward a car for the action that it has just taken, and see whether its episode is over."""
    place, was_off_road = episode.place, episode.off_road
    too_far_off = locate(line, episode, cars, i) > rules.run_off
    gain = separation(line, place, episode.place)
    episode.progress += gain
    episode.steps += 1
    time = episode.steps * rules.seconds

    new_ground = max(min(episode.progress, episode.goal) - episode.furthest, 0.0)
    episode.furthest += new_ground
    clean = not (was_off_road or episode.off_road)
    episode.lap_is_clean &= clean
    if episode.progress >= episode.milestone + _STUCK_METRES:
        episode.milestone, episode.milestone_time = episode.progress, time
    if not too_far_off:
        _time_lap(line, episode, gain, time, rules.seconds)

    episode.ending = _ending(episode, cars, i, too_far_off, time)
    episode.reward = _PER_METRE * new_ground if clean else 0.0
    episode.reward -= rules.penalty if episode.ending > FINISHED else 0.0
