"""Measures a board on loopback: `load` for the list under a flood of posts, `month` for memory and disk.

Each ends by killing the board with -9 and timing its restart.
"""

import argparse
import asyncio
import http.client
import json
import multiprocessing
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.synchronize import Event
from pathlib import Path
from typing import Any, NamedTuple

GROUNDSWELL = os.environ.get("GROUNDSWELL", str(Path(__file__).resolve().parents[1] / "target/release/groundswell"))
SETTINGS = ["--horizon", "1h", "--predict-at", "10", "--viral-at", "50"]
START = 1_700_000_000
# Bluesky's size: so many posts in each second of the stream's own time.
RATE = 100
DAY = 86_400
MIB = 1 << 20


class Board(NamedTuple):
    pid: int
    address: str


@contextmanager
def serving(folder: str, memory: str) -> Iterator[Board]:
    """A board that is killed with -9 at the end."""
    command = [GROUNDSWELL, "serve", "--source", "push", "--data", folder, "--http", "127.0.0.1:0", *SETTINGS]
    command += ["--memory", memory, "--log-level", "error"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield Board(process.pid, process.stdout.readline().split("/")[2])
        finally:
            process.kill()


def call(board: Board, path: str = "", body: bytes | None = None) -> Any:
    connection = http.client.HTTPConnection(board.address, timeout=120)
    connection.request("POST" if body else "GET", f"/v1/boards/main{path}", body)
    response = connection.getresponse()
    answer = json.load(response)
    connection.close()
    assert response.status == 200, answer
    return answer


def memory_mib(board: Board, field: str) -> int:
    lines = Path(f"/proc/{board.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) // 1024


class Stream:
    """Files of posts with ids. A quarter have a hashtag: a lasting one, a passing one, or one never seen before.

    Half of the authors are never seen again. Making each file anew would take longer than counting it, so
    each is one of a few templates. In a template, @ stands for the number of the file, and % for a number that
    changes about every two hours.
    """

    def __init__(self, seconds: int) -> None:
        """`seconds` is the length of a file: 100 or 1,000."""
        self.seconds = seconds
        self.templates = [self.template(random.Random(seed)) for seed in range(36_000 // seconds // 9 + 1)]

    def template(self, chance: random.Random) -> bytes:
        rows = ["id,time,user,hashtags"]
        for post in range(self.seconds * RATE):
            size, kind = int(chance.paretovariate(0.6)), chance.random()
            hashtag = "" if kind > 0.25 else f"h{size}" if kind > 0.1 else f"p%x{size}" if kind > 0.03 else f"n@x{post}"
            author = f"u{chance.randrange(1_000_000)}" if post % 2 else f"n@x{post}"
            rows.append(f"@{post:06},@{post // RATE:0{len(str(self.seconds)) - 1}},{author},{hashtag}")
        return "\n".join(rows).encode() + b"\n"

    def file(self, number: int) -> bytes:
        template = self.templates[number % len(self.templates)]
        passing = b"%d" % (number * self.seconds // 7000)
        return template.replace(b"@", b"%d" % (START // self.seconds + number)).replace(b"%", passing)


def restart(folder: str, memory: str, posts: int) -> None:
    began = time.perf_counter()
    with serving(folder, memory) as board:
        call(board, "/trends")
        took = time.perf_counter() - began
        assert call(board)["board"]["counts"]["posts"] == posts
        peak = memory_mib(board, "VmHWM")
        print(f"Restart after kill -9: the list in {took:.2f} s, with all {posts:,} posts; {peak} MiB at the peak")


def month(folder: str, options: argparse.Namespace) -> int:
    stream, began, files = Stream(1000), time.perf_counter(), 0
    with serving(folder, options.memory) as board:
        print("day  seconds  MiB now  MiB peak  MiB disk  hashtags  forgotten")
        for day in range(1, options.days + 1):
            while files * stream.seconds < day * DAY and time.perf_counter() - began < options.seconds:
                call(board, "/posts", stream.file(files))
                files += 1
            state, took = call(board)["board"], time.perf_counter() - began
            counts, now, peak = state["counts"], memory_mib(board, "VmRSS"), memory_mib(board, "VmHWM")
            print(
                f"{files * stream.seconds / DAY:4.1f} {took:7.0f} {now:8} {peak:9} {state['disk_bytes'] // MIB:9}"
                f" {counts['hashtags']:9,} {counts['forgotten_hashtags']:10,}",
                flush=True,
            )
            if took >= options.seconds:
                break
        return int(counts["posts"])


def push_steadily(board: Board, stream: Stream, first: int, rate: int, stop: Event) -> None:
    began, files = time.perf_counter(), 0
    while not stop.wait(began + files * stream.seconds * RATE / rate - time.perf_counter()):
        call(board, "/posts", stream.file(first + files))
        files += 1


async def read_steadily(board: Board, rate: int, seconds: float, connections: int = 50) -> list[float]:
    """Latencies, each from when its request was due, so that a stall counts against every request that it delays."""
    host, port = board.address.split(":")
    request = f"GET /v1/boards/main/trends HTTP/1.1\r\nHost: {board.address}\r\n\r\n".encode()
    began, latencies = time.perf_counter() + 0.2, []

    async def read(first: int) -> None:
        reader, writer = await asyncio.open_connection(host, port, limit=MIB)
        for number in range(first, int(rate * seconds), connections):
            due = began + number / rate
            if time.perf_counter() > began + seconds:
                break
            await asyncio.sleep(due - time.perf_counter())
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 200")
            await reader.readexactly(int(head.split(b"content-length: ")[1].split(b"\r")[0]))
            latencies.append(time.perf_counter() - due)
        writer.close()

    await asyncio.gather(*map(read, range(connections)))
    return sorted(latencies)


def load(folder: str, options: argparse.Namespace) -> int:
    stream, stop = Stream(100), multiprocessing.Event()
    with serving(folder, options.memory) as board:
        # Enough hours for a model, so that the rows are whole and retraining is part of the load.
        warm_up = 8 * 3600 // stream.seconds
        for number in range(warm_up):
            call(board, "/posts", stream.file(number))
        pusher = multiprocessing.Process(target=push_steadily, args=(board, stream, warm_up, options.posts, stop))
        before, began = call(board)["board"]["counts"]["posts"], time.perf_counter()
        pusher.start()
        latencies = asyncio.run(read_steadily(board, options.reads, options.seconds))
        stop.set()
        pusher.join()
        posts, took = int(call(board)["board"]["counts"]["posts"]), time.perf_counter() - began
        median, tail, worst = (1000 * latencies[int(share * (len(latencies) - 1))] for share in (0.5, 0.99, 1))
        rows, models = len(call(board, "/trends")["hashtags"]), len(call(board, "/record")["retrainings"])
        print(f"{(posts - before) / took:,.0f} posts and {len(latencies) / options.seconds:,.0f} lists a second")
        print(f"{rows} rows each: median {median:.1f} ms, 99th percentile {tail:.1f} ms, worst {worst:.0f} ms")
        print(f"{models} retrainings; load average {os.getloadavg()[0]:.1f}")
        return posts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["load", "month"])
    parser.add_argument("--memory", default="2GiB")
    parser.add_argument("--seconds", type=float, help="the time limit: 30 for load, and 1,200 for month")
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--posts", type=int, default=50_000, help="pushed each second, under load")
    parser.add_argument("--reads", type=int, default=5_000, help="lists fetched each second, under load")
    options = parser.parse_args()
    measure, seconds = (load, 30) if options.measure == "load" else (month, 1200)
    options.seconds = options.seconds or seconds
    with tempfile.TemporaryDirectory() as folder:
        restart(folder, options.memory, measure(folder, options))


if __name__ == "__main__":
    main()
