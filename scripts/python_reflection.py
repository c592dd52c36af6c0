"""Loads the services and the error details by reflection, into Python's strict descriptor pool."""

import sys

import grpc
from google.protobuf.descriptor_pool import DescriptorPool
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)


def main(address: str) -> None:
    with grpc.insecure_channel(address) as channel:
        database = ProtoReflectionDescriptorDatabase(channel)
        pool = DescriptorPool(database)
        services = [pool.FindServiceByName(name) for name in database.get_services()]
        assert len(services) == 5, services
        for name in ["Status", "BadRequest", "ErrorInfo", "RetryInfo"]:
            pool.FindMessageTypeByName(f"google.rpc.{name}")
    print("Python's reflection client loads everything")


if __name__ == "__main__":
    main(sys.argv[1])
