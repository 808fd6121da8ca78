"""What an agent is told, and what it is paid."""

import math
import pickle

import numpy as np
import pytest

import hairpin as hp
from hairpin.gym import ParallelRaceEnv, RaceEnv, VectorRaceEnv

RADIUS, WIDTH = 40.0, 12.0
ANGLES = np.linspace(0, 2 * np.pi, 48, endpoint=False)
RING = hp.Track.from_points(RADIUS * np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]), WIDTH)
STRAIGHT = hp.Track.from_points([(0, 0), (100, 0), (200, 0)], WIDTH, closed=False)
LANE = hp.Track.from_points([(0, 0), (100, 0), (200, 0)], 4.0, closed=False)


def named(env, observation):
    return dict(zip(env.observation_names, observation.tolist(), strict=True))


def follow(env, observation, speed=12.0, aside=0.0):
    """Steer at the point 10 m ahead, or `aside` metres to its left."""
    senses = named(env, observation)
    return [2 * (senses["ahead_1_left"] + aside / 10), (speed - 30 * senses["forward_speed"]) / 3]


def play(env, policy):
    """The rewards and infos of one episode. `policy` takes the observation and the info."""
    observation, info = env.reset(seed=0)
    rewards, infos = [], []
    while not info["ending"]:
        observation, reward, terminated, _, info = env.step(policy(observation, info))
        assert env.observation_space.contains(observation)
        assert terminated == bool(info["ending"])
        rewards.append(reward)
        infos.append(info)
    return np.array(rewards), infos


def test_the_senses_on_a_ring_are_its_geometry():
    env = RaceEnv(track=RING, start="line", rays=[-np.pi / 2, 0, np.pi / 2], look_ahead=[30])
    senses = named(env, env.reset()[0])
    turn, outer = 30 / RADIUS, RADIUS + WIDTH / 2
    expected = {
        "ahead_0_forward": RADIUS * math.sin(turn) / 30,
        "ahead_0_left": RADIUS * (1 - math.cos(turn)) / 30,
        "ahead_0_curvature": 20 / RADIUS,
        "ahead_0_width": WIDTH / 20,
        "ray_0": 0.06,
        "ray_1": math.sqrt(outer**2 - RADIUS**2) / 100,
        "ray_2": 0.06,
        "heading_cos": 1,
        "offset": 0,
    }
    # A spline through 48 points has a circle's curvature to 0.2%.
    assert {name: senses[name] for name in expected} == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("car", ["kart", "truck"])
def test_each_episode_is_just_what_a_new_car_of_that_variant_does(car):
    mass = hp.load_car(car).body.mass
    randomise = {"body.mass": (0.8 * mass, 1.2 * mass), "tyres.lateral_grip": {"choices": [0.7, 1]}}
    env = RaceEnv(track=RING, car=car, start="line", randomise=randomise, variants=4)
    env.reset(seed=0)
    seen = set()
    for _ in range(5):
        variant = env.reset()[1]["variant"]
        world = hp.World(RING)
        twin = world.add_car(env.variants[variant], RING.point(0), heading=RING.heading(0))
        twin.control(throttle=1.0, steer=0.25)
        world.run(1.5)
        for _ in range(30):
            observation, _, _, _, info = env.step([0.25, 1.0])
        assert info["speed"] == pytest.approx(twin.speed, rel=1e-12)
        sideways = 5 * named(env, observation)["sideways_speed"]
        assert sideways == pytest.approx(twin.local_velocity[1], rel=1e-6)  # it is a float32
        seen.add(variant)
    assert len(seen) > 1
    masses = sorted(variant.body.mass / mass for variant in env.variants)
    assert masses == pytest.approx([0.85, 0.95, 1.05, 1.15])


def test_laps_pay_their_length_and_are_timed():
    env = RaceEnv(track=RING, laps=2)
    rewards, infos = play(env, lambda observation, _: follow(env, observation))
    last = infos[-1]
    assert (last["ending"], last["laps"]) == ("finished", 2)
    assert rewards.sum() == pytest.approx(0.1 * 2 * RING.length)
    # The second lap is a steady circle. Its speed still wavers by a few parts in a thousand.
    circle = 2 * np.pi * (RADIUS - last["offset"])
    assert last["lap_time"] == pytest.approx(circle / last["speed"], rel=5e-3)


def test_a_stage_ends_at_its_finish_from_wherever_it_began():
    env = RaceEnv(track=STRAIGHT)
    rewards, infos = play(env, lambda observation, _: follow(env, observation))
    assert infos[-1]["ending"] == "finished"
    assert 0.1 * 20 <= rewards.sum() < 0.1 * 200
    assert named(env, env.step([0, 0])[0])["to_finish"] == pytest.approx(0, abs=0.6 / 200)


def test_circling_pays_for_the_ground_once_and_ends():
    wide = hp.Track.from_points([(0, 0), (100, 0), (200, 0)], 40.0, closed=False)
    env = RaceEnv(track=wide, car="kart", start="line", penalty=0)
    rewards, infos = play(env, lambda _, info: [1.0, 0.5 * (5 - info["speed"])])
    progress = np.array([info["progress"] for info in infos])
    assert np.diff(progress).clip(0).sum() > 1.5 * progress.max()  # it came round again
    assert rewards.sum() == pytest.approx(0.1 * progress.max())
    assert infos[-1]["ending"] == "stuck"


def test_turning_back_over_the_line_earns_nothing():
    env = RaceEnv(track=hp.load_track("oval"), car="kart", start="line", run_off=5)

    def turn_round(observation, info):
        senses = named(env, observation)
        steer = 1.0 if senses["heading_cos"] > -0.9 else senses["heading_sin"]
        return [steer, 0.3 * (3 - info["speed"])]

    rewards, infos = play(env, turn_round)
    assert (infos[-1]["ending"], infos[-1]["laps"]) == ("wrong_way", 0)
    assert rewards.sum() == pytest.approx(0.1 * max(info["progress"] for info in infos) - 2)


def test_leaving_the_road_ends_it_once_the_whole_car_is_off():
    env = RaceEnv(track=RING, start="line")
    rewards, infos = play(env, lambda *_: [0.0, 0.3])
    edge = WIDTH / 2 + env.variants[0].body.width / 2
    assert infos[-1]["offset"] < -edge < infos[-2]["offset"]
    assert (infos[-1]["ending"], rewards[-1]) == ("off_road", -2)


def test_a_car_on_its_roof_is_out():
    env = RaceEnv(track=RING, start="line")
    env.reset()
    env._sim.world.cars[0].place((RADIUS, 0, 2), orientation=(1, 1, 0, 0))
    assert env.step([0, 0])[4]["ending"] == "overturned"


def test_a_cut_is_not_paid_then_or_later_and_spoils_the_lap():
    env = RaceEnv(track=RING, start="line", laps=1, run_off=30)

    def cut(observation, info):
        return follow(env, observation, 7.0, aside=9.0 if 50 < info["progress"] < 120 else 0.0)

    rewards, infos = play(env, cut)
    off_road = np.array([info["off_road"] for info in infos])
    skipped = np.diff([0, *(info["progress"] for info in infos)])[off_road].sum()
    assert skipped > 20
    assert not rewards[off_road].any()
    assert rewards.sum() <= 0.1 * (RING.length - skipped)
    assert (infos[-1]["ending"], infos[-1]["lap_time"]) == ("finished", 0)


def test_a_car_with_a_clutch_pedal_is_given_an_automatic():
    car = hp.load_car("roadster").change({"gearbox.mode": "manual", "clutch.automatic": False})
    env = RaceEnv(track=STRAIGHT, car=car, start="line")
    assert play(env, lambda *_: [0.0, 1.0])[1][-1]["speed"] > 25


def test_cars_beyond_the_first_block_have_the_same_episodes():
    cars, one = VectorRaceEnv(70, track=RING), RaceEnv(track=RING)
    cars.reset(seed=0)
    one.reset(seed=69)
    for _ in range(10):
        assert (cars.step(np.full((70, 2), 0.3))[0][69] == one.step([0.3, 0.3])[0]).all()


def race(env, policy, seed=0):
    """Each agent's total reward and last info, in the order of the grid, and all that it saw."""
    observations, infos = env.reset(seed=seed)
    grid = sorted(env.agents, key=lambda agent: infos[agent]["rank"])
    totals, seen = dict.fromkeys(grid, 0.0), {agent: [] for agent in grid}
    for agent in grid:
        totals[agent] += 0.1 * infos[agent]["progress"]  # so that the grid's stagger cancels
    while env.agents:
        for agent in env.agents:
            seen[agent].append(named(env, observations[agent]))
        actions = {agent: policy(grid.index(agent), observations[agent]) for agent in env.agents}
        observations, rewards, _, _, latest = env.step(actions)
        infos |= latest
        for agent, reward in rewards.items():
            totals[agent] += reward
    return [[each[agent] for agent in grid] for each in (totals, infos, seen)]


def test_an_overtake_moves_a_reward_from_one_car_to_the_other():
    env = ParallelRaceEnv(track=STRAIGHT, cars=2)
    totals, infos, seen = race(env, lambda place, _: [0.0, (0.5, 1.0)[place]])
    assert totals == pytest.approx([20 - 1, 20 + 1])
    assert [info["rank"] for info in infos] == [2, 1]
    grid = STRAIGHT.grid(2, car_length=env.variants[0].body.length)
    gap = (grid.position[0] - grid.position[1])[:2] / 20
    assert [seen[1][0][f"rival_0_{way}"] for way in ("forward", "left")] == pytest.approx(gap)
    assert (seen[1][0]["rival_0_seen"], seen[1][0]["rival_1_seen"]) == (1, 0)
    assert seen[0][-1]["rival_0_seen"] == 0  # the winner has left the race


def test_cars_collide_and_one_that_is_out_is_passed_through_for_no_reward():
    env = ParallelRaceEnv(track=LANE, cars=2, rays=[0])
    totals, infos, seen = race(env, lambda place, _: [0.0, (-1.0, 0.15)[place]])
    length = env.variants[0].body.length
    ranges = [100 * senses["car_ray_0"] for senses in seen[1][: len(seen[0])]]
    assert min(ranges) == pytest.approx(length / 2, abs=0.3)  # its centre of mass is off its middle
    assert [info["ending"] for info in infos] == ["stuck", "finished"]
    assert totals[1] == pytest.approx(20)


def test_a_seed_gives_the_same_race_even_after_one_with_smaller_cars():
    sizes = {"randomise": {"body.length": {"choices": [3.5, 7.0]}}, "variants": 2}
    env = ParallelRaceEnv(track=LANE, cars=2, max_cycles=61, steps_per_action=5, **sizes)
    fresh = pickle.loads(pickle.dumps(env))
    seeds = {sum(i["variant"] for i in env.reset(seed)[1].values()): seed for seed in range(20)}

    def ram(place, _):
        return [0.0, place]

    env.reset(seeds[0])
    env.step(dict.fromkeys(env.agents, (0, 1)))
    assert race(env, ram, seeds[2]) == race(fresh, ram, seeds[2])


def test_a_race_refuses_missing_and_nan_actions():
    env = ParallelRaceEnv(track=STRAIGHT, cars=2)
    env.reset()
    with pytest.raises(hp.InputError, match="car_1"):
        env.step({"car_0": [0, 0]})
    with pytest.raises(hp.InputError, match="car_1"):
        env.step({"car_0": [0, 0], "car_1": [0, math.nan]})
