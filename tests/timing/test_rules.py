"""Short cuts, track limits, the pit lane and rescue."""

import numpy as np
import pytest
from circuits import feed, of_kind, ring, road, stadium, straight, tour

import hairpin as hp

RING = ring()
LAP = RING.length
PITS = stadium(straight=500, pit_lane={"start": 1040, "end": 150, "speed_limit_kmh": 72})


@pytest.mark.parametrize("hz", [0.5, 5, 60])
@pytest.mark.parametrize(("leave", "rejoin"), [(0.1, 0.5), (0.25, 0.75), (0.2, 0.85), (0.5, 0.95)])
def test_d3_a_short_cut_earns_no_lap_and_the_car_can_still_finish(leave, rejoin, hz):
    timing = hp.Timing(RING, laps=1)
    path = road(RING, 0, leave * LAP), road(RING, rejoin * LAP, 2 * LAP + 5)
    events = tour(timing, *path, hz=hz)

    (cut,) = of_kind(events, "short_cut")
    assert "short cut" in cut.reason
    (row,) = timing.standings()
    assert (row.finished, row.valid_laps, row.best_lap, row.penalty) == (True, [False], None, 0)
    across = 200 * np.sin((rejoin - leave) * np.pi)
    # The path is a little shorter than the circle, since it is made of chords.
    assert row.total_time == pytest.approx(((2 + leave - rejoin) * LAP + across) / 30, abs=0.05)


def test_d3_progress_is_frozen_until_the_car_goes_back():
    timing = hp.Timing(RING, laps=1)
    tour(timing, road(RING, 0, 100), road(RING, 300, 350))
    (row,) = timing.standings()
    assert row.short_cut
    assert 100 <= row.progress < 110  # where it crossed the edge

    timing = hp.Timing(RING, laps=1)
    there_and_back = road(RING, 0, 100), road(RING, 300, 105), road(RING, 105, LAP + 1)
    events = tour(timing, *there_and_back)
    told = of_kind(events, "short_cut", "wrong_way", "back_on_course", "finish")
    assert [event.kind for event in told] == ["short_cut", "back_on_course", "finish"]


def test_d3_wandering_about_first_does_not_pay_for_a_short_cut():
    timing = hp.Timing(RING, laps=1)
    to_and_fro = [RING.point(100, 15), RING.point(110, 15)] * 50
    events = tour(timing, road(RING, 0, 100), *to_and_fro, road(RING, 300, LAP + 20))
    assert of_kind(events, "short_cut")
    assert not of_kind(events, "lap")


def test_d3_hopping_to_the_straight_alongside_is_a_short_cut():
    track = stadium(straight=400, radius=8, width=10)
    timing = hp.Timing(track, laps=1)
    opposite = track.length / 2 - 50
    events = tour(timing, road(track, 0, 50), road(track, opposite, track.length + 20))
    assert of_kind(events, "short_cut")
    assert not of_kind(events, "lap")


def test_cutting_a_corner_costs_a_penalty_and_may_cost_the_win():
    track = stadium(radius=25, width=8)
    bend = np.arange(150, 150 + 25 * np.pi)
    distance = np.arange(0, track.length + 30)
    inside = np.interp(distance, [bend[0], bend[15], bend[-15], bend[-1]], [0, 11, 11, 0])
    timing = hp.Timing(track, car_count=2, laps=1)
    events = feed(timing, distance / 30, track.point(distance, inside), track.point(distance - 20))

    (penalty,) = of_kind(events, "penalty")
    assert (penalty.car, penalty.seconds, penalty.reason) == (0, 3, "cut a corner")
    winner, cutter = timing.standings()
    assert (winner.car, cutter.laps, cutter.best_lap) == (1, 1, None)
    assert cutter.gap == pytest.approx(3 - 20 / 30, abs=1e-3)


@pytest.mark.parametrize(("wide", "valid"), [(7.4, True), (7.6, False), (20, False), (60, False)])
def test_running_wide_over_the_line_is_still_a_lap(wide, valid):
    """The edge is 6 m out, and the margin 1.5 m more."""
    timing = hp.Timing(RING, laps=3)
    outside = road(RING, LAP - 30, LAP + 30, -wide)
    events = tour(timing, road(RING, 0, LAP - 60), outside, road(RING, LAP + 60, 3 * LAP + 1))
    assert timing.standings()[0].valid_laps == [valid, valid, True]
    assert not of_kind(events, "penalty", "short_cut")


def through_the_pits(speed, hz, **rules):
    """A lap, and one that begins in the pit lane. It keeps a steady speed along the track."""
    lane, lap = PITS.pit_lane, PITS.length
    times = np.arange(0, 2.1 * lap / speed, 1 / hz)
    corners = [lane.entry, lane.limit_start, lap + lane.limit_end, lap + lane.exit]
    knots = np.linspace(corners[0], corners[1], 20), np.linspace(corners[2], corners[3], 20)
    ease = np.linspace(0, 1, 20) ** 2 * (3 - 2 * np.linspace(0, 1, 20))
    middle = -(6 + lane.gap + lane.width / 2)
    offset = np.interp(speed * times, np.r_[knots], np.r_[ease, ease[::-1]] * middle)
    timing = hp.Timing(PITS, laps=2, **rules)
    events = feed(timing, times, PITS.point(speed * times, offset))
    return timing.standings()[0], events


@pytest.mark.parametrize("hz", [2, 60])
def test_d5_the_pit_clock_takes_out_the_time_in_the_zone(hz):
    running, events = through_the_pits(19, hz)
    paused, _ = through_the_pits(19, hz, pause_clock_in_pits=True)

    lane = PITS.pit_lane
    in_zone = np.array([PITS.length - lane.limit_start, lane.limit_end]) / 19  # in laps 1 and 2
    assert running.valid_laps == paused.valid_laps == [True, True]
    assert running.lap_times == pytest.approx([PITS.length / 19] * 2, abs=1e-3)
    assert paused.lap_times == pytest.approx(PITS.length / 19 - in_zone, abs=1e-3)
    entered, left = of_kind(events, "pit_entry", "pit_exit")
    assert left.time - entered.time == pytest.approx(in_zone.sum(), abs=1e-3)
    assert running.penalty == 0


def test_speeding_in_the_pit_lane_is_penalised_once():
    row, events = through_the_pits(20.5, 60)
    assert [event.reason for event in of_kind(events, "penalty")] == ["speeding in the pit lane"]
    assert row.total_time == pytest.approx(sum(row.lap_times) + 5)


def test_only_a_stop_in_its_own_box_is_a_pit_stop():
    box = PITS.pit_lane.boxes[0]
    path = PITS.point(box[0] + np.array([-9, -6, -3, 0, 0, 0, 3]), box[1])
    timing = hp.Timing(PITS, car_count=2)
    assert [e.car for e in of_kind(feed(timing, range(7), path, path), "pit_stop")] == [0]
    assert [(row.in_pits, row.pit_stops) for row in timing.standings()] == [(True, 1), (True, 0)]


@pytest.mark.parametrize("stuck_at", [(100, -15), (140, -15), (300, 0), (200, 80)])
def test_d6_a_rescue_gains_nothing_and_lands_on_no_other_car(stuck_at):
    timing = hp.Timing(RING, car_count=4, rescue_penalty=2)
    parked = RING.point([100, 93, 88], [0, 3, -3])
    timing.update(0, [RING.point(100, 4), *parked])
    for time, share in enumerate(np.linspace(0, 1, 30), start=1):
        here = RING.point(100, 4) * (1 - share) + RING.point(*stuck_at) * share
        timing.update(time, [here, *parked])
    before = next(row for row in timing.standings() if row.car == 0)

    spot = timing.rescue(0)
    events = timing.update(31, [spot.position, *parked])

    after = next(row for row in timing.standings() if row.car == 0)
    assert after.progress == pytest.approx(spot.distance)
    assert after.progress <= before.progress
    assert np.linalg.norm(parked - spot.position, axis=1).min() >= 8
    assert RING.locate(spot.position).on_road
    assert (after.short_cut, after.off_track, after.penalty) == (False, False, 2)
    assert {event.kind for event in events} - {"position"} == {"rescue", "penalty"}


def test_d6_a_rescue_is_not_into_the_path_of_a_fast_car():
    timing = hp.Timing(straight(500), car_count=2)
    timing.update(0, [(300, 0), (200, 0)])
    timing.update(1, [(300, 0), (240, 0)])
    assert timing.rescue(0).distance < 240
