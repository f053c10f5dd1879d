"""The installed package, used as from a script. Run it with pytest, outside the checkout."""

import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from pathlib import Path

import numpy
import pandas
import polars
import pytest

import groundswell

BINARY = os.environ.get("GROUNDSWELL_BINARY", str(Path(sys.executable).with_name("groundswell")))
THRESHOLDS = {"predict_at": 20, "viral_at": 60}
QUICK = {"trees": 10, "folds": 3, "repeats": 1}
TOKEN = "a-token-for-the-test"


def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(scope="module")
def world(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("world")
    subprocess.run([BINARY, "synth", "--size", "tiny", "--out", folder], check=True)
    return folder


@pytest.fixture(scope="module")
def extraction(world: Path) -> groundswell.Extraction:
    return groundswell.extract(world / "posts.csv", world / "follows.csv", world / "users.csv", **THRESHOLDS)


@pytest.fixture
def coordinator(tmp_path: Path) -> Iterator[str]:
    servers = []

    def start(kind: str, *arguments: str) -> str:
        log = tmp_path / f"{kind}.log"
        with log.open("w") as file:
            command = [BINARY, kind, *arguments, "--listen", "127.0.0.1:0", "--data", str(tmp_path / kind)]
            servers.append(subprocess.Popen(command, stderr=file))
        until(lambda: "listening address=" in log.read_text())
        return re.findall(r"listening address=(\S+)", log.read_text())[0]

    try:
        yield start("coordinator", "--workers", start("worker"), "--admin-token", TOKEN)
    finally:
        for server in servers:
            server.kill()
            server.wait()


def test_frames_of_either_library_give_the_features_of_the_files(
    world: Path, extraction: groundswell.Extraction
) -> None:
    names = ["posts.csv", "follows.csv", "users.csv"]
    expected = (extraction.folder / "features.csv").read_bytes()
    posts, follows, users = (pandas.read_csv(world / name, dtype={"repost_of": "Int64"}) for name in names)
    posts["time"] = pandas.to_datetime(posts["time"], unit="s", utc=True).dt.tz_convert("Asia/Tokyo")
    posts["hashtags"] = [numpy.array(cell.split()) for cell in posts["hashtags"].fillna("")]
    from_pandas = groundswell.extract(posts.set_index("time"), [follows[:99], follows[99:]], users, **THRESHOLDS)
    assert (from_pandas.folder / "features.csv").read_bytes() == expected
    assert isinstance(from_pandas.features, pandas.DataFrame) and isinstance(posts["hashtags"][0], numpy.ndarray)

    lazy_posts, *graph = (polars.scan_csv(world / name, infer_schema_length=None) for name in names)
    lazy_posts = lazy_posts.with_columns(polars.from_epoch("time"), polars.col("hashtags").str.split(" "))
    from_polars = groundswell.extract(lazy_posts.collect(), *graph, **THRESHOLDS)
    assert (from_polars.folder / "features.csv").read_bytes() == expected
    assert from_polars.features["conductance"].to_list() == from_pandas.features["conductance"].to_list()


def test_a_run_gives_metrics_a_report_and_a_model(world: Path, tmp_path: Path) -> None:
    horizon = timedelta(days=2)
    run = groundswell.run(world / "posts.csv", out=tmp_path, horizon=horizon, model="paper", **THRESHOLDS, **QUICK)
    assert run.summary["settings"]["horizon_micros"] == horizon // timedelta(microseconds=1)
    assert run.feature_sets.set_index("features")["auc"]["E"] == run.metrics["feature_sets"]["E"]["auc"]
    assert len(run.scores) == len(run.features) and "Groundswell report" in run._repr_html_()
    forecast = groundswell.predict(world / "posts.csv", world / "follows.csv", model=run.model, all=True)
    assert len(forecast.predictions) > 0 and forecast.predictions["probability"].is_monotonic_decreasing


def test_a_column_of_ones_own_is_studied(extraction: groundswell.Extraction) -> None:
    features = extraction.features.assign(final_size=extraction.features["posts"])
    study = groundswell.evaluate(extraction.with_features(features), only=["feature-sets", "conductance"], **QUICK)
    assert [leak["column"] for leak in study.metrics["leaks"]] == ["final_size"]
    assert study.metrics["skipped"] == []


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_names_come_back_as_they_were(library: str) -> None:
    users = ["007", "=sum", "-x"]
    posts = pandas.DataFrame({"when": [1, 2, 3], "user": users, "hashtags": "tag"})
    explanation = groundswell.explain("#tag", posts, column={"time": "when"}, frames=library)
    assert list(explanation.adopters["user"]) == users and list(explanation.spread["posts"]) == [3]
    assert "3 posts" in groundswell.inspect(posts, column={"time": "when"}).text


def test_errors_carry_the_commands_message(world: Path) -> None:
    with pytest.raises(groundswell.InputError, match=r"posts-1\.parquet, row 2"):
        groundswell.extract(pandas.DataFrame({"time": ["1", "soon"], "user": "a", "hashtags": "b"}))
    with pytest.raises(groundswell.InputError, match="--predict-at"):
        groundswell.extract(world / "posts.csv", predict_a=5)


def test_a_cluster_gives_the_same_features(world: Path, extraction: groundswell.Extraction, coordinator: str) -> None:
    files = world / "posts.csv", world / "follows.csv", world / "users.csv"
    remote = groundswell.extract(*files, coordinator=coordinator, token=TOKEN, **THRESHOLDS)
    assert remote.features.equals(extraction.features)
    with pytest.raises(groundswell.InputError, match="token"):
        groundswell.extract(*files, coordinator=coordinator, **THRESHOLDS)


def test_ctrl_c_cancels_the_job(extraction: groundswell.Extraction, coordinator: str, tmp_path: Path) -> None:
    options = {"coordinator": coordinator, "token": TOKEN, "trees": 10_000, "repeats": 100, "progress": True}
    # A process that was started in the background inherits a SIGINT that is ignored.
    script = f"""import groundswell, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
groundswell.evaluate({str(extraction.folder)!r}, **{options!r})"""
    log = tmp_path / "script.log"
    with log.open("w") as file, subprocess.Popen([sys.executable, "-c", script], stderr=file) as process:
        try:
            until(lambda: "comparing feature sets" in log.read_text())
        finally:
            process.send_signal(signal.SIGINT)
    assert "is cancelled" in log.read_text() and log.read_text().endswith("KeyboardInterrupt\n")


def test_ids_that_pandas_made_floats_or_mixed_with_text_stay_ids(world: Path) -> None:
    posts = pandas.read_csv(world / "posts.csv")
    assert posts["repost_of"].dtype == "float64"
    posts["user"] = pandas.Series(
        [str(user) if row % 2 else user for row, user in enumerate(posts["user"])], dtype=object
    )
    features = [
        groundswell.extract(it, world / "follows.csv", predict_at=20).features for it in (posts, world / "posts.csv")
    ]
    pandas.testing.assert_frame_equal(*features)


def test_generated_grpc_code_is_found_beside_the_package(tmp_path: Path) -> None:
    (tmp_path / "groundswell/v1").mkdir(parents=True)
    (tmp_path / "groundswell/v1/jobs_pb2.py").write_text("print('generated')")
    script = "from groundswell import extract; from groundswell.v1 import jobs_pb2"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "generated\n"
