"""What every node that answers does: ask, rate, merge with any glance, validate and let stand."""
