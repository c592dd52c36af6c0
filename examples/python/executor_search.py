"""Drives the Search RPC with any concurrent.futures executor, so that no worker waits for a round.

It runs on threads, or with --dask on a local Dask cluster.
"""

import argparse
import random
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait

import grpc
from eggladder.v1 import egg_drop_pb2 as pb
from eggladder.v1.egg_drop_pb2_grpc import EggDropStub

WORKERS = 4


def search(
    eggs: EggDropStub, request: pb.SearchRequest, pool: Executor, passes: Callable[[str], bool]
) -> pb.SearchResponse:
    """Runs a search to its end, and leaves every probe in `request.probes`."""
    running: dict[Future[bool], pb.Probe] = {}
    while True:
        answer = eggs.Search(request, timeout=10)
        for value in answer.next:
            probe = request.probes.add(value=value, outcome=pb.PROBE_OUTCOME_RUNNING)
            running[pool.submit(passes, value)] = probe
        # One that cannot be cancelled stays RUNNING, since it still holds a worker and may fail.
        obsolete = [future for future, probe in running.items() if probe.value in answer.obsolete]
        cancelled = [future for future in obsolete if future.cancel()]
        for future in cancelled:
            running.pop(future).outcome = pb.PROBE_OUTCOME_LOST
        if answer.status != pb.SEARCH_STATUS_SEARCHING:
            return answer
        if not cancelled:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                running.pop(future).outcome = outcome(future)


def outcome(future: Future[bool]) -> pb.ProbeOutcome:
    try:
        return pb.PROBE_OUTCOME_PASS if future.result() else pb.PROBE_OUTCOME_FAIL
    except ConnectionError:
        # An outage tells nothing about the value, which may be asked for again.
        return pb.PROBE_OUTCOME_LOST


def batch_fits(size: str) -> bool:
    """Stands for a real job, whose time varies. It passes up to 640."""
    time.sleep(random.lognormvariate(-3, 0.7))
    return int(size) <= 640


def report(address: str, pool: Executor) -> None:
    sizes = pb.ValueRange(**{"from": "1"}, to="1000")
    request = pb.SearchRequest(range=sizes, parallel=WORKERS)
    with grpc.insecure_channel(address) as channel:
        answer = search(EggDropStub(channel), request, pool, batch_fits)
    status = pb.SearchStatus.Name(answer.status)
    print(f"{status}: {answer.last_pass} passes and {answer.first_fail} fails")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address", nargs="?", default="localhost:50051")
    parser.add_argument("--dask", action="store_true")
    args = parser.parse_args()
    if args.dask:
        from distributed import Client, LocalCluster

        # For many machines, give Client your scheduler's address instead.
        cluster = LocalCluster(
            host="127.0.0.1",
            n_workers=WORKERS,
            threads_per_worker=1,
            dashboard_address="127.0.0.1:0",
        )
        # Dask would otherwise answer a repeated probe from its cache.
        with cluster, Client(cluster) as client, client.get_executor(pure=False) as pool:
            report(args.address, pool)
    else:
        with ThreadPoolExecutor(WORKERS) as pool:
            report(args.address, pool)


if __name__ == "__main__":
    main()
