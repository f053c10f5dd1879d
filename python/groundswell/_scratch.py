"""Folders for results that were given no place of their own."""

import atexit
import shutil
import tempfile
from pathlib import Path


def results_folder() -> Path:
    """A folder that lasts until Python exits, since a path into it may outlive the object that gave it."""
    folder = Path(tempfile.mkdtemp(prefix="groundswell-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
