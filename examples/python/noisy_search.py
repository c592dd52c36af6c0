"""Finds the threshold of a flaky test with PlanSearch, four probes at a time."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
from eggladder.v1 import egg_drop_pb2 as pb
from eggladder.v1.egg_drop_pb2_grpc import EggDropStub

WORKERS = 4


def probe(number: int, floor: int) -> pb.Observation:
    """Stands for a real test. It passes up to 640, and is wrong one time in ten."""
    is_fluke = random.Random(number).random() < 0.1
    survived = (floor <= 640) != is_fluke
    outcome = pb.OUTCOME_SURVIVED if survived else pb.OUTCOME_BROKEN
    return pb.Observation(floor=floor, outcome=outcome)


def main(address: str = "localhost:50051") -> None:
    noise = pb.Noise(kind=pb.NOISE_KIND_FLAKY, confidence=0.99)
    request = pb.PlanSearchRequest(floors=1000, parallel=WORKERS, noise=noise)
    with grpc.insecure_channel(address) as channel, ThreadPoolExecutor(WORKERS) as pool:
        eggs = EggDropStub(channel)
        step = eggs.PlanSearch(request, timeout=10)
        while step.state == pb.STATE_SEARCHING and not step.looks_random:
            done = len(request.history)
            request.history.extend(pool.map(probe, range(done, done + WORKERS), step.floors))
            step = eggs.PlanSearch(request, timeout=10)
    low, high = step.critical_floor.low, step.critical_floor.high
    print(f"{pb.State.Name(step.state)}: {low} to {high}, with {step.confidence:.1%} confidence")


if __name__ == "__main__":
    main(*sys.argv[1:])
