"""git_bayesect on a simulated flaky test: FLOORS FALSE_BREAK_RATE FALSE_SURVIVAL_RATE RUNS.

It prints its mean probes, the share of runs in which it was right, and the seconds that a step
takes after 100 probes. It stops as `git bayesect run` does, when one commit has 95%.
"""

import json
import random
import sys
import timeit

import numpy as np
from git_bayesect import Bisector


def main(floors: int, false_break: float, false_survival: float, runs: int) -> None:
    def probe(bisector: Bisector, truth: int, chance: random.Random) -> None:
        # It numbers commits from the newest, so those up to the truth are the ones that break.
        index = bisector.select()
        rate = 1 - false_survival if index <= truth else false_break
        bisector.record(index, chance.random() < rate)

    probes = right = 0
    for seed in range(runs):
        chance = random.Random(seed)
        truth, bisector = chance.randrange(floors - 1), Bisector(np.ones(floors))
        while bisector.distribution.max() < 0.95 and bisector.num_total_observations < 3000:
            probe(bisector, truth, chance)
        probes += bisector.num_total_observations
        right += int(bisector.distribution.argmax() == truth)

    bisector = Bisector(np.ones(floors))
    for _ in range(100):
        probe(bisector, floors // 3, chance)
    step = min(timeit.repeat(lambda: probe(bisector, floors // 3, chance), number=10)) / 10
    print(json.dumps([probes / runs, right / runs, step]))


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        main(int(sys.argv[1]), float(sys.argv[2]), float(sys.argv[3]), int(sys.argv[4]))
