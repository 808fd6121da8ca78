"""The rules that an organiser may choose."""

from typing import Literal

from hairpin.util.settings.fields import Settings, option, quantity

MAX_LAPS = 100_000
MAX_TIMED_CARS = 10_000
MAX_TIME = 1e11  # s: room for a Unix time, and a float64 still resolves 0.02 ms there
MAX_PENALTY = 3600.0  # s


class TimingRules(Settings):
    """What `Timing` takes by name."""

    mode: Literal["race", "time_trial"] = option(
        "race", "In a time trial the clock starts at the line, and the best lap wins"
    )
    track_margin: float = quantity(
        1.5, 0, 20, "m", "How far a car's centre may go past the edge before its lap is void"
    )
    cut_penalty: float = quantity(3.0, 0, MAX_PENALTY, "s", "For cutting a corner")
    speeding_penalty: float = quantity(5.0, 0, MAX_PENALTY, "s", "For speeding in the pit lane")
    rescue_penalty: float = quantity(0.0, 0, MAX_PENALTY, "s", "For being put back on the road")
    pause_clock_in_pits: bool = option(False, "Stop a car's clock where the speed limit holds")
