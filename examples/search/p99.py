"""Loads a small local server with so many requests a second, and prints its p99 latency.

The server has one worker, which takes 4 ms for a request. The load lasts a second, and does not
wait for answers, so past 250 requests a second a queue builds up.
"""

import asyncio
import statistics
import sys
import time

WORK_SECONDS = 0.004


class Server:
    """Answers each line with a line, in turn."""

    def __init__(self) -> None:
        self.free_at = 0.0

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        loop = asyncio.get_running_loop()
        async for line in reader:
            # Work is booked by the clock, so late wake-ups on a busy machine do not add up.
            self.free_at = max(self.free_at, loop.time()) + WORK_SECONDS
            loop.call_at(self.free_at, writer.write, line)


async def latencies(rate: int) -> list[float]:
    loop = asyncio.get_running_loop()
    server = await asyncio.start_server(Server().serve, "127.0.0.1", 0)
    reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
    start = time.monotonic()
    due = [start + request / rate for request in range(rate)]
    for moment in due:
        loop.call_at(moment, writer.write, b"ping\n")
    waits = []
    for moment in due:
        await reader.readline()
        waits.append(time.monotonic() - moment)
    writer.close()
    await writer.wait_closed()
    return waits


if __name__ == "__main__":
    p99 = statistics.quantiles(asyncio.run(latencies(int(sys.argv[1]))), n=100)[-1]
    print(f"{p99 * 1000:.1f}ms")
