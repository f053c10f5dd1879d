"""Times `evaluate` on a features.csv, and on eleven times as many rows like its own.

It fails if the larger table takes more than thirteen times the CPU. Both get the paper's protocol without repeats,
which small tables would otherwise be given.

usage: study_rows.py FEATURES.csv [RUNS]
"""

import csv
import random
import sys
import tempfile
from pathlib import Path

from harness import GROUNDSWELL, median, timed

TIMES_THE_ROWS = 11
MAX_TIMES_THE_CPU = 13

# Where the groups E, N, G and C are in features.csv.
GROUPS = [range(3, 7), range(7, 17), range(17, 24), range(24, 32)]


def write_larger(features: Path, larger: Path) -> None:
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
        for number, row in enumerate(rows * TIMES_THE_ROWS):
            cells = [f"#{number}", *row[1:3]]
            for group in GROUPS:
                donor = chance.choice(by_label[row[2]])
                for column in group:
                    moves = column in many_valued
                    cells.append(str(float(donor[column]) * chance.uniform(0.9, 1.1)) if moves else donor[column])
            writer.writerow(cells)


def main() -> None:
    features, runs = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 3
    with tempfile.TemporaryDirectory() as scratch:
        larger, out = Path(scratch) / "larger.csv", Path(scratch) / "out"
        write_larger(features, larger)
        flags = ["--only", "feature-sets,information-gain", "--repeats", "1", "--out", str(out)]
        small, large = (
            median([timed(GROUNDSWELL, "evaluate", table, *flags) for _ in range(runs)]) for table in (features, larger)
        )
    ratio = large.cpu_seconds / small.cpu_seconds
    print(f"as given          {small}\n{TIMES_THE_ROWS} times the rows {large}\nThat is {ratio:.1f} times the CPU")
    if ratio > MAX_TIMES_THE_CPU:
        sys.exit(f"That is more than {MAX_TIMES_THE_CPU}")


if __name__ == "__main__":
    main()
