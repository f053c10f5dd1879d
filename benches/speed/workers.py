"""Shows how work and storage divide among 1, 2, 4 and 8 worker processes.

usage: workers.py WORLD
"""

import json
import sys
import tempfile
from pathlib import Path

from harness import cluster, groundswell, world

JOBS = 3


def main(folder: Path) -> None:
    graph, posts = world(folder, "server:")[:4], world(folder, "server:")[4:]
    for count in (1, 2, 4, 8):
        with tempfile.TemporaryDirectory() as name, cluster(Path(name), count, "--data-root", folder) as servers:
            coordinator, workers = servers
            remote = ["--coordinator", coordinator.address]
            groundswell("graph", "load", "world", *graph, *remote)
            before = [server.cpu_seconds() for server in (coordinator, *workers)]
            for _job in range(JOBS):
                groundswell("extract", "--graph", "world", *posts, "--out", name, *remote)
            cpu = [(server.cpu_seconds() - then) / JOBS for server, then in zip((coordinator, *workers), before)]
            status = json.loads(groundswell("status", "--json", *remote))
            stored = [worker["stored_bytes"] for worker in status["workers"]]
            hashtags = JOBS * json.loads(Path(name, "summary.json").read_text())["hashtags"]["rows"]
            answers = [answer for worker in workers for answer in worker.events("answered")]
            sent = sum(answer["bytes"] for answer in answers)
            asked = sum(answer["span"]["query_bytes"] for answer in answers)
            print(
                f"{count} workers: the largest has {max(cpu[1:]):.2f} s of CPU and {max(stored) / 1e6:.1f} MB; "
                f"the coordinator {cpu[0]:.2f} s; for each hashtag {asked / hashtags / 1e3:.1f} kB out, "
                f"{sent / hashtags / 1e3:.1f} kB back"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
