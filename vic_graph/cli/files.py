"""Files that more than one command takes."""

import json
from pathlib import Path
from typing import Any

from vic_graph.errors import VicInputError


def read_schema(path: Path) -> Any:
    """The JSON in a `--schema` file."""
    try:
        return json.loads(path.expanduser().read_bytes())
    except OSError as error:
        raise VicInputError(f"Cannot read the schema {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise VicInputError(f"The schema {path} is not JSON: {error}.") from error
