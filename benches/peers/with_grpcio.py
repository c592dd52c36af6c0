"""A grpcio server that answers MinThrows on the preset with a plain breadth-first search."""

import json
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
from eggladder.v1.snakes_ladders_pb2 import MinThrowsRequest, MinThrowsResponse, Move

PUBLISHED = Path(__file__).parents[2] / "tests/data/published.json"
PRESET = json.loads(PUBLISHED.read_text())["boards"][0]["board"]
JUMPS: dict[int, int] = {jump["source"]: jump["target"] for jump in PRESET["jumps"]}


def min_throws(request: MinThrowsRequest, _: grpc.ServicerContext) -> MinThrowsResponse:
    start, end = request.board.start, PRESET["squares"]
    reached_by = {start: (start, start)}
    queue = deque([start])
    while queue and end not in reached_by:
        here = queue.popleft()
        for landed in range(here + 1, min(here + 6, end) + 1):
            square = JUMPS.get(landed, landed)
            if square not in reached_by:
                reached_by[square] = (here, landed)
                queue.append(square)
    if end not in reached_by:
        return MinThrowsResponse(winnable=False)
    moves = []
    while end != start:
        here, landed = reached_by[end]
        moves.append(Move(roll=landed - here, landed=landed, square=end))
        end = here
    return MinThrowsResponse(winnable=True, min_throws=len(moves), moves=moves[::-1])


def main() -> None:
    handler = grpc.unary_unary_rpc_method_handler(
        min_throws, MinThrowsRequest.FromString, MinThrowsResponse.SerializeToString
    )
    service = grpc.method_handlers_generic_handler(
        "eggladder.v1.SnakesLadders", {"MinThrows": handler}
    )
    server = grpc.server(ThreadPoolExecutor(max_workers=4), [service])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    print(f"listening on 127.0.0.1:{port}", flush=True)
    server.wait_for_termination()


if __name__ == "__main__":
    main()
