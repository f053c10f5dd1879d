"""Times `predict --state` on a made-up world's posts, and on their first tenth, with either kind of model.

usage: state.py WORLD [RUNS]
"""

import itertools
import sys
import tempfile
from pathlib import Path

from harness import GROUNDSWELL, Argument, Cost, groundswell, median, timed, warm

SHARE = 10


def main(folder: Path, runs: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch, posts = Path(name), folder / "posts.csv"
        with posts.open("rb") as whole, (scratch / "first.csv").open("wb") as first:
            rows = sum(1 for _ in whole) - 1
            whole.seek(0)
            first.writelines(itertools.islice(whole, 1 + rows // SHARE))
        data: list[Argument] = ["--data", scratch / "data"]
        groundswell(
            "graph", "load", "world", "--follows", folder / "follows.csv", "--users", folder / "users.csv", *data
        )
        graph: list[Argument] = ["--graph", "world", *data]
        groundswell("extract", "--posts", posts, *graph, "--out", scratch / "features")
        groundswell("train", scratch / "features", "--out", scratch / "forecaster")
        groundswell("train", "--posts", posts, "--out", scratch / "trend")

        def from_nothing(kind: str, file: Path) -> Cost:
            warm(file.parent)
            with tempfile.TemporaryDirectory() as state:
                model: list[Argument] = ["--model", scratch / kind / "model.gsm", *(graph if kind != "trend" else [])]
                return timed(
                    GROUNDSWELL, "predict", "--posts", file, *model, "--state", state, "--out", scratch / "out"
                )

        for kind in ("forecaster", "trend"):
            few, many = (
                median([from_nothing(kind, file) for _ in range(runs)]) for file in (scratch / "first.csv", posts)
            )
            print(f"{kind}\n  a tenth {few}\n  all     {many}; {many.cpu_seconds / few.cpu_seconds:.1f}x the CPU")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]) if len(sys.argv) > 2 else 3)
