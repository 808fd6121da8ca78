"""The standings, sent without repeating the laps that a client already knows."""

from collections.abc import Sequence

from msgspec.structs import asdict

from hairpin.api.timing.standings import Standing
from hairpin.net.protocol.codec import ProtocolError
from hairpin.net.protocol.messages import Lap, Row, Scores


class ScoreWriter:
    """The server's end."""

    def __init__(self, race: int) -> None:
        self._race = race
        self._laps: list[Lap] = []
        self._laps_sent: dict[int, int] = {}
        self._latest = Scores(race, 0, [], [])

    def news(self, tick: int, standings: Sequence[Standing]) -> Scores:
        """For those who have had every message so far."""
        laps = []
        for row in standings:
            for n in range(self._laps_sent.get(row.car, 0), row.laps):
                laps.append(Lap(row.car, row.lap_times[n], row.valid_laps[n], row.sector_times[n]))
            self._laps_sent[row.car] = row.laps
        self._laps += laps
        rows = [Row(*(getattr(row, name) for name in Row.__struct_fields__)) for row in standings]
        self._latest = Scores(self._race, tick, rows, laps)
        return self._latest

    def recap(self) -> Scores:
        """For one who has had none."""
        return Scores(self._race, self._latest.tick, self._latest.rows, self._laps)


class ScoreReader:
    """A client's end. Make one for each `Lineup`."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._laps: list[list[Lap]] = [[] for _ in names]

    def read(self, scores: Scores) -> list[Standing]:
        """Return the standings exactly as the server had them."""
        cars = range(len(self._names))
        if sorted(row.car for row in scores.rows) != list(cars):
            raise ProtocolError("the standings don't list each car once")
        if any(lap.car not in cars for lap in scores.new_laps):
            raise ProtocolError("the standings hold a lap by a car that isn't racing")
        for lap in scores.new_laps:
            self._laps[lap.car].append(lap)
        return [self._standing(rank, row) for rank, row in enumerate(scores.rows, 1)]

    def _standing(self, rank: int, row: Row) -> Standing:
        laps = self._laps[row.car]
        return Standing(
            name=self._names[row.car],
            rank=rank,
            finished=row.status == "finished",
            laps=len(laps),
            lap_times=[lap.time for lap in laps],
            valid_laps=[lap.valid for lap in laps],
            sector_times=[lap.sector_times for lap in laps],
            last_lap=laps[-1].time if laps else None,
            **asdict(row),
        )
