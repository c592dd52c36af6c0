"""Makes a unary call, reads a stream and shows an error's field."""

import sys

import grpc
from eggladder.v1.egg_drop_pb2 import MinDropsRequest
from eggladder.v1.egg_drop_pb2_grpc import EggDropStub
from eggladder.v1.snakes_ladders_pb2 import PRESET_CHUTES_AND_LADDERS, Board, StreamLevelsRequest
from eggladder.v1.snakes_ladders_pb2_grpc import SnakesLaddersStub
from google.rpc.error_details_pb2 import BadRequest
from grpc_status import rpc_status


def main(address: str = "localhost:50051") -> None:
    with grpc.insecure_channel(address) as channel:
        eggs = EggDropStub(channel)
        answer = eggs.MinDrops(MinDropsRequest(eggs=2, floors=100), timeout=10)
        print(f"2 eggs and 100 floors take {answer.min_drops} drops")

        request = StreamLevelsRequest(board=Board(preset=PRESET_CHUTES_AND_LADDERS))
        for message in SnakesLaddersStub(channel).StreamLevels(request, timeout=10):
            if message.HasField("level"):
                print(f"level {message.level.throws} holds {len(message.level.squares)}")
            elif message.HasField("summary"):
                print(f"the shortest game takes {message.summary.min_throws} throws")

        try:
            eggs.MinDrops(MinDropsRequest(eggs=0, floors=100), timeout=10)
        except grpc.RpcError as error:
            status = rpc_status.from_call(error) if isinstance(error, grpc.Call) else None
            bad_request = BadRequest()
            if status is None or not any(detail.Unpack(bad_request) for detail in status.details):
                raise
            for violation in bad_request.field_violations:
                print(f"refused {violation.field}: {violation.description}")


if __name__ == "__main__":
    main(*sys.argv[1:])
