"""Times inputs that nobody tuned for, per byte, beside the medium workload as `synth` writes it.

usage: corners.py WORLD
"""

import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
from harness import GROUNDSWELL, Argument, groundswell, median, timed, world

HUB_FOLLOWERS = 5_000_000
SMALL_FILES = 1_000

# Writes files into the second folder, given the medium workload's, and returns the flags that extract them.
Corner = Callable[[Path, Path], list[Argument]]


def table(folder: Path, name: str) -> pl.DataFrame:
    return pl.read_csv(folder / f"{name}.csv", infer_schema=name == "follows")


def rewritten(name: str, change: Callable[[pl.DataFrame], pl.DataFrame], *flags: Argument) -> Corner:
    def corner(medium: Path, scratch: Path) -> list[Argument]:
        change(table(medium, name)).write_csv(scratch / f"{name}.csv")
        for other in {"follows", "users", "posts"} - {name}:
            (scratch / f"{other}.csv").symlink_to(medium / f"{other}.csv")
        return [*world(scratch), *flags]

    return corner


def with_ids(style: str) -> Corner:
    def corner(_: Path, scratch: Path) -> list[Argument]:
        groundswell("synth", "--size", "medium", "--ids", style, "--out", scratch)
        return world(scratch)

    return corner


def hub(medium: Path, scratch: Path) -> list[Argument]:
    """User 1 has five million followers, every user among them, and is the first to post each hashtag."""
    users = table(medium, "users")["user"].cast(pl.Int64).to_numpy()
    followers = np.concatenate([users, 2 + np.arange(HUB_FOLLOWERS - len(users))])
    pl.DataFrame({"follower": followers, "followee": 1}).write_csv(scratch / "hub-follows.csv")
    posts = table(medium, "posts").with_columns(pl.col("hashtags").str.split(" ")).explode("hashtags")
    firsts = posts.drop_nulls("hashtags").group_by("hashtags").first()
    firsts.select("time", "hashtags", user=1).write_csv(scratch / "hub-posts.csv")
    return ["--follows", scratch / "hub-follows.csv", "--posts", scratch / "hub-posts.csv", *world(medium)]


def small_files(medium: Path, scratch: Path) -> list[Argument]:
    for name in ("follows", "posts"):
        rows = table(medium, name)
        (scratch / name).mkdir()
        for index, part in enumerate(rows.iter_slices(len(rows) // SMALL_FILES)):
            part.write_csv(scratch / name / f"{index:04}.csv")
    return ["--follows", scratch / "follows", "--users", medium / "users.csv", "--posts", scratch / "posts"]


def many_hashtags(posts: pl.DataFrame) -> pl.DataFrame:
    return posts.with_columns(hashtags="tag" + (pl.int_range(pl.len()).hash() % 100_000).cast(pl.String))


CORNERS: dict[str, Corner] = {
    "as made": lambda medium, _: world(medium),
    "follows shuffled": rewritten("follows", lambda rows: rows.sample(fraction=1, shuffle=True, seed=0)),
    "follows sorted by followee": rewritten("follows", lambda rows: rows.sort("followee")),
    "19-digit ids": with_ids("19-digit"),
    "DIDs": with_ids("did"),
    "a hub adopts every hashtag": hub,
    "posts in reverse order": rewritten("posts", pl.DataFrame.reverse),
    "100,000 rows at n 50": rewritten("posts", many_hashtags, "--predict-at", 50, "--keep-persistent"),
    "a thousand small files": small_files,
}


def input_bytes(flags: list[Argument]) -> int:
    paths = [path for path in map(Path, map(str, flags)) if path.exists()]
    return sum(file.stat().st_size for path in paths for file in (path.iterdir() if path.is_dir() else [path]))


def main(medium: Path) -> None:
    tuned = 0.0
    for label, corner in CORNERS.items():
        with tempfile.TemporaryDirectory() as name:
            flags = corner(medium, Path(name))
            cost = median([timed(GROUNDSWELL, "extract", *flags, "--out", name) for _ in range(3)])
            rows = json.loads(Path(name, "summary.json").read_text())["hashtags"]["rows"]
            tuned = tuned or cost.seconds / input_bytes(flags)
            ratio = cost.seconds / input_bytes(flags) / tuned
            print(f"{label:28}{cost.seconds:6.2f} s; {rows} rows; {ratio:.2f}x the time a byte", flush=True)
    with tempfile.TemporaryDirectory() as name:
        groundswell("synth", "--size", "tiny", "--out", name)
        command: list[Argument] = [GROUNDSWELL, "extract", *world(Path(name)), "--predict-at", 20, "--out", name]
        print(f"a tiny job: {1000 * median([timed(*command) for _ in range(21)]).seconds:.0f} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
