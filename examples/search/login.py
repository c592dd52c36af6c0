"""Times one version of a small program, which checks a password. Version 27 made it 10% slower.

A busy machine's speed swings by far more than 10%. So the program takes turns with a fixed piece of
work, and its time is printed as a multiple of that work's.
"""

import hashlib
import statistics
import sys
import time
import timeit
from collections.abc import Callable


def log_in(version: int) -> bytes:
    rounds = 550 if version >= 27 else 500
    return hashlib.pbkdf2_hmac("sha256", b"password", b"salt", rounds)


def yardstick() -> bytes:
    return hashlib.pbkdf2_hmac("sha256", b"anything", b"else", 500)


def seconds(work: Callable[[], object]) -> float:
    return timeit.timeit(work, timer=time.process_time, number=1)


if __name__ == "__main__":
    version = int(sys.argv[1])
    ratios = [seconds(lambda: log_in(version)) / seconds(yardstick) for _ in range(300)]
    print(f"{statistics.median(ratios):.4f}")
