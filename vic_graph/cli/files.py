"""Files that more than one command takes."""

import argparse
import json
from pathlib import Path
from typing import Any

from vic_graph.errors import VicInputError


def add_benchmark_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    names = "mmvp, hallusionbench, pope, mme, mathvista, seedbench, or custom for your own table"
    add("benchmark", metavar="BENCHMARK", type=str.lower, help=names)
    add("--data", type=Path, metavar="PATH", help="the questions or their folder (default: fetch)")
    add("--encoding", metavar="NAME", help="the table's encoding, such as cp1252 or utf-16")
    add("--schema", type=Path, metavar="FILE", help="a JSON Schema; the table has a column a field")
    add("--judge", metavar="M", help="a model that reads the replies that the rules cannot")


def read_schema(path: Path) -> Any:
    """The JSON in a `--schema` file."""
    try:
        return json.loads(path.expanduser().read_bytes())
    except OSError as error:
        raise VicInputError(f"Cannot read the schema {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise VicInputError(f"The schema {path} is not JSON: {error}.") from error
