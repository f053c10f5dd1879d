"""Pushes a made-up world's first posts to boards over HTTP and over gRPC, in small and in large files.

One client sends each file once the one before is acknowledged, which is when it is on disk.

usage: push.py WORLD
"""

import http.client
import importlib
import itertools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import grpc
from harness import ROOT, cluster, groundswell

# The posts in a file, and how many files are sent.
SIZES = [(100, 1_000), (200_000, 20)]
SETTINGS = ["--horizon", "1h", "--predict-at", "10", "--viral-at", "50", "--memory", "1GiB"]


def files(posts: Path, rows: int, count: int) -> list[bytes]:
    with posts.open("rb") as file:
        header = next(file)
        return [header + b"".join(itertools.islice(file, rows)) for _ in range(count)]


def main(folder: Path, scratch: Path) -> None:
    protos = (ROOT / "proto").glob("groundswell/v1/*.proto")
    compiler = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT}/proto", f"--python_out={scratch}"]
    subprocess.run([*compiler, *protos], check=True)
    sys.path.insert(0, str(scratch))
    request = importlib.import_module("groundswell.v1.boards_pb2").PushPostsRequest

    with cluster(scratch, 1, "--http", "127.0.0.1:0", "--memory", "8GiB") as (coordinator, _):
        while not (page := coordinator.events("serving the page")):
            time.sleep(0.02)
        web = http.client.HTTPConnection(page[0]["url"].split("/")[2])
        channel = grpc.insecure_channel(coordinator.address)
        call: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary("/groundswell.v1.BoardService/PushPosts")

        def over_http(board: str, data: bytes) -> None:
            web.request("POST", f"/v1/boards/{board}/posts", data)
            response = web.getresponse()
            assert (answer := response.read()) and response.status == 200, answer

        def over_grpc(board: str, data: bytes) -> None:
            call(request(board=board, data=data).SerializeToString())

        pushes = itertools.product(SIZES, [("HTTP", over_http), ("gRPC", over_grpc)])
        for number, ((rows, count), (protocol, push)) in enumerate(pushes):
            board, all_data = f"board{number}", files(folder / "posts.csv", rows, count)
            groundswell("serve", "--coordinator", coordinator.address, "--name", board, "--source", "push", *SETTINGS)
            while len(coordinator.events("serving")) <= number:
                time.sleep(0.02)
            began = time.perf_counter()
            for data in all_data:
                push(board, data)
            each = (time.perf_counter() - began) / count
            print(f"{protocol}, {rows:,} posts: {1000 * each:.2f} ms a push, {rows / each:,.0f} posts a second")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(sys.argv[1]).resolve(), Path(name))
