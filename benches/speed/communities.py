"""Times what --communities adds to an extraction of a made-up world, against loading its graph.

It fails if that is more than five times the load. The files are those that `synth` writes to FOLDER.

usage: communities.py FOLDER [RUNS]
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from harness import GROUNDSWELL, Argument, median, timed, warm

MOST_LOADS = 5


def main() -> None:
    folder, runs = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 3
    warm(folder)
    with tempfile.TemporaryDirectory() as scratch:
        data, out = Path(scratch) / "data", Path(scratch) / "out"
        graph: list[Argument] = ["--follows", folder / "follows.csv", "--users", folder / "users.csv"]
        extract: list[Argument] = ["extract", "--graph", "world", "--posts", folder / "posts.csv", "--out", out]
        costs = []
        for _ in range(runs):
            shutil.rmtree(data, ignore_errors=True)
            commands: list[list[Argument]] = [["graph", "load", "world", *graph], extract, [*extract, "--communities"]]
            costs.append([timed(GROUNDSWELL, *command, "--data", data) for command in commands])
        found = json.loads((out / "summary.json").read_text())["communities"]
    load, plain, flagged = (median(list(column)) for column in zip(*costs, strict=True))
    print(f"graph load            {load}\nextract               {plain}\nextract --communities {flagged}\n{found}")
    time = (flagged.seconds - plain.seconds) / load.seconds
    cpu = (flagged.cpu_seconds - plain.cpu_seconds) / load.cpu_seconds
    print(f"Communities take {time:.2f} times the load's time, and {cpu:.2f} times its CPU")
    if time > MOST_LOADS:
        sys.exit(f"That is more than {MOST_LOADS}")


if __name__ == "__main__":
    main()
