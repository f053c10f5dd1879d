"""What the speed benchmarks share: timing whole processes, and starting clusters."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

ROOT = Path(__file__).resolve().parents[2]
GROUNDSWELL = os.environ.get("GROUNDSWELL", str(ROOT / "target/release/groundswell"))

Argument = str | Path | int


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    # The peak without mapped files, which are page cache.
    peak_own_bytes: int

    def __str__(self) -> str:
        peaks = f"{self.peak_bytes / 1e9:.2f} GB at the peak, {self.peak_own_bytes / 1e9:.2f} GB without mapped files"
        return f"{self.seconds:7.2f} s, {self.cpu_seconds:7.2f} s of CPU, {peaks}"


def memory(pid: int, field: str = "RssAnon") -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith(field))


def timed(*command: Argument, stdin: IO[bytes] | None = None) -> Cost:
    began, own = time.perf_counter(), 0
    process = subprocess.Popen(list(map(str, command)), stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        own = max(own, memory(process.pid))
        time.sleep(min(0.02, (time.perf_counter() - began) / 100 + 0.001))
    if ended[1] and process.stderr:
        sys.exit(f"{command} failed:\n{process.stderr.read().decode()}")
    usage = ended[2]
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, own)


def groundswell(*arguments: Argument) -> str:
    return subprocess.check_output([GROUNDSWELL, *map(str, arguments)], text=True, stderr=subprocess.DEVNULL)


def median(costs: list[Cost]) -> Cost:
    return sorted(costs)[len(costs) // 2]


def world(folder: Path, prefix: str = "") -> list[Argument]:
    """The flags that name the three files of a world."""
    return [word for name in ("follows", "users", "posts") for word in (f"--{name}", f"{prefix}{folder}/{name}.csv")]


def warm(folder: Path) -> None:
    subprocess.run(["cat", *folder.glob("*.csv")], stdout=subprocess.DEVNULL, check=True)


class Server(NamedTuple):
    pid: int
    address: str
    log: Path

    def events(self, message: str) -> list[dict[str, Any]]:
        lines = [json.loads(line) for line in self.log.read_text().splitlines()]
        return [line for line in lines if line["message"] == message]

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def cluster(scratch: Path, workers: int, *flags: Argument) -> Iterator[tuple[Server, list[Server]]]:
    """A coordinator and its workers, as processes on loopback."""
    processes: list[subprocess.Popen[bytes]] = []

    def start(name: str, *arguments: Argument) -> Server:
        log = scratch / f"{name}.log"
        command = [GROUNDSWELL, *arguments, "--listen", "127.0.0.1:0", "--data", scratch / name, "--log-format", "json"]
        with log.open("w") as file:
            processes.append(subprocess.Popen(list(map(str, command)), stderr=file))
        server = Server(processes[-1].pid, "", log)
        while not (listening := server.events("listening")):
            if processes[-1].poll() is not None:
                sys.exit(log.read_text())
            time.sleep(0.02)
        return server._replace(address=listening[0]["address"])

    try:
        started = [start(f"worker-{index}", "worker", "--log-level", "debug") for index in range(workers)]
        addresses = ",".join(worker.address for worker in started)
        yield start("coordinator", "coordinator", "--workers", addresses, *flags), started
    finally:
        for process in processes:
            process.kill()
            process.wait()
