"""Runs 200 small jobs from 20 clients at once, while timing `groundswell status` and watching memory.

usage: service.py
"""

import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import cluster, groundswell, memory, world

JOBS, CLIENTS, WAVES = 200, 20, 3


def main(scratch: Path) -> None:
    groundswell("synth", "--size", "tiny", "--out", scratch / "world")

    def extract(job: int, *flags: str) -> bytes:
        out = scratch / f"out-{job}"
        groundswell("extract", *world(scratch / "world"), "--predict-at", 10 + job % 10, "--out", out, *flags)
        return (out / "features.csv").read_bytes()

    expected = [extract(job) for job in range(10)]
    with cluster(scratch, 3) as (coordinator, workers), ThreadPoolExecutor(CLIENTS) as clients:
        remote = ["--coordinator", coordinator.address]
        for _wave in range(WAVES):
            began, waits, peak = time.perf_counter(), [], 0
            jobs = [clients.submit(extract, job, *remote) for job in range(JOBS)]
            while not all(job.done() for job in jobs):
                asked = time.perf_counter()
                groundswell("status", *remote)
                waits.append(1000 * (time.perf_counter() - asked))
                peak = max(peak, memory(coordinator.pid))
                time.sleep(0.01)
            right = sum(job.result() == expected[index % 10] for index, job in enumerate(jobs))
            print(
                f"{right} of {JOBS} right in {time.perf_counter() - began:.1f} s; "
                f"{len(waits)} status commands, median {statistics.median(waits):.0f} ms, "
                f"99th percentile {statistics.quantiles(waits, n=100)[98]:.0f} ms; coordinator {peak / 1e6:.0f} MB "
                f"at the peak, largest worker {max(memory(worker.pid) for worker in workers) / 1e6:.0f} MB"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
