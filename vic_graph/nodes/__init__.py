"""The graph's nodes, a file per stage."""
