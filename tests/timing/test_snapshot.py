import io

import numpy as np
import pytest
from circuits import feed, ring

import hairpin as hp

RING = ring()
TIMES = np.arange(0, 80, 0.1)
PATHS = np.stack([RING.point(25 * TIMES), RING.point(30 * TIMES - 50)])


def half_way():
    timing = hp.Timing(RING, car_count=2)
    feed(timing, TIMES[:300], *PATHS[:, :300])
    return timing


def test_restored_timing_goes_on_in_the_same_way():
    timing, fresh = half_way(), hp.Timing(RING, car_count=2)
    snapshot = timing.snapshot()
    first = feed(timing, TIMES[300:], *PATHS[:, 300:]), timing.standings()
    timing.restore(snapshot)
    fresh.restore(bytes(snapshot))
    for restored in timing, fresh:
        assert (feed(restored, TIMES[300:], *PATHS[:, 300:]), restored.standings()) == first


@pytest.mark.parametrize(
    ("array", "field", "value"),
    [
        ("cars", "place", np.nan),
        ("cars", "laps", 50),
        ("cars", "next_gate", 10**6),
        ("cars", "status", 9),
        ("order", ..., 7),
        ("passed", ..., np.inf),
        ("format", ..., 2),
    ],
)
def test_a_snapshot_that_is_out_of_range_is_refused(array, field, value):
    timing = half_way()
    before = timing.standings()
    arrays, file = dict(np.load(io.BytesIO(bytes(timing.snapshot())))), io.BytesIO()
    arrays[array][field] = value
    np.savez(file, **arrays)
    with pytest.raises(hp.InputError, match=r"out of range|has format 2"):
        timing.restore(file.getvalue())
    assert timing.standings() == before


def test_snapshots_share_their_laps_and_later_laps_do_not_change_them():
    timing = half_way()
    one, two = timing.snapshot(), timing.snapshot()
    assert one.arrays["laps"] is two.arrays["laps"]
    before = one.arrays["laps"].copy()
    feed(timing, TIMES[300:], *PATHS[:, 300:])
    assert (one.arrays["laps"] == before).all()
