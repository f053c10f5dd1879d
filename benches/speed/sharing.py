"""Times a small job on a cluster, alone and then beside each kind of large one.

usage: sharing.py MEDIUM_WORLD
"""

import gzip
import json
import os
import statistics
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness import Argument, cluster, groundswell, world

SECONDS_BESIDE = 10
LONGEST_DELAY = 1.0


class SlowBucket(BaseHTTPRequestHandler):
    """Has a gigabyte of follows under any key. It sends the first range at once, and the others at 40 kB a second."""

    SIZE, HEADER, ROWS = 1 << 30, b"follower,followee\n10,20\n", b"1,2\n" * 1024

    def begin(self, status: int, length: int, *headers: tuple[str, str]) -> None:
        self.send_response(status)
        for name, value in [("Content-Length", str(length)), ("ETag", '"1"'), *headers]:
            self.send_header(name, value)
        self.end_headers()

    def do_HEAD(self) -> None:
        self.begin(200, self.SIZE)

    def do_GET(self) -> None:
        if "Range" not in self.headers:
            return self.begin(403, 0)
        first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        self.begin(206, last + 1 - first, ("Content-Range", f"bytes {first}-{last}/{self.SIZE}"))
        try:
            for offset in range(first, last, len(self.ROWS)):
                self.wfile.write(self.ROWS if offset else self.HEADER + self.ROWS[len(self.HEADER) :])
                time.sleep(0.1 if first else 0)
        except ConnectionError:
            return None

    def log_message(self, *_: object, **__: object) -> None:
        pass


def large_jobs(medium: Path, scratch: Path) -> dict[str, list[Argument]]:
    with (medium / "follows.csv").open("rb") as follows:
        header, rows = follows.readline(), b"".join(follows.readlines(20 << 20))
    (scratch / "follows.csv.gz").write_bytes(gzip.compress(header) + gzip.compress(rows, 1) * 100)
    groundswell("extract", *world(scratch / "tiny"), "--predict-at", 2, "--viral-at", 4, "--out", scratch / "features")
    return {
        "a slow read from S3": ["graph", "load", "slow", "--follows", "s3://bucket/follows.csv"],
        "a large gzip": ["graph", "load", "packed", "--follows", f"server:{scratch}/follows.csv.gz"],
        "a study": ["evaluate", scratch / "features", "--trees", 2000, "--folds", 100, "--undersample", "none"],
        "a large extraction": ["extract", *world(medium, "server:"), "--infer-geography", "--predict-at", 50],
        "a board that retrains": ["serve", "--source", "demo"],
    }


def main(medium: Path, scratch: Path) -> None:
    bucket = ThreadingHTTPServer(("127.0.0.1", 0), SlowBucket)
    threading.Thread(target=bucket.serve_forever, daemon=True).start()
    os.environ.update(AWS_ENDPOINT_URL=f"http://127.0.0.1:{bucket.server_port}", AWS_SKIP_SIGNATURE="true")
    groundswell("synth", "--size", "tiny", "--out", scratch / "tiny")
    jobs = large_jobs(medium, scratch)

    with cluster(scratch, 2, "--data-root", f"{medium},{scratch}", "--allow-bucket", "bucket") as (coordinator, _):
        os.environ["GROUNDSWELL_COORDINATOR"] = coordinator.address

        def small_job() -> float:
            began = time.perf_counter()
            groundswell("extract", *world(scratch / "tiny"), "--predict-at", 20, "--out", scratch / "out")
            return time.perf_counter() - began

        def is_running(job: str) -> bool:
            state: str = json.loads(groundswell("status", job, "--json"))["state"]
            if state.endswith("FAILED"):
                sys.exit(groundswell("status", job))
            return state.endswith(("QUEUED", "RUNNING"))

        alone, delays = statistics.median(small_job() for _ in range(9)), []
        print(f"{'alone':30} median {alone:5.2f} s")
        for name, arguments in jobs.items():
            job, began, times = groundswell(*arguments, "--detach").strip(), time.perf_counter(), []
            while is_running(job) and time.perf_counter() - began < SECONDS_BESIDE:
                times.append(small_job())
            if is_running(job):
                groundswell("cancel", job)
            while is_running(job):
                time.sleep(0.1)
            median, longest = statistics.median(times), max(times)
            print(f"beside {name:23} median {median:5.2f} s, longest {longest:5.2f} s, of {len(times)}")
            delays.append(longest - alone)
    if max(delays) > LONGEST_DELAY:
        sys.exit(f"A small job was delayed by {max(delays):.2f} s, and the target is {LONGEST_DELAY} s.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(sys.argv[1]).resolve(), Path(name))
