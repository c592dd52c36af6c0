"""Solves a board with scipy: `throws` by csgraph, or `expectation` by spsolve.

Reads [squares, [[source, target], ...]] and prints [answer, median seconds].
"""

import json
import statistics
import sys
import time

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order
from scipy.sparse.linalg import spsolve

Squares = NDArray[np.int32]


def transitions(squares: int, jumps: Squares) -> "sparse.csr_array[np.float64]":
    """The chance of each move with one die, where an overshoot stays put."""
    rest = np.arange(squares + 7, dtype=np.int32)
    rest[jumps[:, 0]] = jumps[:, 1]
    here = np.arange(squares + 1, dtype=np.int32)[:, None]
    landed: Squares = np.add(here, np.arange(1, 7), dtype=np.int32)
    targets = np.where(landed > squares, here, rest[landed]).ravel()
    starts = np.arange(0, targets.size + 1, 6, dtype=np.int32)
    chances = np.full(targets.size, 1 / 6)
    return sparse.csr_array((chances, targets, starts), shape=(squares + 1, squares + 1))


def throws(squares: int, jumps: Squares) -> float:
    _, parents = breadth_first_order(transitions(squares, jumps), 0)
    path = [squares]
    while path[-1] != 0:
        path.append(parents[path[-1]])
    return len(path) - 1


def expectation(squares: int, jumps: Squares) -> float:
    moves = transitions(squares, jumps)[:squares, :squares]
    system = (sparse.eye_array(squares, format="csr") - moves).tocsc()
    return float(spsolve(system, np.ones(squares))[0])


def main() -> None:
    solve = {"throws": throws, "expectation": expectation}[sys.argv[1]]
    squares, pairs = json.load(sys.stdin)
    jumps = np.array(pairs, dtype=np.int32)
    times: list[float] = []
    while len(times) < 5 or sum(times) < 0.2:
        started = time.perf_counter()
        answer = solve(squares, jumps)
        times.append(time.perf_counter() - started)
    print(json.dumps([answer, statistics.median(times)]))


if __name__ == "__main__":
    main()
