"""How many times as fast two threads step a world as one does, by the clock.

Two shared cores are often worth less than twice one. So the same run also measures what they are
worth here and now: two separate worlds, each with half the cars, stepped at once with no waiting.
"""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from contact import crowd

import hairpin as hp

STEPS, ROUNDS = 24, 60


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def stepping(cars, threads):
    """The controls are set from Python at every step."""
    step, _ = crowd(cars, hp.World(hp.Ground.flat(), threads=threads))
    return lambda: [step() for _ in range(STEPS)]


def apart(cars, pool):
    halves = [stepping(cars // 2, 1) for _ in range(2)]
    return lambda: [job.result() for job in [pool.submit(half) for half in halves]]


def main():
    print("Times as fast as one thread: the median of the rounds, and their quartiles")
    with ThreadPoolExecutor(2) as pool:
        for cars in (1024, 4096, 16_384):
            ways = stepping(cars, 1), stepping(cars, 2), apart(cars, pool)
            one, *others = np.array([[seconds(way) for way in ways] for _ in range(ROUNDS)]).T
            for name, taken in zip(("two threads", "two worlds"), others, strict=True):
                low, middle, high = np.percentile(one / taken, [25, 50, 75])
                print(f"{cars:6,} cars, {name:11} {middle:.2f}  ({low:.2f} to {high:.2f})")


if __name__ == "__main__":
    main()
