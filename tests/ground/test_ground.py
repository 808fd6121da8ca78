"""Meshes, their index and their rays."""

import numpy as np
import pytest
from driving import grid_mesh, record, start

import hairpin as hp
from hairpin.core.ground.ray_cast import cast_ray, distance_to, facet_of
from hairpin.core.ground.surface import bump, pack_surfaces
from hairpin.core.ground.unevenness import is_nearest, unevenness_of
from hairpin.core.math.vector import vec3
from hairpin.jit.decorators import entry

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


@entry("a test of rays")
def cast_all(ground, origins, directions, guesses, scratch, distances, trusted):
    """Each ray's distance; and whether its hit on the guessed triangle would be trusted."""
    for n in range(len(origins)):
        origin, direction = vec3(origins[n]), vec3(directions[n])
        distances[n] = cast_ray(ground, origin, direction, 3.0)[0]
        facet = facet_of(ground, guesses[n])
        unevenness = unevenness_of(ground, guesses[n], scratch[0], scratch[1])
        guessed = distance_to(facet, origin, direction)
        trusted[n] = is_nearest(facet, unevenness, direction, guessed, 3.0)


def distances_to_every_triangle(corners, origin, direction):
    """Slow and obvious: solve origin + t·direction = a + u·(b - a) + v·(c - a) for each."""
    a, b, c = corners.transpose(1, 0, 2)
    system = np.stack([b - a, c - a, np.broadcast_to(-direction, a.shape)], axis=2)
    u, v, t = np.linalg.solve(system, (origin - a)[..., None])[..., 0].T
    return np.where((u >= 0) & (v >= 0) & (u + v <= 1) & (t >= 0) & (t < 3), t, 3.0)


def test_a_ray_finds_the_nearest_triangle_and_a_farther_hit_is_never_trusted():
    rng, line = np.random.default_rng(0), np.linspace(-20, 20, 11)
    floor = grid_mesh(lambda x, y: 0.3 * np.sin(x + y), line, line)
    litter = rng.uniform((-20, -20, 0), (20, 20, 1), (30, 1, 3)) + rng.normal(0, 1, (30, 3, 3))
    corners = np.concatenate([floor.vertices[floor.triangles], litter])
    ground = hp.Ground.mesh(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3))

    origins = rng.uniform((-21, -21, 0.5), (21, 21, 2), (3000, 3))
    directions = rng.normal((0, 0, -1), 0.4, (3000, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    every = np.array(
        [
            distances_to_every_triangle(corners, *ray)
            for ray in zip(origins, directions, strict=True)
        ]
    )
    assert ((every < 3).sum(axis=1) > 1).sum() > 30
    farthest = np.where(every < 3, every, -1).argmax(axis=1)
    found, trusted = np.empty(3000), np.empty(3000, bool)
    cast_all(ground.arrays, origins, directions, farthest, np.empty((2, 56)), found, trusted)
    assert found == pytest.approx(every.min(axis=1))
    assert 0.2 < trusted.mean() < 0.8
    assert (farthest == every.argmin(axis=1))[trusted].all()


def test_height_and_surface_are_those_of_the_nearest_deck():
    mud = hp.Surface(name="mud", friction=0.3)
    vertices = TRIANGLE + [(x, y, 4 + x) for x, y, _ in TRIANGLE]
    ground = hp.Ground.mesh(vertices, [(0, 2, 1), (0, 0, 1), (3, 4, 5)], ["ice", "wet", mud])
    assert ground.height([(0.2, 0.2), (2, 2)]) == pytest.approx([4.2, np.nan], nan_ok=True)
    assert ground.height((0.2, 0.2, 1)) == 0
    found = [ground.surface_at(point) for point in ((0.2, 0.2), (0.2, 0.2, 0), (2, 2))]
    assert found == [mud, hp.SURFACES["ice"], None]


def test_smooth_ground_hides_its_facets():
    """On a faceted bowl each new facet jolts the car sideways. Blended normals don't."""

    def jolts(smooth):
        ground = grid_mesh(lambda x, y: x**2 / 800, np.arange(-60, 61, 4), [-9, 9], smooth=smooth)
        world, car = start(ground=ground, position=(-40, 0), speed=15)
        car.control(gear=0)
        world.run(1)
        return abs(np.diff(record(world, 3, lambda: car.acceleration[2]))).max()

    assert jolts(smooth=True) < 0.25 * jolts(smooth=False)


def test_bumps_stay_within_their_height_and_their_slopes_are_their_gradient():
    surface = pack_surfaces([hp.SURFACES["grass"]]).view(np.recarray)[0]
    for x, y in np.random.default_rng(0).uniform(-1e3, 1e3, (50, 2)):
        height, *slopes = bump(surface, x, y)
        assert abs(height) <= surface.roughness
        ahead = bump(surface, x + 1e-6, y)[0], bump(surface, x, y + 1e-6)[0]
        assert slopes == pytest.approx((np.array(ahead) - height) / 1e-6, abs=1e-6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((TRIANGLE, [(0, 1, 3)]), "triangle 0 names vertex 3, but .* 0 to 2"),
        ((TRIANGLE, [(0, 1, -1)]), "names vertex -1"),
        ((TRIANGLE, [(0, 1, 1.5)]), "names vertex 1.5"),
        ((TRIANGLE, []), "rows of three"),
        ((TRIANGLE, [(0, 1, 1)]), "any area"),
        (([(0, 0), (1, 0), (0, 1)], [(0, 1, 2)]), "rows of x, y, z"),
        (([*TRIANGLE[:2], (0, np.nan, 0)], [(0, 1, 2)]), r"vertices\[2, 1\]"),
        ((TRIANGLE, [(0, 1, 2)], "gravle"), "did you mean 'gravel'"),
        ((TRIANGLE, [(0, 1, 2)], ["ice", "ice"]), "one name, or 1"),
    ],
)
def test_a_bad_mesh_is_refused(arguments, message):
    with pytest.raises(hp.InputError, match=message):
        hp.Ground.mesh(*arguments)
