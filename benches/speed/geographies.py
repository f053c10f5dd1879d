"""Times `extract --infer-geography` with few geographies and with many.

usage: geographies.py WORLD

Seven users in ten get a geography at random, which is the worst case: real neighbours tend to share one.
"""

import random
import sys
import tempfile
from pathlib import Path

from harness import GROUNDSWELL, Argument, median, timed, warm


def main(world: Path, scratch: Path) -> None:
    warm(world)
    users = [line.partition(",")[0] for line in (world / "users.csv").read_text().splitlines()[1:]]
    extract: list[Argument] = [GROUNDSWELL, "extract", "--out", scratch / "out", "--users", scratch / "users.csv"]
    extract += ["--follows", world / "follows.csv", "--posts", world / "posts.csv"]
    for count in (20, 10_000):
        draw = random.Random(1)
        rows = (f"{user},place {draw.randrange(count)}\n" for user in users if draw.random() < 0.7)
        (scratch / "users.csv").write_text("user,geography\n" + "".join(rows))
        for name, flags in (("as given", []), ("inferred", ["--infer-geography"])):
            print(f"{count:6,} geographies, {name}: {median([timed(*extract, *flags) for _ in range(3)])}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(sys.argv[1]).resolve(), Path(name))
