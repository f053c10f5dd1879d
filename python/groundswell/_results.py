"""What the functions return: a command's output, and its files as frames, dictionaries and pages."""

import html
import json
import shutil
from functools import cached_property
from pathlib import Path
from typing import Any

from . import _frames
from ._frames import Frame, Library
from ._scratch import results_folder

# Inside a notebook, links within the page need this base, and links to the files beside it lead nowhere.
_IN_A_NOTEBOOK = '<head><base href="about:srcdoc"><style>.file { display: none }</style>'


class Output:
    """What a command printed."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self) -> str:
        return self.text


class Page:
    """An HTML page, which shows itself in a notebook."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"Page({str(self.path)!r})"

    def _repr_html_(self) -> str:
        page = html.escape(self.path.read_text(encoding="utf-8").replace("<head>", _IN_A_NOTEBOOK, 1))
        return f'<iframe sandbox title="Groundswell" style="width:100%;height:56rem;border:0" srcdoc="{page}"></iframe>'


class Results(Output):
    """A job's folder of results. It is accepted wherever a path is."""

    def __init__(self, text: str, folder: Path, library: Library) -> None:
        super().__init__(text)
        self.folder = folder
        self._library = library

    def __fspath__(self) -> str:
        return str(self.folder)

    def frame(self, name: str) -> Any:
        """Any CSV file of the results, named without its ending, as in "history" or "tables/backtest"."""
        return _frames.read(self.folder / f"{name}.csv", self._library)

    def _json(self, name: str) -> dict[str, Any]:
        return dict(json.loads((self.folder / name).read_bytes()))


class _ResultsWithPage(Results):
    _page_name: str

    @property
    def report(self) -> Page:
        """The HTML page among the results."""
        return Page(self.folder / self._page_name)

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


class Extraction(Results):
    """The results of `extract`."""

    @cached_property
    def features(self) -> Any:
        """A frame with a row for each hashtag."""
        return self.frame("features")

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The settings, and what was counted."""
        return self._json("summary.json")

    def with_features(self, features: Frame) -> "Extraction":
        """A copy for `evaluate` that has these features: the same with columns added, or with fewer rows."""
        folder = results_folder()
        _frames.write_csv(features, folder / "features.csv")
        for name in ("summary.json", "series.bin"):
            shutil.copy(self.folder / name, folder)
        return Extraction(self.text, folder, self._library)


class Study(_ResultsWithPage):
    """The results of `evaluate`. In a notebook it shows its report."""

    _page_name = "report.html"

    @cached_property
    def metrics(self) -> dict[str, Any]:
        """Every figure of the report."""
        return self._json("metrics.json")

    @cached_property
    def feature_sets(self) -> Any:
        """A frame of the paper's table."""
        return self.frame("tables/feature-sets")

    @cached_property
    def scores(self) -> Any:
        """A frame of each hashtag's out-of-fold scores."""
        return self.frame("out-of-fold")


class Run(Extraction, Study):
    """The results of `run`."""

    @property
    def model(self) -> Path:
        """The trained model, for `predict`."""
        return self.folder / "model.gsm"


class Forecast(Results):
    """The results of `predict`."""

    @cached_property
    def predictions(self) -> Any:
        """A frame of the active hashtags, likeliest first."""
        return self.frame("predictions")


class Explanation(_ResultsWithPage):
    """The results of `explain`. In a notebook it shows its page."""

    _page_name = "explain.html"

    @cached_property
    def spread(self) -> Any:
        """A frame with a row for each hashtag."""
        return self.frame("spread")

    @cached_property
    def adopters(self) -> Any:
        """A frame with a row for each adopter."""
        return self.frame("adopters")
