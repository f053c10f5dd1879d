"""Backtests the forecaster, the paper's forest and the pace ranking, and prints the table in docs/nth-post.md.

DATA holds the folders ciao, android, christianity and pheme. Exits with 1 unless, over the four main tasks,
the forecaster's mean AUC is at least 1.5 times that of the paper's forest and above that of pace.

usage: forecast.py GROUNDSWELL DATA
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

SEEDS = range(5)
CONTENDERS = ["paper", "pace", "forecaster"]


class Task(NamedTuple):
    """`posts` is a file under DATA, or else a made-up world's size and seed."""

    posts: str
    n: int
    m: int
    horizon: str


MAIN = [
    Task("ciao/posts.csv", 10, 18, "327d"),
    Task("ciao/posts.csv", 20, 33, "326d"),
    Task("android/posts.csv", 10, 19, "251d"),
    Task("christianity/posts.csv", 10, 15, "199d"),
]

OTHERS = [
    Task("ciao/posts.csv", 6, 12, "100d"),
    Task("ciao/posts.csv", 25, 60, "500d"),
    Task("ciao/posts.csv", 40, 55, "180d"),
    Task("android/posts.csv", 6, 12, "200d"),
    Task("android/posts.csv", 18, 27, "200d"),
    Task("christianity/posts.csv", 6, 9, "150d"),
    Task("pheme/threads.csv", 30, 200, "3h"),
    Task("demo 1", 50, 200, "3d"),
    Task("demo 2", 25, 150, "1d"),
    Task("demo 3", 25, 150, "3d"),
]


def run(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True, capture_output=True)


def backtests(groundswell: str, data: Path, task: Task, scratch: Path) -> list[float]:
    """Prints a task's row, and returns each contender's mean AUC over the seeds."""
    posts = data / task.posts
    if " " in task.posts:
        size, seed = task.posts.split()
        run(groundswell, "synth", "--size", size, "--seed", seed, "--out", scratch)
        posts = scratch / "posts.csv"
    method = ["--predict-at", task.n, "--viral-at", task.m, "--horizon", task.horizon]
    files = ["--follows", posts.with_name("follows.csv"), "--posts", posts]
    run(groundswell, "extract", *files, *method, "--out", scratch)
    results = []
    for number in SEEDS:
        run(groundswell, "evaluate", scratch, "--only", "backtest", "--seed", number, "--out", scratch)
        results.append(json.loads((scratch / "metrics.json").read_text())["backtest"])

    aucs = [fmean(result[name]["auc"] for result in results) for name in CONTENDERS]
    low, high = (fmean(result["gain_over_pace"][end] for result in results) for end in ["low", "high"])
    name = task.posts.removesuffix("/posts.csv")
    counts = f"{results[0]['positives']} of {results[0]['rows']}"
    cells = " | ".join(f"{auc:.3f}" for auc in aucs)
    print(f"| {name} | {task.n} | {task.m} | {task.horizon} | {counts} | {cells} | {low:+.3f} to {high:+.3f} |")
    return aucs


def table(groundswell: str, data: Path, tasks: list[Task]) -> list[float]:
    print("| Posts | n | M | Horizon | Took off | Paper's forest | Pace | Forecaster | Gain over pace |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        rows = [backtests(groundswell, data, task, Path(scratch)) for task in tasks]
    means = [fmean(column) for column in zip(*rows, strict=True)]
    print("| **Mean** | | | | | " + " | ".join(f"**{mean:.3f}**" for mean in means) + " | |\n")
    return means


def main(groundswell: str, data: Path) -> int:
    paper, pace, forecaster = table(groundswell, data, MAIN)
    table(groundswell, data, OTHERS)
    print(f"On the main tasks: {forecaster / paper:.2f} times the paper's forest, {forecaster - pace:+.4f} over pace")
    return 0 if forecaster >= 1.5 * paper and forecaster > pace else 1


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
