"""`CarSpec`: a car's settings, and the ways to make, change, save and show them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from hairpin.content.cars.car_file import save_car
from hairpin.content.cars.from_brochure import Brochure, car_data
from hairpin.content.cars.notebook import draw_car
from hairpin.content.cars.settings import CarSettings
from hairpin.content.formats.tir_file import changes_from_file
from hairpin.util.files.read_write import PathLike
from hairpin.util.settings.dotted_paths import with_changes


class CarSpec(CarSettings):
    """A car's settings. It is frozen: `change` gives a validated copy.

    >>> CarSpec().change({"body.mass": 1200}).body.mass
    1200.0
    """

    @classmethod
    def from_brochure(
        cls,
        *,
        mass: float,
        wheelbase: float,
        front_weight_share: float,
        layout: str,
        peak_torque: float,
        peak_torque_rpm: float | Sequence[float],
        peak_power_kw: float,
        peak_power_rpm: float | Sequence[float],
        redline_rpm: float,
        ratios: Sequence[float],
        final_drive: float,
        tyre: str = "205/45R17",
        drag_area: float,
        name: str = "car",
    ) -> Self:
        """A whole, stable car from published figures. `mass` includes the driver.

        Each peak's rpm is a number, or a range `(low, high)`. `drag_area` is Cd times area.
        """
        figures = {key: value for key, value in locals().items() if key in Brochure.model_fields}
        return cls.from_data({"name": name} | car_data(Brochure(**figures)))

    def change(self, changes: Mapping[str, Any]) -> Self:
        """A copy with other values, given by their paths: `{"axles.0.suspension.length": 0.4}`.

        `*` stands for every axle, and `suspension.length` is short for `axles.*.suspension.length`.
        `tyres.file` reads a `.tir` file, there and then, into the other tyre settings.
        """
        shorthands = {"suspension": "axles.*.suspension", "differential": "axles.*.differential"}
        data = with_changes(self, changes_from_file(changes), shorthands)
        named = {"appearance", "appearance.model"} & changes.keys()
        own = named or Path(self.appearance.model or "").is_absolute()
        return self.from_data(data, context={"folder": Path() if own else None})

    def save(self, path: PathLike) -> None:
        """Write a TOML file that `load_car` reads, with each setting's unit and meaning.

        A car's file that is already there keeps its comments. Any other file is refused.
        """
        save_car(self, path)

    def _repr_svg_(self) -> str:
        """For a notebook."""
        return draw_car(self)

    def __repr__(self) -> str:
        return (
            f"<CarSpec {self.name!r}: {self.body.mass:g} kg, "
            f"{self.engine.peak_power / 1e3:.0f} kW, "
            f"{self.drivetrain.layout}, {2 * len(self.axles)} wheels>"
        )

    __str__ = __repr__
