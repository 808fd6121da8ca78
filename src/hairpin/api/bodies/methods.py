"""The part of `World` that adds and lists walls, props and platforms."""

from typing import TYPE_CHECKING, NamedTuple, TypeVar, cast

from numpy.typing import ArrayLike

from hairpin.api.bodies.handles import Platform, Prop, Thing, Wall
from hairpin.api.bodies.placing import platform_row, prop_rows
from hairpin.api.bodies.tables import Table
from hairpin.api.bodies.walls import WALL_FRICTION, foot_between, wall_rows
from hairpin.api.world.state import Model, State
from hairpin.util import checks
from hairpin.util.arrays import Records
from hairpin.util.errors import InputError, brief

if TYPE_CHECKING:
    from hairpin.api.world.world import World

Kind = TypeVar("Kind", bound=Thing)


class _Plan(NamedTuple):
    kind: str
    position: object
    heading: object
    size: object
    mass: object


class Furnishing:
    model: Model
    state: State

    @property
    def walls(self) -> tuple[Wall, ...]:
        """Those from `add_wall`. A track's own are `track.barriers`, and have the first ids."""
        return self._all(Wall, self.state.bodies.walls)

    @property
    def props(self) -> tuple[Prop, ...]:
        """The cones and boxes, a track's first."""
        return self._all(Prop, self.state.bodies.props)

    @property
    def platforms(self) -> tuple[Platform, ...]:
        return self._all(Platform, self.state.bodies.platforms)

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
        wall = self._new(Wall, self.state.bodies.walls, rows)
        self.state.bodies.wake_props()
        return wall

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
        return self._add_prop(_Plan("cone", position, heading, size, mass), group)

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
        return self._add_prop(_Plan("box", position, heading, size, mass), group)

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
        platform = self._new(Platform, self.state.bodies.platforms, row)
        self.state.bodies.wake_props()
        return platform

    def remove(self, thing: Wall | Prop | Platform) -> None:
        """Take away a wall, a prop or a platform."""
        if not isinstance(thing, Thing) or thing.world is not self:
            raise InputError(f"{brief(thing)} is not a wall, prop or platform of this world")
        self.state.bodies.remove(thing._table, thing.id)

    def _add_prop(self, plan: _Plan, group: int) -> Prop:
        rows = prop_rows(self.model.ground, self.state.bodies.platforms.rows, [plan], group)
        return self._new(Prop, self.state.bodies.props, rows)

    def _new(self, kind: type[Kind], table: Table, rows: Records) -> Kind:
        table.add(rows)
        self.state.bodies.changed()
        return kind(cast("World", self), table, table.next_id - 1)

    def _all(self, kind: type[Kind], table: Table) -> tuple[Kind, ...]:
        return tuple(kind(cast("World", self), table, thing_id) for thing_id in table.ids)
