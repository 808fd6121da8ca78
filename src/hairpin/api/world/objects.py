"""The part of `World` that lists, adds and removes its walls, props, platforms and triggers."""

from numpy.typing import ArrayLike

from hairpin.api.bodies.handles import Body, Platform, Prop, Wall
from hairpin.api.bodies.placing import PropPlan, platform_row, prop_rows
from hairpin.api.bodies.walls import WALL_FRICTION, foot_between, wall_rows
from hairpin.api.triggers.trigger import Callback, Trigger, add_trigger, handle_of
from hairpin.api.world.state import Model, State
from hairpin.util import checks
from hairpin.util.errors import InputError, brief


class WorldObjects:
    model: Model
    state: State

    @property
    def walls(self) -> tuple[Wall, ...]:
        """Those from `add_wall`. A track's own are `track.barriers`, and have the first ids."""
        return tuple(Wall(self.state, body_id) for body_id in self.state.bodies.walls.ids)

    @property
    def props(self) -> tuple[Prop, ...]:
        """The cones and boxes, a track's first."""
        return tuple(Prop(self.state, body_id) for body_id in self.state.bodies.props.ids)

    @property
    def platforms(self) -> tuple[Platform, ...]:
        """Those from `add_platform`."""
        return tuple(Platform(self.state, body_id) for body_id in self.state.bodies.platforms.ids)

    @property
    def triggers(self) -> tuple[Trigger, ...]:
        """In the order added, a level's first."""
        tags = self.state.triggers.tags.values()
        return tuple(tag.handle or handle_of(self.model, self.state, tag) for tag in tags)

    def add_wall(
        self,
        start: ArrayLike,
        end: ArrayLike,
        *,
        height: float = 1.0,
        thickness: float = 0.2,
        friction: float = WALL_FRICTION,
    ) -> Wall:
        """Stand a barrier on the ground between two (x, y). A z chooses the deck of a bridge."""
        rows = wall_rows(
            foot_between(self.model.ground, start, end),
            checks.number("height", height),
            checks.number("thickness", thickness),
            checks.number("friction", friction),
        )
        return Wall(self.state, self.state.bodies.add(self.state.bodies.walls, rows))

    def add_cone(
        self,
        position: ArrayLike,
        *,
        heading: float = 0.0,
        size: ArrayLike = (0.36, 0.36, 0.7),
        mass: float = 3.0,
        group: int = 0,
    ) -> Prop:
        """Stand a loose cone on the ground at (x, y), or let it go with its base at (x, y, z)."""
        return self._add_prop(("cone", position, heading, size, mass), group)

    def add_box(
        self,
        position: ArrayLike,
        *,
        heading: float = 0.0,
        size: ArrayLike = (0.8, 0.8, 0.8),
        mass: float = 10.0,
        group: int = 0,
    ) -> Prop:
        """As `add_cone`. `size` is its length, width and height."""
        return self._add_prop(("box", position, heading, size, mass), group)

    def add_platform(
        self,
        position: ArrayLike,
        *,
        size: ArrayLike = (12.0, 6.0, 0.2),
        heading: float = 0.0,
        velocity: ArrayLike = (0.0, 0.0, 0.0),
        yaw_rate: float = 0.0,
        surface: str | None = None,
    ) -> Platform:
        """Lay a level slab on the ground at (x, y), or with the middle of its top at (x, y, z).

        `surface` names one of the ground's: by default tarmac, or else the first.
        """
        row = platform_row(
            self.model.ground, position, size, heading, (velocity, yaw_rate), surface
        )
        return Platform(self.state, self.state.bodies.add(self.state.bodies.platforms, row))

    def add_trigger(
        self,
        position: ArrayLike,
        *,
        radius: float | None = None,
        size: ArrayLike | None = None,
        heading: float = 0.0,
        on_enter: Callback | None = None,
        on_exit: Callback | None = None,
        appeal: float = 0.0,
        velocity: ArrayLike = (0.0, 0.0, 0.0),
        name: str = "",
    ) -> Trigger:
        """Add a sphere of `radius`, or a box of `size`, that stops nothing.

        Its centre is at (x, y, z). Given (x, y), a sphere's centre is on the ground, and a box
        stands there. Callbacks get `(car, trigger)`, straight after the step in which they fire.
        """
        shape, settings = (radius, size), (position, heading, velocity, appeal)
        return add_trigger(self.model, self.state, name, shape, settings, (on_enter, on_exit))

    def remove(self, thing: Wall | Prop | Platform | Trigger) -> None:
        """Take away a wall, a prop, a platform or a trigger."""
        if not isinstance(thing, Body | Trigger) or thing.state is not self.state:
            raise InputError(
                f"{brief(thing)} is not a wall, prop or platform of this world, nor a trigger. "
                "For a car, use remove_car"
            )
        if isinstance(thing, Trigger):
            self.state.triggers.remove(thing.tag)
        else:
            self.state.bodies.remove(thing.table, thing.id)

    def _add_prop(self, plan: PropPlan, group: int) -> Prop:
        rows = prop_rows(self.model.ground, self.state.bodies.platforms.rows, [plan], group)
        return Prop(self.state, self.state.bodies.add(self.state.bodies.props, rows))
