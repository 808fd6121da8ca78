"""A game's models on their way into a replay, and out of it again to be drawn."""

from collections.abc import Iterable

from hairpin.api.bodies.handles import Prop
from hairpin.api.cars.car import Car
from hairpin.api.cars.readings import Pose
from hairpin.api.race.race import Race
from hairpin.api.triggers.trigger import Trigger
from hairpin.game.app.handles import ModelHandle
from hairpin.game.app.places import as_place_pose, moved, turned
from hairpin.game.display import ModelItem
from hairpin.record.replay.models import PlacedModel
from hairpin.record.replay.replay import Replay

_ORIGIN = (0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0)


def placed_models(handles: Iterable[ModelHandle], race: Race) -> dict[int, PlacedModel]:
    """A replay has no platforms, nor cars that are not in the race, so it has no models at them."""
    cars = {entry.car.id: n for n, entry in enumerate(race.entries)}
    placed = {}
    for handle in handles:
        fields = handle.fields
        at, offset = fields["at"], fields["offset"]
        if not fields["visible"] or getattr(at, "state", race.world.state) is not race.world.state:
            continue
        if isinstance(at, tuple):
            place, offset = ("", 0), moved(at, _ORIGIN[1], offset)
        elif isinstance(at, Trigger) and at.exists:  # after a restore, another may have its id
            place = "trigger", at.id
        elif isinstance(at, Prop):
            place = "prop", at.id
        elif isinstance(at, Car) and at.id in cars:
            place = "car", cars[at.id]
        else:
            continue
        looks = (fields[name] for name in ("heading", "spin", "scale", "colour"))
        placed[fields["id"]] = PlacedModel(fields["path"], *place, offset, *looks)
    return placed


def replayed_models(replay: Replay, time: float) -> tuple[ModelItem, ...]:
    models = replay.models.at(time)
    if not models:
        return ()
    cars = replay.poses(time)
    rows = enumerate(zip(cars.position, cars.orientation, cars.heading, strict=True))
    present = replay.frames.at(time)["present"]
    poses = {("car", n): Pose(*row) for n, row in rows if present[n] > 0}
    poses |= {("prop", prop.id): prop.pose for prop in replay.props(time)}
    poses |= {("trigger", one.id): one.pose for one in replay.triggers(time) if one.enabled}
    places = {key: as_place_pose(pose) for key, pose in poses.items()} | {("", 0): _ORIGIN}
    return tuple(
        ModelItem(
            model.file,
            moved(*place, model.offset),
            turned(place[1], model.heading + model.spin * time),
            model.scale,
            model.colour,
            replaces=place[0] if model.follows == "prop" else None,
        )
        for model in models
        if (place := places.get((model.follows, model.id)))
    )
