"""Times `groundswell watch` on a world that `synth` made: posts a second, and how soon alerts come.

The posts go in through a pipe twice: as fast as they are taken, and then at a steady 500,000 a second. An
alert's delay runs from when its nth post was due to be written, so falling behind counts, until its line
is read. Exits with 1 if the first is below 500,000 a second or the 99th percentile is above 50 ms.

usage: watch.py GROUNDSWELL WORLD [MORE ARGUMENTS FOR WATCH]
"""

import json
import math
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

N = 1500
RATE = 500_000
LONGEST_DELAY = 0.050
POSTS_IN_A_WRITE = 500


def split_into_writes(posts: Path) -> tuple[list[bytes], dict[str, int], int]:
    """The file as writes, the write that holds each hashtag's nth post, and the number of posts."""
    writes: list[bytes] = []
    nth_in: dict[str, int] = {}
    counts: Counter[bytes] = Counter()
    total = 0
    with posts.open("rb") as file:
        lines = [file.readline()]
        column = lines[0].split(b",").index(b"hashtags")
        for line in file:
            total += 1
            lines.append(line)
            for hashtag in set(line.split(b",")[column].split()):
                counts[hashtag] += 1
                if counts[hashtag] == N:
                    nth_in["#" + hashtag.decode()] = len(writes)
            if total % POSTS_IN_A_WRITE == 0:
                writes.append(b"".join(lines))
                lines = []
    return [*writes, b"".join(lines)], nth_in, total


def watch(command: list[str], writes: list[bytes], between_writes: float) -> tuple[float, dict[str, float]]:
    """Returns the seconds from the first write to the end, and when each alert came."""
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)
    stdin, stdout, stderr = process.stdin, process.stdout, process.stderr
    assert stdin and stdout and stderr
    if not any(line.startswith(b"Watching") for line in stderr):
        sys.exit(f"{' '.join(command)} failed")
    start = time.perf_counter()

    def feed() -> None:
        for number, data in enumerate(writes):
            if (wait := start + number * between_writes - time.perf_counter()) > 0:
                time.sleep(wait)
            stdin.write(data)
            stdin.flush()
        stdin.close()

    threading.Thread(target=feed).start()
    came = {json.loads(line)["hashtag"]: time.perf_counter() - start for line in stdout}
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(stderr.read().decode())
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{len(came)} alerts in {seconds:.1f} s; with loading, {cpu:.1f} s of CPU and {usage.ru_maxrss >> 10} MiB")
    return seconds, came


def main(groundswell: str, world: Path, more: list[str]) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        follows = ["--follows", str(world / "follows.csv")]
        extract = [groundswell, "extract", *follows, "--posts", str(world / "posts.csv"), "--predict-at", str(N)]
        subprocess.run([*extract, "--out", scratch], check=True, capture_output=True)
        subprocess.run([groundswell, "train", scratch, "--out", scratch], check=True, capture_output=True)
        command = [groundswell, "watch", *follows, "--model", f"{scratch}/model.gsm", *more]
        writes, nth_in, posts = split_into_writes(world / "posts.csv")
        seconds, _ = watch([*command, "--state", f"{scratch}/fast"], writes, 0)
        _, came = watch([*command, "--state", f"{scratch}/steady"], writes, POSTS_IN_A_WRITE / RATE)

    delays = sorted(when - nth_in[hashtag] * POSTS_IN_A_WRITE / RATE for hashtag, when in came.items())
    median, tail, longest = (delays[math.ceil(share * len(delays)) - 1] for share in [0.5, 0.99, 1])
    print(f"{posts / seconds:,.0f} posts a second")
    print(f"at {RATE:,} a second: median {median * 1e3:.1f} ms, 99% {tail * 1e3:.1f} ms, all {longest * 1e3:.1f} ms")
    return 0 if posts / seconds >= RATE and tail <= LONGEST_DELAY else 1


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:]))
