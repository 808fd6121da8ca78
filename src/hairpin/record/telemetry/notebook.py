"""How telemetry shows itself in a notebook: speed, path, and acceleration both ways."""

from collections.abc import Callable, Sequence

from hairpin.util.arrays import Floats
from hairpin.util.charts.line_chart import COLOURS, Chart, Trace, draw_charts
from hairpin.util.units import KMH


def draw_telemetry(names: Sequence[str], read: Callable[[str], Floats]) -> str:
    """`read` gives a channel. It draws as many cars as there are colours, at most."""
    time, shown = read("time"), names[: len(COLOURS)]
    keys = [name if shown.count(name) == 1 else f"{n}: {name}" for n, name in enumerate(shown)]

    def traces(across: str, up: str, unit: float = 1.0) -> list[Trace]:
        x, y = (read(channel).T for channel in (across, up))
        return [
            Trace(key, x if x.ndim == 1 else x[n], (y if y.ndim == 1 else y[n]) / unit)
            for n, key in enumerate(keys)
        ]

    charts = [
        Chart("time, s", "speed, km/h", traces("time", "speed", KMH)),
        Chart("x, m", "y, m", traces("position_x", "position_y"), is_map=True),
        Chart("time, s", "forward acceleration, m/s²", traces("time", "local_acceleration_x")),
        Chart("time, s", "acceleration to the left, m/s²", traces("time", "local_acceleration_y")),
    ]
    cars = names[0] if len(names) == 1 else f"{len(names):,} cars"
    cars = cars if shown == names else f"The first {len(shown)} of {cars}"
    span = f"{time[-1] - time[0]:,.1f} s" if len(time) else "no samples yet"
    return draw_charts(f"{cars}: {span}", charts)
