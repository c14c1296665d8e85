"""Measure whether the Visual Inference Chain helps on a model and a data set."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from vic_graph.errors import MissingExtraError

__all__ = [
    "calibrate",
    "choose_threshold",
    "evaluate",
    "load_results",
    "results_table",
    "score",
    "write_report",
]

_EXTRA = ("numpy", "openpyxl", "pyarrow", "rapidfuzz", "rich", "scipy", "sklearn")
_MODULES = {
    "calibrate": "analysis.calibration",
    "choose_threshold": "analysis.acceptance",
    "evaluate": "runs.evaluate",
    "load_results": "analysis.rows",
    "results_table": "report.results_table",
    "score": "grading.scoring",
    "write_report": "report",
}

if not all(map(find_spec, _EXTRA)):
    raise MissingExtraError("Evaluation", "eval")

if TYPE_CHECKING:
    from vic_graph.evaluation.analysis.acceptance import choose_threshold
    from vic_graph.evaluation.analysis.calibration import calibrate
    from vic_graph.evaluation.analysis.rows import load_results
    from vic_graph.evaluation.grading.scoring import score
    from vic_graph.evaluation.report import write_report
    from vic_graph.evaluation.report.results_table import results_table
    from vic_graph.evaluation.runs.evaluate import evaluate
else:
    # On first use, so that scoring and running do not wait for SciPy and scikit-learn.
    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__():
        return __all__
