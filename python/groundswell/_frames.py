"""Frames to files, and files to frames. Neither pandas nor Polars is imported until it is needed."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

if TYPE_CHECKING:
    import pandas
    import polars

Library: TypeAlias = Literal["pandas", "polars"]
Frame: TypeAlias = "pandas.DataFrame | polars.DataFrame | polars.LazyFrame"

# The columns of results that hold names, which may look like numbers.
_TEXT_COLUMNS = ["hashtag", "user", "handle", "exposed_by", "geography"]
# A result has an apostrophe before any name that a spreadsheet would take for a formula.
_ESCAPED = r"^'(\s*[=+\-@])"


def library_of(value: object) -> Library | None:
    """The library that a frame belongs to, or None for anything else."""
    for kind in type(value).__mro__:
        if kind.__name__ in ("DataFrame", "LazyFrame"):
            match kind.__module__.partition(".")[0]:
                case "pandas":
                    return "pandas"
                case "polars":
                    return "polars"
    return None


def write(frame: Any, stem: Path) -> Path:
    """Writes a frame as Parquet, and returns the file. Compressing it would take longer than most jobs."""
    path = stem.with_suffix(".parquet")
    if library_of(frame) == "polars":
        frame.lazy().sink_parquet(path, compression="uncompressed")
        return path
    # A column of Python objects may mix types, which Parquet cannot, so it goes as the text that a CSV file would hold.
    frame = _plain(frame).rename(columns=str)
    as_text = dict.fromkeys(frame.columns[frame.dtypes == "object"], "string")
    frame.astype(as_text).to_parquet(path, index=False, compression=None, use_dictionary=False)
    return path


def write_csv(frame: Any, path: Path) -> Path:
    if library_of(frame) == "polars":
        frame.lazy().sink_csv(path)
    else:
        _plain(frame).to_csv(path, index=False)
    return path


def _plain(frame: Any) -> Any:
    """A pandas frame with each named index as a column, and with lists in place of arrays."""
    import numpy

    frame = frame.reset_index([name for name in frame.index.names if name is not None and name not in frame])
    # NumPy would print an array without its commas, and cut a long one short.
    for column in frame.columns[frame.dtypes == "object"]:
        frame[column] = [cell.tolist() if isinstance(cell, numpy.ndarray) else cell for cell in frame[column]]
    return frame


def read(path: Path, library: Library) -> Any:
    if library == "polars":
        import polars

        names = [name for name in polars.read_csv(path, n_rows=0, glob=False).columns if name in _TEXT_COLUMNS]
        as_text = dict.fromkeys(names, polars.String)
        table = polars.read_csv(path, schema_overrides=as_text, infer_schema_length=None, glob=False)
        return table.with_columns(polars.col(names).str.replace(_ESCAPED, "$1"))
    import pandas

    # Before 3.1, pandas reads the last digit of a number wrongly unless it is asked not to.
    is_old = tuple(map(int, pandas.__version__.split(".")[:2])) < (3, 1)
    exactly: dict[str, Any] = {"float_precision": "round_trip"} if is_old else {}
    frame = pandas.read_csv(
        path,
        dtype=dict.fromkeys(_TEXT_COLUMNS, "string"),
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
        **exactly,
    )
    for name in frame.columns.intersection(_TEXT_COLUMNS):
        frame[name] = frame[name].str.replace(_ESCAPED, r"\1", regex=True)
    return frame
