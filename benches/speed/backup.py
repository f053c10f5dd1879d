"""Times a backup of a coordinator with the graph of a made-up world and a job's results, and its restore.

Beside them are a plain copy of the same folder with a sync, and how long the backup paused the queue. JOBS more small
jobs with results are in the journal, since the pause grows with the number of files.

usage: backup.py FOLDER [JOBS] [RUNS]
"""

import shutil
import sys
import tempfile
from pathlib import Path

from harness import GROUNDSWELL, Cost, cluster, groundswell, median, timed, world


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    jobs, runs = int(sys.argv[2]) if sys.argv[2:] else 200, int(sys.argv[3]) if sys.argv[3:] else 3
    with tempfile.TemporaryDirectory() as name, cluster(Path(name), 1, "--data-root", folder) as (coordinator, _):
        scratch, there = Path(name), ("--coordinator", coordinator.address)
        files = world(folder, "server:")
        groundswell("graph", "load", "world", *files[:4], *there)
        groundswell("extract", "--graph", "world", *files[4:], "--out", scratch / "results", *there)
        groundswell("synth", "--size", "tiny", "--out", scratch / "tiny")
        for _ in range(jobs):
            groundswell("extract", *world(scratch / "tiny"), "--predict-at", 20, "--out", scratch / "results", *there)

        costs: dict[str, list[Cost]] = {"backup": [], "restore": [], "cp and sync": []}
        backups, restored, copy = scratch / "backups", scratch / "restored", scratch / "copy"
        copy_and_sync = 'cp -r --reflink=never "$0" "$1" && sync -f "$1"'
        cpu_before = coordinator.cpu_seconds()
        for _ in range(runs):
            for made in (backups, restored, copy):
                shutil.rmtree(made, ignore_errors=True)
            costs["backup"].append(timed(GROUNDSWELL, "backup", "--out", backups, *there))
            costs["restore"].append(timed(GROUNDSWELL, "restore", backups, "--data", restored))
            costs["cp and sync"].append(timed("sh", "-c", copy_and_sync, restored, copy))

        snapshots = coordinator.events("took a snapshot")
        megabytes = sum(file.stat().st_size for file in backups.iterdir()) / 1e6
        print(f"{megabytes:.0f} MB in {snapshots[-1]['files']} files")
        for step, measured in costs.items():
            print(f"{step:12}{median(measured)}")
        pause, cpu = max(it["seconds"] for it in snapshots), (coordinator.cpu_seconds() - cpu_before) / runs
        print(f"The coordinator paused its queue for {pause * 1000:.0f} ms at most, and took {cpu:.2f} s of CPU.")


if __name__ == "__main__":
    main()
