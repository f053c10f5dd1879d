"""Loads, extracts and trains a trend model on made-up worlds of named sizes, with the follows piped in from `synth`.

Times are those of Groundswell's own process. With PEER.py, some rows are counted again by the peer, from
the posts of those hashtags and the follows of their authors.

usage: scale.py SIZE,... [PEER.py]
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from harness import GROUNDSWELL, groundswell, timed
from peer import assert_same_features

# Shards, spill and posts together, for each follow.
DISK_BYTES_EACH = 10
FOLLOWS = {"medium": 10**8, "large": 10**9, "paper": 35 * 10**8}
SAMPLED_ROWS = 8
HEADER = b"follower,followee\n"
# Two ten-digit ids, a comma and a line end.
ROW_BYTES = 22


def follows(size: str) -> subprocess.Popen[bytes]:
    command = [GROUNDSWELL, "synth", "--size", size, "--only", "follows", "--out", "-"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def recount(size: str, scratch: Path, peer: str) -> None:
    sample = scratch / "sample"
    sample.mkdir()
    shutil.copy(scratch / "users.csv", sample)
    hashtags = pl.read_csv(scratch / "features.csv")["hashtag"].sample(SAMPLED_ROWS, seed=0).str.slice(1).implode()
    posts = pl.scan_csv(scratch / "posts.csv", infer_schema=False).with_columns(pl.col("hashtags").str.split(" "))
    chosen = posts.explode("hashtags").filter(pl.col("hashtags").is_in(hashtags)).collect(engine="streaming")
    chosen.write_csv(sample / "posts.csv")

    # A superset of the authors' followers: rows pass by a hash of their followee's last eight digits.
    def hashes(text: bytes, offset: int, stride: int) -> np.ndarray:
        tails = np.ndarray(len(text) // stride, "<u8", text, offset, (stride,))
        return (tails * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(42)).view(np.int64)

    wanted = np.zeros(1 << 22, bool)
    wanted[hashes("".join(chosen.group_by("hashtags").head(1500)["user"]).encode(), 2, 10)] = True
    stream = follows(size).stdout
    assert stream and stream.read(len(HEADER)) == HEADER
    with (sample / "follows.csv").open("wb") as file:
        file.write(HEADER)
        while text := stream.read(ROW_BYTES << 14):
            file.write(np.frombuffer(text, f"V{ROW_BYTES}")[wanted[hashes(text, 13, ROW_BYTES)]].tobytes())
    timed(sys.executable, peer, sample, 1500, 10000, sample / "features.csv", "--keep-persistent")
    print(f"  {assert_same_features(scratch / 'features.csv', sample / 'features.csv')} rows equal the peer's recount")


def main(size: str, scratch: Path, peer: str | None) -> None:
    if shutil.disk_usage(scratch).free < FOLLOWS[size] * DISK_BYTES_EACH:
        sys.exit(f"{size} needs {FOLLOWS[size] * DISK_BYTES_EACH / 1e9:.0f} GB free in {scratch}")
    groundswell("synth", "--size", size, "--only", "users,posts", "--out", scratch)
    data = ["--data", str(scratch / "data")]
    command = [GROUNDSWELL, "graph", "load", "world", "--follows", "-", "--users", str(scratch / "users.csv"), *data]
    load = timed(*command, stdin=follows(size).stdout)
    command = [GROUNDSWELL, "extract", "--graph", "world", "--posts", str(scratch / "posts.csv"), *data]
    first, second = (timed(*command, "--out", scratch) for _ in range(2))
    trend = timed(GROUNDSWELL, "train", *command[2:], "--out", scratch / "trend")

    summary = json.loads((scratch / "summary.json").read_text())
    [graph] = json.loads(groundswell("graph", "list", "--json", *data))["graphs"]
    print(f"{size}: {graph['edges']:,} edges at {8 * graph['bytes'] / graph['edges']:.1f} bits each,", end=" ")
    print(f"{summary['hashtags']['seen']:,} hashtags, {summary['hashtags']['rows']:,} rows")
    print(f"  load           {load}; {1e9 * load.cpu_seconds / summary['graph']['rows']:.1f} ns of CPU a follow")
    for label, cost in (("first extract ", first), ("second extract", second), ("trend model   ", trend)):
        print(f"  {label} {cost}; {1e9 * cost.cpu_seconds / summary['posts']['rows']:.0f} ns of CPU a post", flush=True)
    if peer:
        shutil.rmtree(scratch / "data")
        recount(size, scratch, peer)


if __name__ == "__main__":
    for each in sys.argv[1].split(","):
        with tempfile.TemporaryDirectory() as name:
            main(each, Path(name), sys.argv[2] if len(sys.argv) > 2 else None)
