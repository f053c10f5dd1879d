"""Checks the study's statistics against scikit-learn and SciPy, on the same numbers, ties included.

STATISTICS is the model crate's example of that name, which `cargo test --workspace` builds. Exits with 1 if any
statistic differs by more than 1e-12.

usage: evaluate_check.py STATISTICS
"""

import json
import subprocess
import sys
from typing import Any

import numpy as np
from scipy import stats
from sklearn import metrics

CASES = 400
TOLERANCE = 1e-12

Case = dict[str, Any]


def make_case(seed: int) -> Case:
    """From 2 to 3,000 rows, from all tied to none tied, on scales from conductance's derivatives to seconds."""
    random = np.random.default_rng(seed)
    rows = int(2 * 1500 ** random.random())
    labels = random.random(rows) < random.uniform(0.02, 0.6)
    labels[:2] = True, False
    signal = random.normal(size=rows) + labels * random.uniform(-2, 2)
    values = np.round(signal * [0, 0.5, 3, 1e9][seed % 4]) * random.choice([1e-20, 1, 1e7])
    return {
        "values": values.tolist(),
        "sizes": (np.arange(rows) % 2 + 2 * np.floor(np.exp(signal + random.normal(size=rows)))).tolist(),
        "labels": labels.tolist(),
        "bins": int(random.integers(2, 11)),
        "negative_weight": random.uniform(1, 10),
    }


def expected(case: Case) -> Case:
    values, labels = np.array(case["values"]), np.array(case["labels"])
    precision, recall, _ = metrics.precision_recall_curve(labels, values)
    weights = np.where(labels, 1, case["negative_weight"])
    weighted_precision, weighted_recall, _ = metrics.precision_recall_curve(labels, values, sample_weight=weights)
    f_measures = 2 * weighted_precision * weighted_recall / np.maximum(weighted_precision + weighted_recall, 1e-300)
    bins = ((stats.rankdata(values) - 0.5) * case["bins"] / len(values)).astype(int)
    return {
        "average precision": metrics.average_precision_score(labels, values),
        # scikit-learn's curve runs the other way, and ends at a point that is no cut.
        "precision": precision[-2::-1],
        "recall": recall[-2::-1],
        "best weighted F": f_measures.max(),
        "Spearman": stats.spearmanr(values, case["sizes"]).statistic if np.ptp(values) > 0 else None,
        "information gain": metrics.mutual_info_score(labels, bins) / np.log(2),
    }


def difference(ours: Any, theirs: Any) -> float:
    if ours is None or theirs is None or np.shape(ours) != np.shape(theirs):
        return 0 if ours is theirs else np.inf
    return float(np.max(np.abs(np.subtract(ours, theirs))))


def main(statistics: str) -> int:
    cases = [make_case(seed) for seed in range(CASES)]
    output = subprocess.check_output([statistics], input=json.dumps(cases), text=True)
    pairs = list(zip(json.loads(output), map(expected, cases), strict=True))
    worst = {name: np.max([difference(ours[name], theirs[name]) for ours, theirs in pairs]) for name in pairs[0][1]}
    for name, largest in worst.items():
        print(f"{name:<18} largest difference over {CASES} cases: {largest:.1e}")
    return 0 if all(largest <= TOLERANCE for largest in worst.values()) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
