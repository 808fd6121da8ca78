"""Random paths through `Timing`, against a model that is slow and obvious."""

import pytest
from circuits import of_kind, ring
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import hairpin as hp

TRACK = ring()
METRES = 624  # the model's lap is a ring of this many cells, each about a metre long
CELL = TRACK.length / METRES


class ModelCar:
    """It walks every cell of every move, and never looks at a coordinate."""

    def __init__(self, start):
        self.cell = self.furthest = start
        self.owed = None  # the cell at which it left the road for a short cut
        self.crossings = []

    def jump(self, cells):
        self.owed = self.cell if self.owed is None else self.owed
        self.cell += cells
        if self.cell >= self.owed + METRES:  # it jumped over the place that it owes
            self.cell -= METRES
        self.settle()

    def drive(self, cells, start, end):
        for step in range(1, abs(cells) + 1):
            self.cell += 1 if cells > 0 else -1
            if self.owed is not None and self.cell == self.owed + METRES:
                self.cell, self.owed = self.owed, None
            if self.owed is None and self.cell > self.furthest:
                self.furthest = self.cell
                if self.cell > 0 and self.cell % METRES == 0:
                    self.crossings.append(start + (end - start) * step / abs(cells))
        self.settle()

    def settle(self):
        if self.owed is not None and self.cell <= self.owed:
            self.owed = None
        if self.cell < (len(self.crossings) - 1) * METRES:  # a lap backwards is not held against it
            self.cell += METRES

    @property
    def progress(self):
        return (self.cell if self.owed is None else self.owed) * CELL


# Moves are in eights of cells, so that none ends within the 5 m that a repaid cut is forgiven.
# Across 264 m or more of this ring, the chord saves over 30 m, and so is a short cut.
forward = st.integers(4, 12).map(lambda eights: 8 * eights)
any_way = st.integers(-12, 12).map(lambda eights: 8 * eights)
jumps = st.integers(33, 38).flatmap(lambda eights: st.sampled_from([8 * eights, -8 * eights]))
moves = st.sampled_from([forward] * 12 + [any_way] * 6 + [jumps]).flatmap(lambda kind: kind)
car_moves = st.tuples(moves, st.floats(-5.5, 5.5))
updates = st.tuples(st.sampled_from([0.001, 0.37, 1.0, 2.5, 0.0, -1.0]), car_moves, car_moves)


@settings(max_examples=60, phases=[Phase.generate])  # paths this long take minutes to shrink
@given(
    st.tuples(st.integers(-100, 100), st.integers(-100, 100)),
    st.lists(updates, min_size=60, max_size=90),
)
def test_timing_agrees_with_the_model(starts, path):
    timing, now = hp.Timing(TRACK, car_count=2, laps=None), 0.0
    models = [ModelCar(start) for start in starts]
    events = timing.update(now, TRACK.point([start * CELL for start in starts]))
    for seconds, *steps in path:
        cells = [model.cell + move for model, (move, _) in zip(models, steps, strict=True)]
        positions = TRACK.point([cell * CELL for cell in cells], [offset for _, offset in steps])
        events += timing.update(now + seconds, positions)
        if seconds > 0:
            for model, (move, _) in zip(models, steps, strict=True):
                model.jump(move) if abs(move) > 100 else model.drive(move, now, now + seconds)
            now += seconds

        rows = timing.standings()
        assert rows[0].progress >= rows[1].progress
        for row in rows:
            model = models[row.car]
            assert row.progress == pytest.approx(model.progress, abs=1e-6)
            assert (row.laps, row.short_cut) == (len(model.crossings), model.owed is not None)

    for n, model in enumerate(models):
        laps = [event.time for event in of_kind(events, "lap") if event.car == n]
        assert laps == pytest.approx(model.crossings, abs=1e-3)
