"""Three replicas behind haproxy, on loopback: restarted in turn, and then one killed outright."""

import os
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from threading import Event

import grpc
from eggladder.v1.egg_drop_pb2 import MinDropsRequest, StreamTableRequest
from eggladder.v1.egg_drop_pb2_grpc import EggDropStub

CALLERS = 16
LEAST_CALLS = 100_000
# The load stops by itself after this long, whatever else happens.
MOST_SECONDS = 120


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Replica:
    def __init__(self, cleanup: ExitStack) -> None:
        self.address, self.metrics_port = f"127.0.0.1:{free_port()}", free_port()
        self.start()
        cleanup.callback(self.kill)

    def start(self) -> None:
        command = (
            f"eggladder serve --listen {self.address} --drain-delay 1 --log-level warn"
            f" --metrics-listen 127.0.0.1:{self.metrics_port}"
        )
        self.process = subprocess.Popen(
            command.split(), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
        )
        assert self.process.stdout and self.process.stdout.readline().startswith(b"listening")

    def restart(self) -> None:
        self.process.terminate()
        assert self.process.wait(timeout=30) == 0
        self.start()
        time.sleep(1)  # For haproxy to see it, and send it calls.

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


def under_load(eggs: EggDropStub, disturb: Callable[[], None]) -> Counter[str]:
    """Counts the outcomes of calls that go on for the whole of a disturbance."""
    over, deadline = Event(), time.monotonic() + MOST_SECONDS

    def call() -> Counter[str]:
        outcomes: Counter[str] = Counter()
        while time.monotonic() < deadline and (
            not over.is_set() or outcomes.total() < LEAST_CALLS / CALLERS
        ):
            try:
                answer = eggs.MinDrops(MinDropsRequest(eggs=2, floors=100), timeout=10)
                outcomes["OK" if answer.min_drops == 14 else "wrong"] += 1
            except grpc.RpcError as error:
                outcomes[f"{error.code()} {error.details()}"] += 1
        return outcomes

    with ThreadPoolExecutor(CALLERS) as pool:
        callers = [pool.submit(call) for _ in range(CALLERS)]
        try:
            time.sleep(1)
            disturb()
        finally:
            over.set()
        return sum((caller.result() for caller in callers), Counter())


def report(name: str, outcomes: Counter[str]) -> bool:
    failed = outcomes.total() - outcomes["OK"]
    print(f"{name}: {failed} failed of {outcomes.total()} calls", outcomes if failed else "")
    return failed == 0 and outcomes.total() >= LEAST_CALLS


def connect(address: str, option: tuple[str, int | str]) -> EggDropStub:
    channel = grpc.insecure_channel(address, [option, ("grpc.use_local_subchannel_pool", 1)])
    grpc.channel_ready_future(channel).result(timeout=30)
    return EggDropStub(channel)


def rolling_restart(frontend: str, replicas: list[Replica]) -> bool:
    def restart_each_twice() -> None:
        for replica in replicas * 2:
            replica.restart()

    eggs = connect(frontend, ("grpc.enable_retries", 0))
    return report("rolling restart, no retries", under_load(eggs, restart_each_twice))


def outright_kill(frontend: str, victim: Replica) -> bool:
    policy = ("grpc.service_config", Path("deploy/service-config.json").read_text())
    # The streams are dealt to the replicas in turn, and wait unread until after the kill.
    table = StreamTableRequest(eggs=1, floors=30_000_000)
    streams = [connect(frontend, policy).StreamTable(table, timeout=MOST_SECONDS) for _ in range(6)]
    endings: Counter[str] = Counter()

    def kill_and_read_streams() -> None:
        victim.kill()
        for stream in streams:
            try:
                summaries = sum(message.HasField("summary") for message in stream)
                endings["whole" if summaries == 1 else "cut but OK"] += 1
            except grpc.RpcError as error:
                endings[f"cut with {error.code().name}"] += 1

    for stream in streams:
        next(stream)
    outcomes = under_load(connect(frontend, policy), kill_and_read_streams)
    print("streams:", dict(endings))
    streams_are_honest = endings["cut but OK"] == 0 and 0 < endings["whole"] < len(streams)
    return report("one killed, with the retry policy", outcomes) and streams_are_honest


def main() -> None:
    with ExitStack() as cleanup:
        replicas, frontend = [Replica(cleanup) for _ in "ABC"], f"127.0.0.1:{free_port()}"
        settings = {"FRONTEND": frontend}
        for name, replica in zip("ABC", replicas, strict=True):
            settings[f"REPLICA_{name}"] = replica.address
            settings[f"METRICS_PORT_{name}"] = str(replica.metrics_port)
        command = ["haproxy", "-q", "-db", "-f", "deploy/haproxy.cfg"]
        proxy = cleanup.enter_context(subprocess.Popen(command, env=os.environ | settings))
        cleanup.callback(proxy.kill)
        passed = [rolling_restart(frontend, replicas), outright_kill(frontend, replicas[0])]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
