"""From stored results to figures: comparisons, intervals, costs and calibration."""
