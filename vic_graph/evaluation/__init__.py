"""Measure whether the Visual Inference Chain helps on a model and a data set."""

from importlib import import_module
from typing import Any

__all__ = ["calibrate", "evaluate", "score", "write_report"]  # noqa: F822

_HOMES = {
    "calibrate": "calibration",
    "evaluate": "runner",
    "score": "scoring",
    "write_report": "report",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
