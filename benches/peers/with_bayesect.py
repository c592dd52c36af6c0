"""git_bayesect on a simulated flaky test: VALUES FALSE_FAIL_RATE FALSE_PASS_RATE RUNS CONFIDENCE...

For each confidence, which must rise, it prints the mean probes and the share of runs that were
right. Then it prints the seconds that a step takes after 100 probes. It stops as
`git bayesect run` does, when one commit has the confidence.
"""

import json
import random
import sys
import timeit

import numpy as np
from git_bayesect import Bisector


def main(values: int, rates: list[float], runs: int, confidences: list[float]) -> None:
    def probe(bisector: Bisector, truth: int, chance: random.Random) -> None:
        # It numbers commits from the newest, so those up to the truth are the ones that fail.
        index = bisector.select()
        rate = 1 - rates[1] if index <= truth else rates[0]
        bisector.record(index, chance.random() < rate)

    scores = [[0.0, 0.0] for _ in confidences]
    for seed in range(runs):
        chance = random.Random(seed)
        truth, bisector = chance.randrange(values - 1), Bisector(np.ones(values))
        # Its choice of probes ignores the confidence, so one run serves for all of them.
        for score, confidence in zip(scores, confidences, strict=True):
            while bisector.distribution.max() < confidence:
                if bisector.num_total_observations >= 3000:
                    break
                probe(bisector, truth, chance)
            score[0] += bisector.num_total_observations / runs
            score[1] += int(bisector.distribution.argmax() == truth) / runs

    bisector = Bisector(np.ones(values))
    for _ in range(100):
        probe(bisector, values // 3, chance)
    step = min(timeit.repeat(lambda: probe(bisector, values // 3, chance), number=10)) / 10
    print(json.dumps([scores, step]))


if __name__ == "__main__":
    numbers = [float(argument) for argument in sys.argv[1:]]
    with np.errstate(all="ignore"):
        main(int(numbers[0]), numbers[1:3], int(numbers[3]), numbers[4:])
