"""The rules that need real cars."""

from hairpin.core.rules.settings import TimingRules
from hairpin.util.settings.fields import quantity

MAX_RACE_CARS = 1_000
MAX_SEED = 2**48


class RaceRules(TimingRules):
    """What `Race` takes by name."""

    countdown: float = quantity(3.0, 0, 3600, "s", "How long the cars are held on the grid")
    rescue_after: float | None = quantity(
        12.0, 1, 3600, "s", "A driver that gets nowhere for this long is rescued; None for never"
    )
    retire_after: float = quantity(
        60.0, 1, 86_400, "s", "A car that gets no further for this long is retired"
    )

    def for_timing(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in TimingRules.model_fields}
