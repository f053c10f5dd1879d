"""Times `groundswell evaluate --only feature-sets` beside a peer.

PEER is a script that runs the same protocol in scikit-learn on the features.csv it is given, and prints
{"auc": {"E1": ..., ...}}. Exits with 1 if a target is missed: each AUC within 0.03 of the peer's, and at most
a third of its time.

usage: evaluate.py GROUNDSWELL FEATURES.csv PEER [--auc-only]
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple


class Seconds(NamedTuple):
    wall: float
    cpu: float


def timed(command: list[str | Path]) -> tuple[Seconds, str]:
    start = os.times()
    output = subprocess.check_output(command, text=True)
    end = os.times()
    cpu = end.children_user + end.children_system - start.children_user - start.children_system
    return Seconds(end.elapsed - start.elapsed, cpu), output


def evaluate(groundswell: str, features: Path, out: Path) -> tuple[Seconds, dict[str, float]]:
    seconds, _ = timed([groundswell, "evaluate", features, "--only", "feature-sets", "--out", out])
    feature_sets = json.loads((out / "metrics.json").read_text())["feature_sets"]
    return seconds, {name: row["auc"] for name, row in feature_sets.items()}


def main(groundswell: str, features: Path, peer: str, auc_only: bool, scratch: Path) -> bool:
    seconds, auc = evaluate(groundswell, features, scratch / "once")
    peer_seconds, peer_output = timed([sys.executable, peer, features])
    peer_auc = json.loads(peer_output)["auc"]
    for name, theirs in peer_auc.items():
        print(f"{name:<8} AUC {auc[name]:.3f}, peer {theirs:.3f}")
    agrees = all(abs(auc[name] - theirs) <= 0.03 for name, theirs in peer_auc.items())
    if auc_only:
        return agrees

    for clock, ours, peers in zip(Seconds._fields, seconds, peer_seconds, strict=True):
        print(f"{clock}: {ours:.1f} s, peer {peers:.1f} s: {ours / peers:.2f} of its time")
    return agrees and seconds.wall <= peer_seconds.wall / 3


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as name:
        sys.exit(not main(sys.argv[1], Path(sys.argv[2]), sys.argv[3], "--auc-only" in sys.argv, Path(name)))
