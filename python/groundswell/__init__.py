"""Predicts which hashtags will go viral, from their first posts and the follower graph.

Each function runs the command of its name. Its keywords are that command's options, as in `predict_at=50` for
`--predict-at 50`, and `coordinator="HOST:PORT"` sends the job to a cluster. Wherever the command takes a file, the
function also takes a pandas or Polars frame.
"""

import pkgutil

from ._command import Error, InputError
from ._results import Explanation, Extraction, Forecast, Output, Page, Results, Run, Study
from ._verbs import evaluate, explain, extract, inspect, predict, run

# The gRPC code that users generate is `groundswell.v1`, in a folder of their own.
__path__ = pkgutil.extend_path(__path__, __name__)

__all__ = [
    "Error",
    "Explanation",
    "Extraction",
    "Forecast",
    "InputError",
    "Output",
    "Page",
    "Results",
    "Run",
    "Study",
    "evaluate",
    "explain",
    "extract",
    "inspect",
    "predict",
    "run",
]
