"""The graph's nodes, each with the branch after it. They yield their calls: see `runtime`."""
