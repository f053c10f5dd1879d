"""Measures a coordinator's memory under watches whose authors, locations and hashtags are ever new.

usage: watches.py [MILLIONS OF POSTS]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import GROUNDSWELL, Argument, cluster, groundswell, memory, world

TRENDS: list[Argument] = ["--horizon", "1h", "--predict-at", 10, "--viral-at", 50]


def write_posts(path: Path, count: int) -> None:
    with path.open("w") as file:
        file.write("time,user,hashtags,user_location\n")
        for post in range(count):
            hashtag = f"h{post // 5000}" if post % 100 == 0 else f"once{post}" if post % 4 == 0 else ""
            file.write(f"{1_700_000_000 + post // 100},u{post},{hashtag},Town {post}\n")


def measure(label: str, budget: str, watches: int, flags: list[Argument]) -> None:
    with tempfile.TemporaryDirectory() as name, cluster(Path(name), 1, "--memory", budget) as (coordinator, _):
        idle = peak = memory(coordinator.pid)
        command = [GROUNDSWELL, "watch", "--coordinator", coordinator.address, *map(str, flags)]
        quiet = subprocess.DEVNULL
        running = [subprocess.Popen(command, stdout=quiet, stderr=subprocess.PIPE, text=True) for _ in range(watches)]
        while any(watch.poll() is None for watch in running):
            peak = max(peak, memory(coordinator.pid))
            time.sleep(0.02)
        notes = [watch.communicate()[1] for watch in running]
        ended, forgot = sum(watch.returncode == 0 for watch in running), sum("forgets" in note for note in notes)
        refused = sum("is left of" in note for note in notes)
        print(
            f"{label}, {watches} at once in {budget}: {ended} ran, {forgot} forgot, {refused} were refused; "
            f"{idle >> 20} MiB idle and {peak >> 20} MiB at the peak"
        )


def main(scratch: Path, posts: int) -> None:
    groundswell("synth", "--size", "tiny", "--out", scratch)
    groundswell("extract", *world(scratch), "--predict-at", 10, "--viral-at", 40, "--out", scratch / "model")
    groundswell("train", scratch / "model", "--model", "paper", "--out", scratch / "model")
    write_posts(scratch / "stream.csv", posts)
    stream: list[Argument] = ["--posts", scratch / "stream.csv"]
    geography = [*world(scratch)[:4], "--model", scratch / "model/model.gsm"]
    for budget, watches in [("64MiB", 16), ("512MiB", 8)]:
        measure("trends", budget, watches, stream + TRENDS)
        measure("geography", budget, watches, stream + geography)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), int(float(sys.argv[1] if sys.argv[1:] else 4) * 1e6))
