"""The learning environments beside the bare fleet and Gymnasium's CarRacing-v3, in one run.

    uv run --with 'gymnasium[box2d]' python benchmarks/gym.py

The bare fleet does the same physics as the environment: before each action, its cars are given the
states and controls of the environment's. Only the stepping is timed, in CPU time, and the sides
take turns. CarRacing also draws its 96×96 pixels at each step, and hairpin does not.
"""

import statistics
import sys
import time

import gymnasium
import numpy as np

import hairpin as hp
import hairpin.gym

CARS, ROUNDS, ACTIONS, STEPS_PER_ACTION = 1024, 5, 100, 6


def drive(names, observations):
    """Steer at a point ahead, and hold about 12 m/s."""
    left, speed = (observations[..., names.index(n)] for n in ("ahead_1_left", "forward_speed"))
    return np.clip(np.stack([2 * left, 10 * (0.4 - speed)], axis=-1), -1, 1)


def timed(function, *arguments):
    began = time.process_time()
    result = function(*arguments)
    return time.process_time() - began, result


def fleet_rates(cars, seed):
    """Car-steps a second of the bare fleet and of the environment, and the episodes that ended."""
    observations, _ = cars.reset(seed=seed)
    world = hp.World(cars.track)
    bare = whole = ended = 0
    for _ in range(ACTIONS):
        actions = drive(cars.observation_names, observations)
        world.restore(cars._sim.world.snapshot())
        world.fleet.control(steer=actions[:, 0], throttle=actions[:, 1], brake=-actions[:, 1])
        bare += timed(world.step, STEPS_PER_ACTION)[0]
        seconds, (observations, _, terminated, truncated, _) = timed(cars.step, actions)
        whole, ended = whole + seconds, ended + (terminated | truncated).sum()
    car_steps = CARS * ACTIONS * STEPS_PER_ACTION
    return car_steps / bare, car_steps / whole, ended


def single_rate(env, actions):
    """Steps a second, through `gymnasium.make`'s own wrappers. The reset is not timed."""
    env.reset(seed=0)
    began = time.process_time()
    for action in actions:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            sys.exit(f"{env} left the road, so this run does not count")
    return len(actions) / (time.process_time() - began)


def record_drive(env, count):
    observation, _ = env.reset(seed=0)
    actions = []
    for _ in range(count):
        actions.append(drive(env.unwrapped.observation_names, observation))
        observation = env.step(actions[-1])[0]
    return actions


def report(label, rates, others, target):
    ratios = [rate / other for rate, other in zip(rates, others, strict=True)]
    rate, other, ratio = map(statistics.median, (rates, others, ratios))
    print(f"{label}: {rate:,.0f} against {other:,.0f} a second")
    print(f"  ratio {ratio:.2f} (from {min(ratios):.2f} to {max(ratios):.2f}); target {target}")


def main():
    # Short episodes, so that resets are part of the cost: many more than in training.
    for label, most in (("long episodes", None), ("episodes of 2.5 s", 50)):
        cars = gymnasium.make_vec("hairpin/Race-v0", CARS, max_episode_steps=most)
        bare, whole, ended = zip(*(fleet_rates(cars, n) for n in range(ROUNDS)), strict=True)
        label = f"{CARS} cars, {label} ({sum(ended)} ended), beside the bare fleet, in car-steps"
        report(label, whole, bare, 0.33)

    ours, theirs = gymnasium.make("hairpin/Race-v0"), gymnasium.make("CarRacing-v3")
    lap, creep = record_drive(ours, 5000), [np.array([0.0, 0.05, 0.0])] * 150
    rates = [(single_rate(ours, lap), single_rate(theirs, creep)) for _ in range(ROUNDS)]
    report("One car, beside CarRacing-v3 (which draws pixels)", *zip(*rates, strict=True), 100)


if __name__ == "__main__":
    main()
