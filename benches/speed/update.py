"""Times a million changes to the graph of a made-up world, against loading it.

Half of the changes unfollow edges of the world, and half are new follows. One new follow in fifty is by a new user, so
that users are numbered anew. The follows are FOLDER/follows.csv, as `synth` writes them.

usage: update.py FOLDER [RUNS]
"""

import random
import shutil
import sys
import tempfile
from pathlib import Path

from harness import GROUNDSWELL, groundswell, median, timed

CHANGES = 1_000_000
HEADER_BYTES = len("follower,followee\n")
# Two ten-digit ids, a comma and a line end.
ROW_BYTES = 22


def write_changes(follows: Path, changes: Path) -> None:
    rng = random.Random(0)
    rows = (follows.stat().st_size - HEADER_BYTES) // ROW_BYTES
    with follows.open("rb", buffering=0) as file:

        def row(index: int) -> list[str]:
            file.seek(HEADER_BYTES + index * ROW_BYTES)
            return file.read(ROW_BYTES).decode().strip().split(",")

        sample = [row(index) for index in sorted(rng.sample(range(rows), CHANGES // 2))]
    lines = [f"{follower},{followee},unfollow\n" for follower, followee in sample]
    for index, (_, followee) in enumerate(sample):
        follower = index if index % 50 == 0 else rng.choice(sample)[0]
        lines.append(f"{follower},{followee},follow\n")
    rng.shuffle(lines)
    changes.write_text("follower,followee,action\n" + "".join(lines))


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*.gs?")) / 1e6


def main() -> None:
    follows, runs = Path(sys.argv[1]) / "follows.csv", int(sys.argv[2]) if sys.argv[2:] else 3
    with tempfile.TemporaryDirectory() as scratch:
        changes, data = Path(scratch) / "changes.csv", Path(scratch) / "data"
        write_changes(follows, changes)
        loads, updates = [], []
        for _ in range(runs):
            shutil.rmtree(data, ignore_errors=True)
            loads.append(timed(GROUNDSWELL, "graph", "load", "world", "--follows", follows, "--data", data))
            loaded = megabytes(data)
            updates.append(timed(GROUNDSWELL, "graph", "update", "world", "--follows", changes, "--data", data))
        load, update = median(loads), median(updates)
        print(f"load   {load}\nupdate {update}")
        time, cpu = update.seconds / load.seconds, update.cpu_seconds / load.cpu_seconds
        print(f"{time:.2f} of the time, {cpu:.2f} of the CPU")
        print(f"{loaded:.0f} MB on disk after the load, {megabytes(data):.0f} MB after the update")
        print(groundswell("graph", "list", "--data", data))


if __name__ == "__main__":
    main()
