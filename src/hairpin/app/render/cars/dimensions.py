"""`CarDimensions`: the few measurements of a car that decide its shape."""

from typing import NamedTuple

from hairpin.content.cars.spec import CarSpec


class AxleDimensions(NamedTuple):
    x: float
    y: float  # of the middle of its left tyre
    radius: float


class CarDimensions(NamedTuple):
    """In metres, from the ground below the middle of the car at rest.

    Cars with equal dimensions share one model, so most changes of settings build nothing.
    """

    style: str
    length: float
    width: float
    floor: float
    height: float  # from the floor to the roof
    axles: tuple[AxleDimensions, ...]
    tyre_width: float
    front_wing: float  # downforce area, m²
    rear_wing: float
    origin: tuple[float, float, float]  # where all this is measured from, seen from the mass

    @classmethod
    def of(cls, spec: CarSpec) -> "CarDimensions":
        body, axles = spec.body, spec.axles
        middle = (axles[0].position + axles[-1].position) / 2
        floor = round(spec.ride_height, 2)
        return cls(
            style_of(spec),
            body.length,
            body.width,
            floor,
            body.height,
            tuple(
                AxleDimensions(axle.position - middle, axle.track / 2, radius)
                for axle, radius in zip(axles, spec.wheel_radii.tolist(), strict=True)
            ),
            spec.wheels.width,
            sum(axle.downforce_area for axle in axles if axle.position > 0),
            sum(axle.downforce_area for axle in axles if axle.position <= 0),
            (middle, 0.0, -floor - body.centre_above_floor),
        )

    def fitted(self, length: float, width: float, height: float) -> "CarDimensions":
        """The same car, stretched to this size. Each style is drawn at a size of its own."""
        along, across, up = length / self.length, width / self.width, height / self.height
        return self._replace(
            length=length,
            width=width,
            height=height,
            floor=self.floor * up,
            axles=tuple(AxleDimensions(x * along, y * across, r * up) for x, y, r in self.axles),
            tyre_width=self.tyre_width * across,
        )

    def level(self, share: float) -> float:
        """The height that is this share of the way from the floor to the roof."""
        return self.floor + share * self.height


def style_of(spec: CarSpec) -> str:
    """The style that it asks for, or else the one that its figures suggest."""
    body = spec.body
    if spec.appearance.style != "automatic":
        return spec.appearance.style
    if body.mass > 3500 or len(spec.axles) > 2:
        return "truck"
    if body.mass < 350 and body.width > 0.6 * body.length:
        return "kart"
    downforce = sum(axle.downforce_area for axle in spec.axles)
    if downforce > 1.5 and body.height < 0.25 * body.length and body.mass < 1000:
        return "formula"
    if body.height > 0.285 * body.length:
        return "rally" if spec.drivetrain.layout == "awd" and downforce > 0 else "hatchback"
    return "roadster" if body.length < 4.2 and downforce <= 0 else "coupe"
