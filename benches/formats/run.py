"""Times Groundswell's reading of each format beside Polars and DuckDB, and prints a Markdown table."""

import argparse
import resource
import subprocess
from collections.abc import Callable
from pathlib import Path

import files
import peers

ROOT = Path(__file__).resolve().parents[2]


def cpu_seconds() -> float:
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def best_of(runs: int, work: Callable[[], object]) -> float:
    """The least CPU time, which other work on the machine disturbs less than it does the clock."""
    times = []
    for _ in range(runs):
        before = cpu_seconds()
        work()
        times.append(cpu_seconds() - before)
    return min(times)


def table_row(path: Path, runs: int) -> str:
    paths = sorted(path.iterdir()) if path.is_dir() else [path]
    kind = "follows" if path.name.startswith("follows") else "posts"
    command = [str(ROOT / "target/release/examples/count"), kind, *map(str, paths)]
    rows = int(subprocess.check_output(command))
    ours = best_of(runs, lambda: subprocess.check_output(command))
    others = [best_of(runs, reader(path)) for reader in (peers.with_polars, peers.with_duckdb)]
    cells = [
        f"`{path.name}`",
        f"{sum(part.stat().st_size for part in paths) / 1e6:.0f}",
        f"{ours / rows * 1e9:,.1f}",
        *(f"{seconds:.2f}" for seconds in [ours, *others]),
        f"{min(others) / ours:.1f}",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, help="where the files are written, or kept from an earlier run (4 GB)"
    )
    parser.add_argument(
        "names", nargs="*", default=list(files.WRITERS), help="the files to time; by default all"
    )
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_intermixed_args()

    build = ["cargo", "build", "--quiet", "--release", "--package", "groundswell-input", "--example", "count"]
    subprocess.run(build, cwd=ROOT, check=True)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    print("| File | MB | ns a row | Groundswell | Polars | DuckDB | Faster peer ÷ Groundswell |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name in arguments.names:
        path = arguments.folder / name
        if not path.exists():
            files.WRITERS[name](path)
        print(table_row(path, arguments.runs), flush=True)


if __name__ == "__main__":
    main()
