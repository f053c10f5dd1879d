"""Extracts features on a Groundswell cluster: uploads two files, follows the job, and fetches its results.

    pip install grpcio grpcio-tools
    python -m grpc_tools.protoc -I proto --python_out=. --grpc_python_out=. proto/groundswell/v1/*.proto
    PYTHONPATH=. python examples/client.py HOST:PORT follows.csv posts.csv PREDICT_AT OUT

For a cluster with TLS, set GROUNDSWELL_TLS_CA and GROUNDSWELL_TOKEN.
"""

import os
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path

import grpc
from groundswell.v1 import inputs_pb2, inputs_pb2_grpc, jobs_pb2, jobs_pb2_grpc, specs_pb2


def connect(address: str) -> grpc.Channel:
    if "GROUNDSWELL_TLS_CA" not in os.environ:
        return grpc.insecure_channel(address)
    tls = grpc.ssl_channel_credentials(Path(os.environ["GROUNDSWELL_TLS_CA"]).read_bytes())
    token = grpc.access_token_call_credentials(os.environ["GROUNDSWELL_TOKEN"])
    return grpc.secure_channel(address, grpc.composite_channel_credentials(tls, token))


def upload(channel: grpc.Channel, path: str) -> inputs_pb2.Input:
    def pieces() -> Iterator[inputs_pb2.UploadRequest]:
        with open(path, "rb") as file:
            while data := file.read(1 << 20):
                yield inputs_pb2.UploadRequest(data=data)
        yield inputs_pb2.UploadRequest(last=True)

    stored = inputs_pb2_grpc.UploadServiceStub(channel).Upload(pieces())
    return inputs_pb2.Input(upload_id=stored.upload_id, name=path)


def main(address: str, follows: str, posts: str, predict_at: str, out: str) -> None:
    channel = connect(address)
    jobs = jobs_pb2_grpc.JobServiceStub(channel)
    extract = specs_pb2.ExtractSpec(
        graph=specs_pb2.GraphChoice(files=specs_pb2.GraphFiles(follows=[upload(channel, follows)])),
        posts=[upload(channel, posts)],
        predict_at=int(predict_at),
    )
    # With a request id, a submission whose answer was lost can be sent again.
    request = jobs_pb2.SubmitJobRequest(request_id=str(uuid.uuid4()), spec=specs_pb2.JobSpec(extract=extract))
    job = jobs.SubmitJob(request).job

    for change in jobs.WatchJob(jobs_pb2.WatchJobRequest(id=job.id)):
        job = change.job
        print(jobs_pb2.JobState.Name(job.state), job.waiting_for or job.progress.step, file=sys.stderr)
    if job.state != jobs_pb2.JOB_STATE_SUCCEEDED:
        sys.exit(job.failure.message or "cancelled")

    files = dict.fromkeys(job.files, b"")
    for piece in jobs.FetchResults(jobs_pb2.FetchResultsRequest(id=job.id)):
        files[piece.file] += piece.data
    Path(out).mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        Path(out, Path(name).name).write_bytes(data)
    print(job.output)


if __name__ == "__main__":
    main(*sys.argv[1:])
