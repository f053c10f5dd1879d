"""Measures the share of an extraction's CPU time that goes to the fold, which counts all posts on one thread.

It needs `perf`. The fold is all that the counting thread does from its first count to its last.

usage: fold.py WORLD
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import GROUNDSWELL, Argument, timed, warm, world

RUNS = 5
COUNTING = "Extraction::apply"


def share(folder: Path, scratch: Path) -> float:
    record: list[Argument] = ["perf", "record", "--freq", 2000, "--output", scratch / "samples"]
    warm(folder)
    timed(*record, GROUNDSWELL, "extract", *world(folder), "--out", scratch / "out")
    samples = subprocess.check_output(["perf", "script", "-i", scratch / "samples", "-F", "tid,ip,sym"], text=True)
    threads = [line.split()[0] for line in samples.splitlines()]
    counting = [index for index, line in enumerate(samples.splitlines()) if COUNTING in line]
    return threads[counting[0] : counting[-1] + 1].count(threads[counting[0]]) / len(threads)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        shares = [share(Path(sys.argv[1]).resolve(), Path(name)) for _ in range(RUNS)]
    print(f"the fold takes {statistics.median(shares):.1%} of the CPU time ({min(shares):.1%} to {max(shares):.1%})")
