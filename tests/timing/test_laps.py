"""Laps, gates and order, on paths whose timing is known exactly."""

import math

import numpy as np
import pytest
from circuits import feed, figure_of_eight, of_kind, ring, road, stadium, straight, tour

import hairpin as hp

RING = ring()
LAP = RING.length
MS = 1e-3  # times are reported to the millisecond


def steady(track, speeds, starts, seconds, hz=10):
    times = np.arange(0, seconds, 1 / hz)
    return times, *(track.point(s + v * times) for v, s in zip(speeds, starts, strict=True))


@pytest.mark.parametrize("hz", [5, 60, 1000])
def test_d1_every_gate_in_order_and_the_lap_time_to_a_millisecond(hz):
    track, speed = stadium(gate_spacing=2), 83.0
    timing = hp.Timing(track, laps=2)
    events = feed(timing, *steady(track, [speed], [0], 2 * track.length / speed + 1, hz))

    gates = of_kind(events, "gate")
    expected = np.r_[track.gates, track.gates + track.length] / speed
    assert [gate.time for gate in gates if gate.distance in track.gates] == pytest.approx(
        expected, abs=MS
    )
    (row,) = timing.standings()
    assert row.lap_times == pytest.approx([track.length / speed] * 2, abs=MS)
    assert np.ravel(row.sector_times) == pytest.approx([track.length / speed / 3] * 6, abs=MS)
    assert sum(row.lap_times) == pytest.approx(row.total_time, abs=1e-9)
    assert all(time == round(time, 3) for time in row.lap_times)
    assert (row.finished, row.fraction_done, timing.finished) == (True, 1.0, True)


def test_d1_one_update_may_span_a_whole_hairpin():
    track = stadium(straight=200, radius=7, width=8)
    for start in range(0, 40, 4):
        timing = hp.Timing(track, laps=2)
        events = feed(timing, *steady(track, [30], [-start], 35, hz=1))
        assert {event.kind for event in events} == {
            "gate",
            "sector",
            "lap",
            "chequered_flag",
            "finish",
        }
        assert timing.standings()[0].last_lap == pytest.approx(track.length / 30, abs=MS)


def test_d2_reversing_over_the_line_and_crossing_again_is_one_lap():
    timing = hp.Timing(RING)
    to_and_fro = [road(RING, 5, -30), road(RING, -30, 5)]
    events = tour(timing, road(RING, -30, 5), *to_and_fro, road(RING, 5, LAP + 5), *to_and_fro)
    assert [event.lap for event in of_kind(events, "lap")] == [1]
    assert timing.standings()[0].laps == 1


@pytest.mark.parametrize(("back", "forward", "laps"), [(1.2, 0.3, 0), (1.2, 2.3, 2), (3.5, 1.4, 0)])
def test_d2_only_whole_laps_forwards_count_after_driving_backwards(back, forward, laps):
    timing = hp.Timing(RING)
    turn = -back * LAP
    events = tour(timing, road(RING, 0, turn), road(RING, turn, turn + forward * LAP))
    told = of_kind(events, "wrong_way", "right_way", "lap")
    assert [event.kind for event in told] == ["wrong_way", "right_way"] + ["lap"] * laps


def test_d4_cars_that_cross_in_one_update_are_ordered_by_when_they_crossed():
    """Car 1 is further past the line at the update, but car 0 got there 5 ms sooner."""
    timing = hp.Timing(straight(100), car_count=2)
    timing.update(0, [(0, 2), (0, -2)])
    timing.update(10, [(99, 2), (89.5, -2)])
    events = timing.update(11, [(109, 2), (189.5, -2)])
    assert [(e.car, e.time) for e in of_kind(events, "finish")] == [(0, 10.1), (1, 10.105)]
    assert [(row.car, row.gap) for row in timing.standings()] == [(0, 0.0), (1, 0.005)]


def test_d4_a_finish_closer_than_a_millisecond_still_has_a_winner():
    timing = hp.Timing(straight(100), car_count=2)
    timing.update(0, [(0, 2), (-1, -2)])
    timing.update(10, [(99, 2), (98, -2)])
    timing.update(11, [(109, 2), (118.002, -2)])
    assert [(row.car, row.total_time) for row in timing.standings()] == [(1, 10.1), (0, 10.1)]


def test_d7_a_retired_car_and_a_lapped_car_are_classified_by_distance():
    timing = hp.Timing(RING, car_count=4, laps=3)
    times, *paths = steady(RING, [20, 30, 40, 45], [0] * 4, 70)
    stop = int(2.5 * LAP / 45 * 10)
    events = feed(timing, times[:stop], *(path[:stop] for path in paths))
    timing.retire(3, "engine")
    events += feed(timing, times[stop:], *(path[stop:] for path in paths))

    table = [(row.car, row.status, row.finished, row.laps) for row in timing.standings()]
    assert table == [
        (2, "finished", True, 3),
        (1, "finished", True, 3),
        (3, "retired", False, 2),
        (0, "finished", True, 2),
    ]
    assert timing.standings()[3].laps_behind == 1
    assert [event.car for event in of_kind(events, "chequered_flag")] == [2]
    (lapped,) = of_kind(events, "lapped")
    assert (lapped.car, lapped.by) == (0, 3)
    assert lapped.time == pytest.approx(LAP / (45 - 20), abs=0.1)  # seen at the next update
    assert timing.finished


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("offset", [0, 5, -12])
def test_d8_progress_never_jumps_where_a_figure_of_eight_crosses(dimensions, offset):
    track = figure_of_eight()
    timing = hp.Timing(track)
    for distance in np.arange(0, 2 * track.length, 1.5):
        events = timing.update(distance / 30, [track.point(distance, offset)[:dimensions]])
        assert timing.standings()[0].progress == pytest.approx(distance, abs=1e-6)
        assert not of_kind(events, "short_cut", "wrong_way")


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize(("start", "offset"), [(0, 0), (0, 2), (-4, -3), (3, 5)])
def test_d8_a_race_may_start_on_the_crossing(dimensions, start, offset):
    angle = np.linspace(0, 2 * np.pi, 80, endpoint=False)
    track = hp.Track.from_points(np.column_stack([200 * np.sin(angle), 100 * np.sin(2 * angle)]))
    timing = hp.Timing(track)
    timing.update(0, [track.point(start, offset)[:dimensions]])
    assert timing.standings()[0].progress == pytest.approx(start, abs=1e-6)


@pytest.mark.parametrize("start", [-20, -10, 0])
def test_a_stage_that_ends_beside_its_start_must_still_be_driven(start):
    track = hp.Track.from_points(RING.point(np.arange(0, LAP - 10, 16)), closed=False)
    timing = hp.Timing(track)
    feed(timing, *steady(track, [30], [start], 25))
    assert timing.standings()[0].lap_times == pytest.approx([(track.length - start) / 30], abs=MS)


def test_d9_a_repeated_or_earlier_time_changes_nothing():
    timing = hp.Timing(RING)
    tour(timing, road(RING, 0, LAP - 1), speed=(LAP - 1) / 20)
    timing.update(21, [RING.point(LAP - 0.5)])
    before = timing.standings()
    for time in 21, 20.5, 0, -5:
        assert timing.update(time, [RING.point(LAP + 10)]) == []
        assert timing.standings() == before
    assert len(of_kind(timing.update(math.nextafter(21, 22), [RING.point(10)]), "lap")) == 1
    assert 0 <= timing.standings()[0].speed < math.inf


@pytest.mark.parametrize("start", [-200, -8, -1e-9, 0, 1e-9, 3, 60])
def test_a_lap_counts_wherever_the_car_starts(start):
    timing = hp.Timing(RING, laps=2)
    feed(timing, *steady(RING, [40], [start], 40))
    (row,) = timing.standings()
    assert row.lap_times == pytest.approx([(LAP - start) / 40, LAP / 40], abs=MS)
    assert row.valid_laps == [start < 5, True]  # a lap with a head start is no record


def test_a_field_is_never_split_by_the_far_side_of_the_lap():
    timing = hp.Timing(RING, car_count=3)
    timing.update(0, RING.point([0.45 * LAP, 0.6 * LAP, 0.1 * LAP]))
    assert [row.car for row in timing.standings()] == [1, 0, 2]


def test_gaps_and_position_changes():
    timing = hp.Timing(RING, car_count=3, laps=10)
    times, *paths = steady(RING, [30, 40, 20], [-1, -52.5, -60], 40.05)
    changes = of_kind(feed(timing, times, *paths), "position")
    assert [(e.car, e.rank, e.previous_rank, e.time) for e in changes] == [
        (1, 1, 2, 5.2),
        (0, 2, 1, 5.2),
    ]
    _, second, third = timing.standings()
    at = [-52.5 + 40 * 40, -1 + 30 * 40, -60 + 20 * 40]
    assert second.gap == second.interval == pytest.approx((at[0] - at[1]) / 40, abs=MS)
    assert third.gap == pytest.approx((at[0] - at[2]) / 40, abs=MS)
    assert third.interval == pytest.approx((at[1] - at[2]) / 30, abs=MS)
    assert (second.laps_behind, third.laps_behind) == (0, 1)


def test_the_delta_compares_with_the_best_lap_at_the_same_place():
    timing, time, deltas = hp.Timing(RING, laps=None), 0.0, []
    timing.update(0, RING.point(0))
    for speed in 30, 40, 25, 50:
        for step in range(1, 51):
            time += LAP / 50 / speed
            timing.update(time, RING.point(step * LAP / 50))
            if step == 33:
                deltas.append(timing.standings()[0].delta)
    gained = [0.66 * LAP * (1 / now - 1 / best) for now, best in ((40, 30), (25, 40), (50, 40))]
    assert deltas[0] is None
    assert deltas[1:] == pytest.approx(gained, abs=2 * MS)  # both clocks are rounded
    assert timing.standings()[0].best_lap == pytest.approx(LAP / 50, abs=MS)


def test_a_time_trial_is_timed_from_the_line_and_won_by_the_best_lap():
    timing = hp.Timing(RING, car_count=2, laps=2, mode="time_trial")
    feed(timing, *steady(RING, [30, 32], [-5, -250], 50))
    first, second = timing.standings()
    assert (first.car, first.finished, second.finished) == (1, True, True)
    assert first.lap_times == pytest.approx([LAP / 32] * 2, abs=MS)
    assert second.gap == pytest.approx(LAP / 30 - LAP / 32, abs=2 * MS)


@pytest.mark.parametrize("hz", [2, 7, 120])
def test_a_time_trials_clock_waits_for_the_line_so_its_laps_add_up_to_its_total(hz):
    timing = hp.Timing(RING, car_count=3, laps=2, mode="time_trial")
    times = np.arange(0, 50, 1 / hz)
    paths = [RING.point(start + speed * times) for start, speed in ((-5, 30), (-200, 32), (-90, 1))]
    for time, positions in zip(times, np.stack(paths, axis=1), strict=True):
        timing.update(time, positions)
        if time == 25:  # on its second lap, at the pace of its first
            steady_car = next(row for row in timing.standings() if row.car == 0)
            assert steady_car.delta == pytest.approx(0, abs=2 * MS)
    *finishers, latecomer = timing.standings()
    for row in finishers:
        assert row.total_time == pytest.approx(sum(row.lap_times), abs=1e-9)
    assert [row.total_time for row in finishers] == pytest.approx([LAP / 16, LAP / 15], abs=MS)
    assert latecomer.total_time == 0
    timing.retire(2)
    assert timing.standings()[2].total_time == 0


def test_a_stage_is_run_once_and_events_use_the_callers_clock():
    track = straight(500)
    timing = hp.Timing(track, laps=3)
    times, path = steady(track, [25], [0], 30)
    (finish,) = of_kind(feed(timing, 1.7e9 + times, path), "finish")
    assert (finish.time, finish.total_time, timing.laps) == (1.7e9 + 20, 20.0, 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: t.update(math.nan, [(0, 0), (1, 1)]), "time must be a finite number"),
        (lambda t: t.update(9, [(0, 0)]), "each of the 2 cars"),
        (lambda t: t.update(9, [(0, 0), (math.nan, 0)]), r"positions\[1, 0\]"),
        (lambda t: t.retire(2), "car must be a whole number from 0 to 1"),
        (lambda t: t.penalise(0, -1), "seconds must be"),
        (lambda t: hp.Timing(RING, laps=0), "laps must be a whole number"),
        (lambda t: hp.Timing(RING, car_count=0), "car_count must be"),
        (lambda t: hp.Timing(RING, names=["a", "b"]), "names must be a list of 1"),
        (lambda t: hp.Timing(RING, cut_penalti=1), "did you mean 'cut_penalty'"),
        (lambda t: hp.Timing("circuit"), "must be a Track"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(call, message):
    timing = hp.Timing(RING, car_count=2)
    feed(timing, *steady(RING, [30, 20], [0, 0], 2))
    before = timing.standings()
    with pytest.raises(hp.InputError, match=message):
        call(timing)
    assert timing.standings() == before
