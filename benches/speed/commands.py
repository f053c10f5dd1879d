"""Times every command that reads posts, each against `extract` on the same files.

WORLD is a folder with posts.csv, and with follows.csv and users.csv if it has a graph. FLAGS go to `extract`, `run`
and `explain`. With EARLIER set to another binary, the commands that 0.1.0 had are timed with that one too.

usage: commands.py WORLD ROUNDS [FLAGS...]
"""

import csv
import os
import sys
import tempfile
from pathlib import Path

from harness import GROUNDSWELL, Argument, Cost, groundswell, median, timed, warm

IN_EARLIER_RELEASES = ["extract", "predict, forecaster", "predict, paper's forest", "run"]


def commands(folder: Path, scratch: Path, flags: list[str]) -> dict[str, list[Argument]]:
    """Each command's arguments, once the models that they need are trained."""
    posts: list[Argument] = ["--posts", folder / "posts.csv"]
    graph: list[Argument] = []
    for name in ("follows", "users"):
        graph += [f"--{name}", folder / f"{name}.csv"] if (folder / f"{name}.csv").exists() else []
    groundswell("extract", *posts, *graph, *flags, "--out", scratch / "features")
    with (scratch / "features/features.csv").open(newline="", encoding="utf-8") as file:
        hashtag = max(csv.DictReader(file), key=lambda row: int(row["posts"]))["hashtag"]

    found: dict[str, list[Argument]] = {"extract": ["extract", *posts, *graph, *flags]}
    for kind, label in (("forecaster", "forecaster"), ("paper", "paper's forest")) if graph else ():
        groundswell("train", scratch / "features", "--model", kind, "--out", scratch / kind)
        found[f"predict, {label}"] = ["predict", *posts, *graph, "--model", scratch / kind / "model.gsm"]
    groundswell("train", *posts, *graph, "--out", scratch / "trend")
    return found | {
        "predict, trend model": ["predict", *posts, "--model", scratch / "trend/model.gsm"],
        "predict, trend model and graph": ["predict", *posts, *graph, "--model", scratch / "trend/model.gsm"],
        "predict, no model": ["predict", *posts],
        "train --posts": ["train", *posts],
        "explain": ["explain", hashtag, *posts, *graph, *flags],
        "run": ["run", *posts, *graph, *flags],
    }


def main(folder: Path, rounds: int, flags: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        lines: dict[str, list[Argument]] = {}
        for label, arguments in commands(folder, scratch, flags).items():
            lines[label] = [GROUNDSWELL, *arguments]
            if "EARLIER" in os.environ and label in IN_EARLIER_RELEASES:
                lines[f"{label}, earlier"] = [os.environ["EARLIER"], *arguments]
        costs: dict[str, list[Cost]] = {label: [] for label in lines}
        for _round in range(rounds):
            for number, (label, line) in enumerate(lines.items()):
                warm(folder)
                costs[label].append(timed(*line, "--out", scratch / str(number)))
    for label, all_costs in costs.items():
        cost = median(all_costs)
        print(f"{label:34}{cost}; {cost.seconds / median(costs['extract']).seconds:.2f}x extract")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]), sys.argv[3:])
