import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hairpin as hp

finite = st.floats(-1e12, 1e12)


@given(finite, finite)
def test_d9_speed_and_distance_are_finite_and_never_negative(amount, seconds):
    for result in hp.average_speed(amount, seconds), hp.distance_covered(amount, seconds):
        assert 0 <= result < math.inf
        assert seconds > 0 or result == 0


def test_d9_a_time_too_short_to_divide_by_counts_as_none():
    assert hp.average_speed(10, 5e-324) == 0


def test_a_mile_a_minute_is_60_mph():
    speed = hp.average_speed(1609.344, 60)
    assert (hp.to_mph(speed), hp.to_kmh(speed)) == pytest.approx((60, 96.56064))


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(0, "0:00.000"), (59.9996, "1:00.000"), (3599.9999, "1:00:00.000"), (-1e-4, "0:00.000")],
)
def test_rounding_carries_into_minutes_and_hours(seconds, text):
    assert hp.format_time(seconds) == text


@pytest.mark.parametrize("bad", [math.nan, math.inf, "1:23"])
def test_what_is_not_a_time_is_refused(bad):
    with pytest.raises(hp.InputError, match="seconds must be a finite number"):
        hp.format_time(bad)
