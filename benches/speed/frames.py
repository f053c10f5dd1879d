"""Times the Python package's `extract` and `predict` on paths and on frames, against the commands.

It needs the package, Polars and pandas.

usage: frames.py WORLD [N M]
"""

import statistics
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import polars as pl
from harness import GROUNDSWELL, timed, warm, world

import groundswell

RUNS = 3
LOADERS: dict[str, Callable[[Path], Any]] = {"paths": Path, "Polars": pl.read_csv, "pandas": pd.read_csv}


def report(folder: Path, label: str, call: Callable[[], object]) -> None:
    seconds = timeit.repeat(call, setup=lambda: warm(folder), number=1, repeat=RUNS)
    print(f"{label:20}{statistics.median(seconds):7.2f} s", flush=True)


def time_calls(folder: Path, label: str, predict_at: int, viral_at: int) -> None:
    posts, follows, users = (LOADERS[label](folder / f"{name}.csv") for name in ("posts", "follows", "users"))
    options: dict[str, Any] = {"predict_at": predict_at, "viral_at": viral_at}
    report(folder, f"extract, {label}", lambda: groundswell.extract(posts, follows, users, **options).features)
    report(folder, f"predict, {label}", lambda: groundswell.predict(posts).predictions)


def main(folder: Path, predict_at: int = 1500, viral_at: int = 10000) -> None:
    with tempfile.TemporaryDirectory() as out:
        flags = [*world(folder), "--predict-at", predict_at, "--viral-at", viral_at, "--out", out]
        posts = folder / "posts.csv"
        report(folder, "extract, command", lambda: timed(GROUNDSWELL, "extract", *flags))
        report(folder, "predict, command", lambda: timed(GROUNDSWELL, "predict", "--posts", posts, "--out", out))
    for label in LOADERS:
        time_calls(folder, label, predict_at, viral_at)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), *map(int, sys.argv[2:]))
