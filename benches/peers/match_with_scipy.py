"""Analyses a match on the preset with numpy and scipy: `live` chances, or two who `capture`.

Reads [[[source, target], ...], [square, ...]] and prints [the first player's chance, seconds].
Like eggladder, it finds the chances, the mean and the distribution that gives the percentiles.
"""

import json
import sys
import timeit

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

END, NEGLIGIBLE = 100, 1e-12
Squares = NDArray[np.int64]


def moves(jumps: Squares) -> Squares:
    """Where each roll leads from each square."""
    rest = np.arange(END + 7)
    rest[jumps[:, 0]] = jumps[:, 1]
    here = np.arange(END)[:, None]
    landed = here + np.arange(1, 7)
    return np.asarray(np.where(landed > END, here, rest[landed]), dtype=np.int64)


def forwards(targets: Squares, states: int) -> "sparse.csr_array[np.float64]":
    """The matrix that moves chances on by a throw. Its last row is the win."""
    sources = np.repeat(np.arange(states), 6)
    entries = (np.full(sources.size, 1 / 6), (targets.ravel(), sources))
    return sparse.csr_array(entries, shape=(states + 1, states))


def live(jumps: Squares, pieces: list[int]) -> float:
    step, mass = forwards(moves(jumps), END).toarray(), np.eye(END)[:, pieces]
    finishing, playing = [], np.ones(len(pieces))
    while playing.prod() > NEGLIGIBLE:
        moved = step @ mass
        mass = moved[:END]
        playing = playing - moved[END]
        finishing.append(moved[END])
    chances = np.array(finishing)
    before = 1 - chances.cumsum(axis=0) + chances
    return float((chances[:, 0] * before[:, 1:].prod(axis=1)).sum())


def capture(jumps: Squares, pieces: list[int]) -> float:
    # A state is the mover's square times END, plus the other's.
    to, other = moves(jumps)[:, None, :], np.arange(END)[None, :, None]
    targets = np.where(to == END, END * END, np.where(to == other, 0, other) * END + to)
    step, mass = forwards(targets, END * END), np.zeros(END * END)
    mass[pieces[0] * END + pieces[1]] = 1
    wins, left = [], 1.0
    while left > NEGLIGIBLE:
        moved = np.asarray(step @ mass)
        mass, left = moved[:-1], left - moved[-1]
        wins.append(moved[-1])
    return float(sum(wins[::2]))


def main() -> None:
    solve = {"live": live, "capture": capture}[sys.argv[1]]
    pairs, pieces = json.load(sys.stdin)
    jumps = np.array(pairs)
    times = sorted(timeit.repeat(lambda: solve(jumps, pieces), number=1, repeat=21))
    print(json.dumps([solve(jumps, pieces), times[10]]))


if __name__ == "__main__":
    main()
