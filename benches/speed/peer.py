"""Times `groundswell extract` beside a peer, embedded and through a cluster, and compares their features.

usage: peer.py WORLD PEER.py
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from harness import GROUNDSWELL, Argument, Cost, cluster, median, timed, warm, world

ROUNDS = 3


def assert_same_features(ours: Path, theirs: Path) -> int:
    """Holds our rows to the peer's, and returns how many those are."""
    expected = pl.read_csv(theirs, infer_schema_length=None)
    rows = pl.read_csv(ours, infer_schema_length=None).filter(pl.col("hashtag").is_in(expected["hashtag"].implode()))
    np.testing.assert_allclose(rows[expected.columns[1:]].to_numpy(), expected[:, 1:].to_numpy(), 1e-6, 1e-18)
    return len(expected)


def main(folder: Path, peer: str) -> None:
    with tempfile.TemporaryDirectory() as name, cluster(Path(name), 3, "--data-root", folder) as (coordinator, _):
        out, remote = Path(name), ["--coordinator", coordinator.address]
        commands: dict[str, list[Argument]] = {
            "peer": [sys.executable, peer, folder, 1500, 10000, out / "peer.csv"],
            "embedded": [GROUNDSWELL, "extract", *world(folder), "--out", out],
            "cluster, data root": [GROUNDSWELL, "extract", *world(folder, "server:"), "--out", out, *remote],
            "cluster, uploaded": [GROUNDSWELL, "extract", *world(folder), "--out", out, *remote],
        }
        costs: dict[str, list[Cost]] = {label: [] for label in commands}
        for _round in range(ROUNDS):
            for label, command in commands.items():
                warm(folder)
                costs[label].append(timed(*command))
        print(f"{assert_same_features(out / 'features.csv', out / 'peer.csv')} rows equal the peer's")

    theirs, ours = median(costs["peer"]), median(costs["embedded"])
    for label, all_costs in costs.items():
        times = ", ".join(f"{cost.seconds:.2f}" for cost in all_costs)
        print(f"{label:20}{median(all_costs)}; {median(all_costs).seconds / ours.seconds:.2f}x embedded ({times})")
    print(f"the peer takes {theirs.peak_bytes / ours.peak_bytes:.2f}x the memory")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2])
