"""What runs a `local:` model. Only `job` and `worker` may be imported without torch."""
