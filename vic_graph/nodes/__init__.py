"""The graph's nodes, a file for each stage. Those that call a model yield it: see `runtime`."""
