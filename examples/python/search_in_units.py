"""Finds the least memory that a job needs, with the Search RPC."""

import sys

import grpc
from eggladder.v1 import egg_drop_pb2 as pb
from eggladder.v1.egg_drop_pb2_grpc import EggDropStub


def job_fits(memory: str) -> bool:
    """Stands for a real job, which needs 300Mi."""
    return int(memory.removesuffix("Mi")) >= 300


def main(address: str = "localhost:50051") -> None:
    # `from` is a keyword in Python.
    sizes = pb.ValueRange(**{"from": "64Mi"}, to="4Gi", step="64Mi")
    request = pb.SearchRequest(range=sizes, lowest=True, margin="10%")
    with grpc.insecure_channel(address) as channel:
        eggs = EggDropStub(channel)
        while (answer := eggs.Search(request, timeout=10)).next:
            memory = answer.next[0]
            outcome = pb.PROBE_OUTCOME_PASS if job_fits(memory) else pb.PROBE_OUTCOME_FAIL
            request.probes.add(value=memory, outcome=outcome)
    print(f"{answer.last_pass} passes and {answer.first_fail} fails, so use {answer.recommended}")


if __name__ == "__main__":
    main(*sys.argv[1:])
