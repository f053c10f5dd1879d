"""Measures the trend model: its skill, error, calibration and speed beside its peer on five real tasks, what a
graph adds on the demo's worlds, and how fast `watch` counts and `predict` ranks.

usage: trends.py GROUNDSWELL SHARED [--seeds N] [--no-timing]

SHARED is the folder with data/ and peers/forecast.py. It prints tables, and exits with 1 if an aim is missed.
"""

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

DAY = 86_400
TASKS = [
    ("congress", "posts.csv.zst", DAY, 5, 20),
    ("trolls", "posts.csv.zst", DAY, 5, 20),
    ("weibo", "posts.csv.zst", DAY // 8, 10, 100),
    ("links", "posts.csv.zst", DAY // 4, 5, 30),
    ("ciao", "posts.csv", 100 * DAY, 4, 12),
]
DEMO_WORLDS = 3
FEWEST_IN_A_BAND = 200
MEDIUM_POSTS = 14_000_000
RANKED = 100_000

Json = dict[str, Any]


@dataclass
class Runs:
    """What one program found with each seed, and the median of the seconds that it took."""

    findings: list[Json]
    seconds: float

    def mean(self, value: Callable[[Json], float]) -> float:
        return statistics.mean(map(value, self.findings))


def run(command: list[Any]) -> str:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


def repeat(once: Callable[[int], Json], seeds: int) -> Runs:
    findings, seconds = [], []
    for seed in range(seeds):
        start = time.perf_counter()
        findings.append(once(seed))
        seconds.append(time.perf_counter() - start)
    return Runs(findings, statistics.median(seconds))


def train(groundswell: Path, arguments: list[Any], seeds: int) -> Runs:
    def once(seed: int) -> Json:
        with tempfile.TemporaryDirectory() as out:
            run([groundswell, "train", *arguments, "--seed", seed, "--out", out])
            trend: Json = json.loads(Path(out, "metrics.json").read_text())["trend"]
            return trend

    return repeat(once, seeds)


def peer(script: Path, arguments: list[Any], seeds: int) -> Runs:
    return repeat(lambda seed: json.loads(run([sys.executable, script, *arguments, seed])), seeds)


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*names: str) -> None:
    row(*names)
    print("|---|" + "--:|" * (len(names) - 1))


def compare(name: str, ours: Runs, theirs: Runs, is_timed: bool, missed: list[str]) -> float:
    """Prints a task's row, notes the aims that it misses, and returns our skill over the peer's."""
    skill, peer_skill = ours.mean(lambda it: it["backtest"]["skill"]["model"]), theirs.mean(lambda it: it["lightgbm"])
    error = ours.mean(lambda it: it["backtest"]["error"]["model"])
    peer_error = theirs.mean(lambda it: it["lightgbm error"])
    coverage, speed = ours.mean(lambda it: it["backtest"]["coverage"]), theirs.seconds / ours.seconds
    found, peer_found = ours.findings[0], theirs.findings[0]
    pace, mastodon = max(found["backtest"]["skill"]["paces"]), found["backtest"]["skill"]["mastodon"]
    scores = (f"{value:.3f}" for value in (mastodon, pace, peer_skill, skill, peer_error, error))
    row(name, *scores, f"{coverage:.0%}", f"{theirs.seconds:.1f} s", f"{ours.seconds:.1f} s")
    counts = [found[key] for key in ("moments", "early", "early_take_offs")]
    aims = {
        "the same moments as the peer": all(
            # The peer does not normalise hashtags, so a few that Groundswell merges stay apart there.
            math.isclose(count, peer_found[key], rel_tol=1e-3)
            for count, key in zip(counts, ("moments", "early", "took off"), strict=True)
        ),
        "the same rivals as the peer": abs(mastodon - peer_found["mastodon"]) < 0.002
        and abs(pace - max(peer_found[key] for key in ("pace", "pace/4", "pace/16"))) < 0.002,
        "0.9 times the best pace": skill >= 0.9 * pace,
        "no more error than the peer": error <= peer_error,
        "an interval that holds 75 to 90%": 0.75 <= coverage <= 0.9,
        "3 times the peer's speed": speed >= 3 or not is_timed,
    }
    missed += [f"{name}: {aim}" for aim, is_met in aims.items() if not is_met]
    return skill / peer_skill


def calibration(all_runs: list[Runs], missed: list[str]) -> None:
    """Pools each band over the tasks, as a mean over the seeds."""
    pooled: dict[tuple[float, float], list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
    for runs in all_runs:
        for band in (band for found in runs.findings for band in found["backtest"]["calibration"]):
            for index, share in enumerate((1, band["forecast"], band["observed"])):
                pooled[band["from"], band["to"]][index] += share * band["moments"] / len(runs.findings)
    header("Probability", "Moments", "Forecast", "Took off")
    for (low, high), (moments, forecast, observed) in sorted(pooled.items()):
        row(f"{low:.1%} to {high:.1%}", f"{moments:,.0f}", f"{forecast / moments:.2%}", f"{observed / moments:.2%}")
        if moments >= FEWEST_IN_A_BAND and not 1 / 1.5 <= observed / forecast <= 1.5:
            missed.append(f"the band from {low:.1%} within a factor of 1.5")


def graph_gain(groundswell: Path, seeds: int, missed: list[str]) -> None:
    header("Demo world", "Best pace", "Posts alone", "With the graph")
    gains = []
    for world in range(1, DEMO_WORLDS + 1):
        with tempfile.TemporaryDirectory() as folder:
            run([groundswell, "synth", "--seed", world, "--out", folder])
            files = [word for name in ("posts", "follows", "users") for word in (f"--{name}", f"{folder}/{name}.csv")]
            runs = train(groundswell, files, seeds)
        alone = runs.mean(lambda it: it["backtest"]["skill"]["posts_alone"])
        both = runs.mean(lambda it: it["backtest"]["skill"]["model"])
        pace = max(runs.findings[0]["backtest"]["skill"]["paces"])
        row(f"seed {world}", f"{pace:.3f}", f"{alone:.3f}", f"{both:.3f}")
        gains.append(both / alone)
    print(f"\nThe graph adds {statistics.geometric_mean(gains) - 1:.0%} of skill.")
    if statistics.geometric_mean(gains) < 1.1:
        missed.append("10% more skill from the graph")


def timed(command: list[Any]) -> float:
    return repeat(lambda _: {"output": run(command)}, 3).seconds


def live_speed(groundswell: Path, missed: list[str]) -> None:
    """Times whole commands, reading included, with a model of the medium world."""
    with tempfile.TemporaryDirectory() as folder:
        posts, active, model = f"{folder}/posts.csv", Path(folder, "active.csv"), f"{folder}/model.gsm"
        run([groundswell, "synth", "--size", "medium", "--only", "posts", "--out", folder])
        run([groundswell, "train", "--posts", posts, "--out", folder])
        rate = MEDIUM_POSTS / timed([groundswell, "watch", "--posts", posts, "--model", model, "--alert-at", "10%"])

        run([groundswell, "synth", "--out", f"{folder}/demo"])
        run([groundswell, "train", "--posts", f"{folder}/demo/posts.csv", "--predict-at", 3, "--out", folder])
        rows = (f"{1_700_000_000 + post // 10},{post % 9973},h{post % RANKED}\n" for post in range(3 * RANKED))
        active.write_text("time,user,hashtags\n" + "".join(rows))
        seconds = timed([groundswell, "predict", "--posts", active, "--model", model, "--out", folder])
        ranked = len(Path(folder, "predictions.csv").read_text().splitlines()) - 1
    print(f"\n`watch` takes {rate:,.0f} posts a second, and `predict` ranks {ranked:,} hashtags in {seconds:.2f} s.")
    aims = {"a million posts a second": rate >= 1e6, "the ranking within a second": ranked == RANKED and seconds < 1}
    missed += [aim for aim, is_met in aims.items() if not is_met]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groundswell", type=Path)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--no-timing", action="store_true", help="let no aim depend on the time taken")
    options = parser.parse_args()

    missed: list[str] = []
    ratios, all_runs = [], []
    header("Posts", "Mastodon's rule", "Best pace", "Peer", "Ours", "Error: peer", "Error: ours", "In the interval",
           "Time: peer", "Time: ours")
    for name, file, horizon, n, m in TASKS:
        posts = options.shared / "data" / name / file
        settings = ["--horizon", horizon, "--predict-at", n, "--viral-at", m]
        ours = train(options.groundswell, ["--posts", posts, *settings], options.seeds)
        theirs = peer(options.shared / "peers/forecast.py", [posts, horizon, n, m], options.seeds)
        ratios.append(compare(name, ours, theirs, not options.no_timing, missed))
        all_runs.append(ours)
    print(f"\nSkill is {statistics.geometric_mean(ratios):.2f} times the peer's, as a geometric mean.\n")
    if statistics.geometric_mean(ratios) < 1.1:
        missed.append("1.1 times the peer's skill")
    calibration(all_runs, missed)
    print()
    graph_gain(options.groundswell, options.seeds, missed)
    if not options.no_timing:
        live_speed(options.groundswell, missed)
    for aim in missed:
        print(f"Missed: {aim}.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
