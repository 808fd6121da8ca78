"""The Plots panel: the recent history of any channel, and whatever a script plots."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from imgui_bundle import imgui

from hairpin.api.cars.readings import recorded
from hairpin.app.session.feeds import Feed
from hairpin.app.widgets import theme
from hairpin.app.widgets.panels.car_sample import CarSample, wheel_initials
from hairpin.app.widgets.panels.chart import PALETTE, Axis, axes, digits_for, figure, line
from hairpin.core.readings import READINGS, RECORDED
from hairpin.game.series import Series
from hairpin.record.channels import CHANNELS, RACE, STATUSES, is_of_wheels
from hairpin.record.frames import Frames
from hairpin.record.replay.replay import Replay
from hairpin.util.arrays import Floats
from hairpin.util.charts.ticks import round_up

LONGEST_SPAN = 30.0  # s
_LEAST_GAP = 0.008  # s between samples
_KEPT = round(2 * LONGEST_SPAN / _LEAST_GAP)  # with as much again to rewind into
_BREAK = 1.0  # s: a line is not drawn across a longer gap
_PLACES = "track_distance", "track_offset"
_USUAL: Sequence[str] = "speed", "wheels.load"
_SPANS = 5.0, 10.0, LONGEST_SPAN
_LEAST_HEIGHT = 80.0
_LEAST_RANGE = 0.02  # so that a value at rest is a flat line, and not its noise
_LARGEST = 1e15  # beyond this, a script's value is off the chart


class LiveHistory:
    """Every reading is noted, so that a plot has a past as soon as it is chosen.

    The race's channels cost more to find, so only those that are `wanted` are.
    """

    def __init__(self, feed: Feed, wheel_count: int) -> None:
        self._feed = feed
        names = *RECORDED, "present", *RACE
        widths = [wheel_count if is_of_wheels(n) else len(CHANNELS[n].parts) or 1 for n in names]
        ends = np.cumsum(widths).tolist()
        self._columns = dict(zip(names, map(slice, [0, *ends], ends), strict=False))
        self._times = np.zeros(_KEPT + _KEPT // 8)
        self._rows = np.full((len(self._times), ends[-1]), np.nan)  # filled, so memory stays flat
        self._count = 0

    def note(self, sample: CarSample, wanted: Collection[str]) -> None:
        """Whatever was noted at this time or later is forgotten: that future did not happen."""
        time = sample.frame.time
        self._count = int(self._times[: self._count].searchsorted(time))
        gap = time - self._times[self._count - 1] if self._count else _BREAK
        if gap < _LEAST_GAP:
            return
        if gap > _BREAK:
            self._new_row(time - gap / 2)
        row, frame, car = self._new_row(time), sample.frame, sample.car
        if frame.present[car]:
            wheels = frame.wheels_of(car)
            for name in RECORDED:
                if name in frame.readings or READINGS[name].from_motion:  # a server sends fewer
                    values = recorded(name, frame.readings)
                    row[self._columns[name]] = values[wheels if is_of_wheels(name) else car]
        row[self._columns["present"]] = frame.present[car]
        for name in RACE.keys() & wanted:
            row[self._columns[name]] = self._read_race(sample, name)

    def between(self, name: str, start: float, end: float) -> tuple[Floats, Floats]:
        """The times, and a column for each part or wheel."""
        rows = _rows_between(self._times[: self._count], start, end)
        values = {channel: self._rows[rows, place] for channel, place in self._columns.items()}
        return self._times[rows], _columns(recorded(name, values))

    def _new_row(self, time: float) -> Floats:
        if self._count == len(self._times):
            # Flat, since NumPy would otherwise make a copy of rows that overlap.
            for table in self._times, self._rows:
                table[:_KEPT].reshape(-1)[:] = table[-_KEPT:].reshape(-1)
            self._count = _KEPT
        self._times[self._count], self._rows[self._count] = time, np.nan
        self._count += 1
        return self._rows[self._count - 1]  # type: ignore[no-any-return]

    def _read_race(self, sample: CarSample, name: str) -> float:
        if name in _PLACES:
            place = self._feed.track.locate(sample.frame.position[sample.car])
            return float(place[_PLACES.index(name)])
        for standing in self._feed.standings():
            if standing.car == sample.car:
                value = getattr(standing, name)
                return float(STATUSES.index(value) if name == "status" else value)
        return np.nan


class ReplayHistory:
    """A replay knows its own past, so a plot is whole straight after a seek."""

    def __init__(self, replay: Replay, car: int) -> None:
        self._replay, self._car = replay, car
        self._held: tuple[float, float, Frames] | None = None

    def between(self, name: str, start: float, end: float) -> tuple[Floats, Floats]:
        if self._held is None or start < self._held[0] or end > self._held[1]:
            first, last = start - _BREAK, end + 3 * _BREAK  # so that playing seldom reads more
            telemetry = self._replay.telemetry(self._car, start=first, end=last)
            self._held = first, last, telemetry.frames()
        frames = self._held[2]
        times, values = frames.rows(_rows_between(frames.times, start, end))
        try:
            return times, _columns(recorded(name, values))
        except KeyError:  # the replay is older than the channel
            return times[:0], np.zeros((0, 4 if is_of_wheels(name) else 1))


def _rows_between(times: Floats, start: float, end: float) -> slice:
    return slice(int(times.searchsorted(start)), int(times.searchsorted(end, "right")))


def _columns(values: Floats) -> Floats:
    """A row for each time, and a column for each part or wheel."""
    return values.reshape(len(values), math.prod(values.shape[1:]))


class Trace(NamedTuple):
    """What one chart shows."""

    key: str
    title: str
    times: Floats
    values: Floats  # a column for each part
    parts: Sequence[str] = ()
    names: Sequence[str] = ()  # of the values, if they stand for words
    whole: bool = False


class PlotsPanel:
    def __init__(self) -> None:
        self.channels = _USUAL
        self.span = _SPANS[1]
        self._hidden: set[str] = set()  # of the script's plots
        self._ranges: dict[str, tuple[float, float]] = {}
        self._search = ""

    def draw(
        self, sample: CarSample, history: LiveHistory | ReplayHistory, plots: Mapping[str, Series]
    ) -> None:
        if plots and self.channels is _USUAL:  # the script has chosen what to show
            self.channels = []
        with theme.font(13):
            self._draw_choices(plots)
        traces = self.traces(sample, history, plots)
        self._ranges = {t.key: steady_range(t.values, self._ranges.get(t.key)) for t in traces}
        if not traces:
            imgui.text_disabled("Choose a channel to plot.")
            return
        imgui.begin_child("plots")
        share = imgui.get_content_region_avail().y // len(traces)
        for trace in traces:
            top = imgui.get_cursor_pos_y()
            _draw_heading(trace, max(map(abs, self._ranges[trace.key])))
            left = share - (imgui.get_cursor_pos_y() - top) - imgui.get_style().item_spacing.y
            height = max(left, _LEAST_HEIGHT * theme.scale())
            self._draw_chart(trace, sample.frame.time, height, last=trace is traces[-1])
        imgui.end_child()

    def traces(
        self, sample: CarSample, history: LiveHistory | ReplayHistory, plots: Mapping[str, Series]
    ) -> list[Trace]:
        """The script's plots come first."""
        start, end = sample.frame.time - self.span, sample.frame.time
        traces = []
        for name, series in plots.items():
            if name not in self._hidden:
                times, values = series.between(start, end)
                traces.append(Trace(f"script {name}", name, times, values[:, None]))
        for name in self.channels:
            times, values = history.between(name, start, end)
            wheels = is_of_wheels(name)
            parts = wheel_initials(values.shape[1]) if wheels else CHANNELS[name].parts
            words = {"status": STATUSES, "wheels.surface": sample.frame.surfaces}.get(name, ())
            names = ("no", "yes") if CHANNELS[name].kind is bool else words
            whole = CHANNELS[name].kind is int
            traces.append(Trace(name, _title(name), times, values, parts, names, whole))
        return traces

    def _draw_choices(self, plots: Mapping[str, Series]) -> None:
        imgui.set_next_item_width(0.47 * imgui.get_content_region_avail().x)
        if imgui.begin_combo("##channels", "Choose channels", imgui.ComboFlags_.height_large):
            self._list_channels(plots)
            imgui.end_combo()
        for span in _SPANS:
            imgui.same_line()
            if imgui.radio_button(f"{span:g} s", span == self.span):
                self.span = span

    def _list_channels(self, plots: Mapping[str, Series]) -> None:
        imgui.set_next_item_width(220 * theme.scale())
        _, self._search = imgui.input_text_with_hint("##search", "Search", self._search)
        sought = self._search.strip().lower().replace(" ", "_")
        for name in plots:
            label = f"{theme.label(name)} (script)"
            if (
                sought in label.lower().replace(" ", "_")
                and imgui.checkbox(label, name not in self._hidden)[0]
            ):
                self._hidden ^= {name}
        for name in sorted(CHANNELS):
            if sought in name and imgui.checkbox(_title(name), name in self.channels)[0]:
                others = [other for other in self.channels if other != name]
                self.channels = others if name in self.channels else [name, *others]

    def _draw_chart(self, trace: Trace, now: float, height: float, *, last: bool) -> None:
        start = now - self.span if now < 0 else max(now - self.span, 0)
        across = Axis(start, start + self.span, "time, s" if last else "")
        up = Axis(*self._ranges[trace.key])
        if trace.names:
            up = Axis(-0.5, len(trace.names) - 0.5, names=trace.names)
        with axes(theme.label(trace.key), across, up, height) as visible:
            if visible and len(trace.times):
                for values, colour in zip(trace.values.T, PALETTE, strict=False):
                    line(trace.times, values.clip(-_LARGEST, _LARGEST), colour)


def steady_range(values: Floats, before: tuple[float, float] | None) -> tuple[float, float]:
    """Round limits that hold the values. They stay until outgrown, or four times too wide."""
    known = values[np.isfinite(values)]
    if not known.size:
        return before or (0.0, 1.0)
    low, high = np.clip([known.min(), known.max()], -_LARGEST, _LARGEST).tolist()
    size = max(high - low, _LEAST_RANGE, 0.01 * abs(high))
    if before and before[0] <= low and high <= before[1] and before[1] - before[0] < 4 * size:
        return before
    step = round_up(size / 4)
    floor = max(low - step / 8, 0) if low >= 0 else low - step / 8
    ceiling = max(high + step / 8, low + size)
    return math.floor(floor / step) * step, math.ceil(ceiling / step) * step


def _title(name: str) -> str:
    unit = CHANNELS[name].unit.replace("^2", "²")
    return f"{name} ({unit})" if unit else name


def _draw_heading(trace: Trace, largest: float) -> None:
    """The title, with the latest value or else the colours of the parts."""
    with theme.font(13, "bold"):
        imgui.text_unformatted(trace.title)
    with theme.font(13):
        for part, colour in zip(trace.parts, PALETTE, strict=False):
            imgui.same_line(0, 5 * theme.scale())
            imgui.text_colored(colour, part)
        latest = float(trace.values[-1, 0]) if len(trace.times) else math.nan
        if not (trace.parts or trace.names) and abs(latest) < _LARGEST:
            imgui.same_line()
            digits = 0 if trace.whole else digits_for(largest)
            imgui.text_colored(PALETTE[0], figure(latest, digits))
