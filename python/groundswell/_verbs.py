"""A function for each command."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from ._arguments import Arguments, Files, Option
from ._command import InputError, execute
from ._frames import Library
from ._results import Explanation, Extraction, Forecast, Output, Results, Run, Study
from ._scratch import results_folder

_Results = TypeVar("_Results", bound=Results)


def run(posts: Files, follows: "Files | None" = None, users: "Files | None" = None, **options: Option) -> Run:
    """Extracts the features, runs the study and trains a model."""
    return _job(Run, "run", [], dict(posts=posts, follows=follows, users=users, **options))


def extract(
    posts: Files, follows: "Files | None" = None, users: "Files | None" = None, **options: Option
) -> Extraction:
    """Takes the features of each hashtag's first posts."""
    return _job(Extraction, "extract", [], dict(posts=posts, follows=follows, users=users, **options))


def evaluate(features: "str | os.PathLike[str]", **options: Option) -> Study:
    """Runs the study on what `extract` or `run` returned, or on a folder that one of them wrote."""
    inherited = {"frames": features._library} if isinstance(features, Results) else {}
    return _job(Study, "evaluate", features, {**inherited, **options})


def predict(posts: Files, follows: "Files | None" = None, users: "Files | None" = None, **options: Option) -> Forecast:
    """Ranks the hashtags that are likeliest to take off next, with `model=` or by learning from the posts."""
    return _job(Forecast, "predict", [], dict(posts=posts, follows=follows, users=users, **options))


def explain(
    hashtags: str | Iterable[str],
    posts: Files,
    follows: "Files | None" = None,
    users: "Files | None" = None,
    **options: Option,
) -> Explanation:
    """Shows how one hashtag spread, or several."""
    return _job(Explanation, "explain", hashtags, dict(posts=posts, follows=follows, users=users, **options))


def inspect(*files: Files, **options: Option) -> Output:
    """Tells how posts, follows and users will be read, and which thresholds would suit them."""
    return Output(_call("inspect", files, options)[0])


def _job(kind: type[_Results], verb: str, operands: Any, options: dict[str, Any]) -> _Results:
    out, library = options.pop("out", None), options.pop("frames", None)
    if str(out).startswith("s3://"):
        raise InputError("results in a bucket cannot be returned; give a local folder as out=")
    if library not in (None, "pandas", "polars"):
        raise InputError(f'frames is {library!r}; give "pandas" or "polars"')
    folder = results_folder() if out is None else Path(out).expanduser().absolute()
    text, given = _call(verb, operands, {**options, "out": folder})
    return kind(text, folder, library or given)


def _call(verb: str, operands: Any, options: dict[str, Any]) -> tuple[str, Library]:
    """Returns what the command printed, and the library of the first frame that it was given."""
    token, progress = options.pop("token", None), options.pop("progress", False)
    with tempfile.TemporaryDirectory(prefix="groundswell-") as scratch:
        arguments = Arguments(Path(scratch))
        words = [verb, *arguments.options(options), "--", *arguments.values("frame", operands)]
        return execute(words, token=token, progress=progress), next(iter(arguments.libraries), "pandas")
