"""Times `groundswell evaluate --only feature-sets` beside a peer, and on ten times the rows.

PEER is a script that runs the same protocol in scikit-learn on the features.csv it is given, and prints
{"auc": {"E1": ..., ...}}. Exits with 1 if a target is missed: each AUC within 0.03 of the peer's, at most
a third of its time, and at most fifteen times our own time for ten times the rows.

usage: evaluate.py GROUNDSWELL FEATURES.csv PEER [--auc-only]
"""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

# Where the groups E, N, G and C are in features.csv.
GROUPS = [range(3, 7), range(7, 17), range(17, 24), range(24, 32)]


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


def write_tenfold(features: Path, larger: Path) -> None:
    """Plain copies would be easy to tell apart, and make shallow trees. So each new row takes each group of
    features from another row with its label, and values of many-valued columns move by up to a tenth."""
    with features.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    by_label = {label: [row for row in rows if row[2] == label] for label in "01"}
    many_valued = {column for group in GROUPS for column in group if len({row[column] for row in rows}) > 100}
    chance = random.Random(0)
    with larger.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(header[: GROUPS[-1].stop])
        for number, row in enumerate(rows * 10):
            cells = [f"#{number}", *row[1:3]]
            for group in GROUPS:
                donor = chance.choice(by_label[row[2]])
                for column in group:
                    moves = column in many_valued
                    cells.append(str(float(donor[column]) * chance.uniform(0.9, 1.1)) if moves else donor[column])
            writer.writerow(cells)


def main(groundswell: str, features: Path, peer: str, auc_only: bool, scratch: Path) -> bool:
    seconds, auc = evaluate(groundswell, features, scratch / "once")
    peer_seconds, peer_output = timed([sys.executable, peer, features])
    peer_auc = json.loads(peer_output)["auc"]
    for name, theirs in peer_auc.items():
        print(f"{name:<8} AUC {auc[name]:.3f}, peer {theirs:.3f}")
    agrees = all(abs(auc[name] - theirs) <= 0.03 for name, theirs in peer_auc.items())
    if auc_only:
        return agrees

    write_tenfold(features, scratch / "tenfold.csv")
    tenfold_seconds, _ = evaluate(groundswell, scratch / "tenfold.csv", scratch / "tenfold")
    for clock, ours, peers, tenfold in zip(Seconds._fields, seconds, peer_seconds, tenfold_seconds, strict=True):
        print(f"{clock}: {ours:.1f} s, peer {peers:.1f} s: {ours / peers:.2f} of its time")
        print(f"{clock}: ten times the rows {tenfold:.1f} s: {tenfold / ours:.1f} times the time")
    return agrees and seconds.wall <= peer_seconds.wall / 3 and tenfold_seconds.wall <= 15 * seconds.wall


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as name:
        sys.exit(not main(sys.argv[1], Path(sys.argv[2]), sys.argv[3], "--auc-only" in sys.argv, Path(name)))
