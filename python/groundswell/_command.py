"""Runs the binary, and turns its failures into exceptions."""

import importlib.metadata
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable

_ERROR_PREFIX = "error: "
_PROGRESS_PREFIX = "["
_BAD_INPUT_STATUS = 2


class Error(Exception):
    """A job failed. The message is the command's own."""


class InputError(Error, ValueError):
    """The call or the data is wrong, so trying again will not help."""


def execute(arguments: list[str], *, token: str | None, progress: bool) -> str:
    """Runs the binary to its end, and returns what it printed."""
    # Other users can read a process's arguments, but not its environment.
    environment = os.environ | {"GROUNDSWELL_LOG_FORMAT": "text"} | ({"GROUNDSWELL_TOKEN": token} if token else {})
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8") as printed,
        subprocess.Popen(
            [_binary(), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=printed,
            stderr=subprocess.PIPE,
            env=environment,
            encoding="utf-8",
            errors="replace",
        ) as process,
    ):
        try:
            message = _relay(process.stderr or [], progress)
            status = process.wait()
        except BaseException:
            # The command cancels its job on this signal. Its error message says whether a cluster confirmed that.
            process.send_signal(signal.SIGINT)
            if message := _relay(process.stderr or [], progress=False):
                print(message, file=sys.stderr)
            process.wait()
            raise
        if status != 0:
            kind = InputError if status == _BAD_INPUT_STATUS else Error
            raise kind(message or f"groundswell ended with status {status}")
        printed.seek(0)
        return printed.read()


def _relay(lines: Iterable[str], progress: bool) -> str:
    """Passes warnings on to `sys.stderr`, where a notebook shows them, and returns the error, which comes last."""
    error: list[str] = []
    for line in lines:
        if error or line.startswith(_ERROR_PREFIX):
            error.append(line)
        elif progress or not line.startswith(_PROGRESS_PREFIX):
            sys.stderr.write(line)
    return "".join(error).removeprefix(_ERROR_PREFIX).strip()


def _binary() -> str:
    """The binary that was installed with this module, which need not be on the PATH."""
    if chosen := os.environ.get("GROUNDSWELL_BINARY"):
        return chosen
    for file in importlib.metadata.files("groundswell") or []:
        if file.name == "groundswell" and os.path.isfile(path := str(file.locate())):
            return path
    raise Error("this installation has no groundswell binary; reinstall it, or set GROUNDSWELL_BINARY to one")
