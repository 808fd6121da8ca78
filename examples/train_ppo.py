"""Trains a stock Stable-Baselines3 PPO on the CPU until it laps a track from a standing start.

pip install ".[gym]" stable-baselines3   # in hairpin's folder
python train_ppo.py            # saves ppo.zip, and the learning curve as ppo.csv
python train_ppo.py --watch    # shows ppo.zip driving. It needs the `play` extra
"""

import argparse
import csv
import time
from pathlib import Path

import gymnasium
import numpy as np

import hairpin.gym  # noqa: F401  (it registers the environment)

CARS, ROLLOUT = 64, 64  # cars at once, and actions for each between updates
TRIALS = 32  # attempts at a lap from places all round the track, after each round of training
# Ten actions a second and a dear crash: a learner then sees sooner that braking pays.
TASK = {"steps_per_action": 12, "penalty": 10.0}


def make_cars(count, track, **options):
    return gymnasium.make_vec(
        "hairpin/Race-v0", count, track=track, autoreset_mode="SameStep", **TASK, **options
    )


def attempt_laps(policy, cars):
    """Give each car one attempt. Returns how far each got, and its lap's time or else 0."""
    observations, _ = cars.reset(seed=10_000)
    metres, seconds = np.zeros((2, cars.num_envs))
    trying = np.ones(cars.num_envs, bool)
    while trying.any():
        observations, _, terminated, truncated, info = cars.step(policy(observations))
        if (ended := trying & (terminated | truncated)).any():
            metres[ended] = info["final_info"]["progress"][ended]
            seconds[ended] = info["final_info"]["lap_time"][ended]
            trying &= ~ended
    return metres, seconds


def train(model, track, curve, most_steps, steps_per_round=4 * CARS * ROLLOUT):
    """Learn until it laps from the line, and in every trial. Returns the curve's last row."""
    trials, from_line = make_cars(TRIALS, track, laps=1), make_cars(1, track, laps=1, start="line")
    began, cpu_began = time.perf_counter(), time.process_time()

    def policy(observations):
        return model.predict(observations, deterministic=True)[0]

    with Path(curve).open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        while True:
            metres, seconds = attempt_laps(policy, trials)
            row = {
                "steps": model.num_timesteps,
                "share_of_lap": round(min(metres.mean() / trials.track.length, 1.0), 3),
                "share_lapped": round((seconds > 0).mean(), 3),
                "lap_s": round(attempt_laps(policy, from_line)[1][0], 2),
                "cpu_s": round(time.process_time() - cpu_began, 1),
                "wall_s": round(time.perf_counter() - began, 1),
            }
            table.writerows([row.values()] if file.tell() else [row.keys(), row.values()])
            print(*(f"{name} {value}" for name, value in row.items()), sep=", ", flush=True)
            if (row["lap_s"] and seconds.all()) or model.num_timesteps >= most_steps:
                return row
            model.learn(steps_per_round, reset_num_timesteps=False)


def watch(model, track, render_mode="human"):
    """Drive one lap from the line, and return the last info."""
    options = {"track": track, "start": "line", "laps": 1, "render_mode": render_mode}
    with gymnasium.make("hairpin/Race-v0", **TASK, **options) as env:
        observation, _ = env.reset()
        while True:
            action, _ = model.predict(observation, deterministic=True)
            observation, _, terminated, truncated, info = env.step(action)
            if terminated or truncated:
                return info


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--track", default="circuit")
    parser.add_argument("--steps", type=int, default=3_000_000, help="give up after this many")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--watch", action="store_true")
    arguments = parser.parse_args()

    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import VecNormalize

    from hairpin.gym.sb3 import SB3VecEnv

    torch.set_num_threads(1)  # more only slow so small a network down
    if arguments.watch:
        print(watch(PPO.load("ppo.zip", device="cpu"), arguments.track))
        return
    cars = VecNormalize(SB3VecEnv(make_cars(CARS, arguments.track)), norm_obs=False)
    settings = {"n_steps": ROLLOUT, "batch_size": 512, "learning_rate": 1e-3}
    model = PPO("MlpPolicy", cars, **settings, seed=arguments.seed, device="cpu")
    last = train(model, arguments.track, "ppo.csv", arguments.steps)
    model.save("ppo.zip")
    print(f"It laps in {last['lap_s']} s." if last["lap_s"] else "It does not lap yet.")


if __name__ == "__main__":
    main()
