"""From stored results to figures: comparisons, intervals, costs and calibration."""

from vic_graph.evaluation.analysis.confidence import auroc

__all__ = ["auroc"]
