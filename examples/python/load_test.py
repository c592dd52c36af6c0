"""A real and noisy probe: does a small local server keep up with so many requests a second?

It starts a web server with one worker, whose requests take 4 ms on average. It sends requests at
random moments for a second, and exits 0 if 95% of them were answered within 50 ms.
"""

import asyncio
import random
import sys
import time

MEAN_WORK, TEST_SECONDS, SLOW = 0.004, 1.0, 0.05


async def main(rate: float) -> None:
    worker = asyncio.Lock()

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await reader.readuntil(b"\r\n\r\n")
        async with worker:
            await asyncio.sleep(random.expovariate(1 / MEAN_WORK))
        writer.write(b"HTTP/1.0 204 No Content\r\n\r\n")
        writer.close()

    async def call(delay: float, port: int) -> float:
        await asyncio.sleep(delay)
        started = time.monotonic()
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(b"GET / HTTP/1.0\r\n\r\n")
        await reader.read()
        writer.close()
        return time.monotonic() - started

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        port = server.sockets[0].getsockname()[1]
        delays = [random.uniform(0, TEST_SECONDS) for _ in range(round(rate * TEST_SECONDS))]
        latencies = await asyncio.gather(*(call(delay, port) for delay in delays))
    sys.exit(sum(latency > SLOW for latency in latencies) > 0.05 * len(latencies))


if __name__ == "__main__":
    asyncio.run(main(float(sys.argv[1])))
