"""Check an answer that you already have. It exits 0 if that is sure, and 3 if it is not."""

import argparse
import json
from typing import Any

from vic_graph.cli.files import read_schema
from vic_graph.cli.running import add_options, as_json, build_graph, given_settings, run_once
from vic_graph.display.summaries import reasons
from vic_graph.errors import VicInputError
from vic_graph.models import aliases_from_environment, load_models
from vic_graph.settings import VicSettings

_UNSURE = 3  # 1 is a failed run, and 2 is bad input.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("images", nargs="+", metavar="FILE", help="an image or PDF, as a file or URL")
    add("--answer", required=True, metavar="TEXT", help="what to check; with --schema, as JSON")
    add("--question", metavar="TEXT", help="what it answers, which a short answer needs")
    add_options(parser)


def run(args: argparse.Namespace) -> int:
    if not args.answer.strip():
        raise VicInputError("There is no answer to check. Give it after --answer.")
    settings = VicSettings(**given_settings(args))
    schema = read_schema(args.schema) if args.schema else None
    answer = _object(args.answer) if args.schema else args.answer
    models = load_models(args.model, None, aliases_from_environment())
    inputs = {"images": args.images, "question": args.question or "", "given_answer": answer}
    output = run_once(build_graph(models, schema, settings), models, inputs)
    trace = output["trace"]
    verdict = f"unsure: {reasons(trace['doubts'])}" if trace["unsure"] else "sure"
    print(as_json(output) if args.json else verdict)
    return _UNSURE if trace["unsure"] else 0


def _object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise VicInputError(f"With --schema, the answer must be JSON: {error}.") from error
    if not isinstance(value, dict):
        raise VicInputError("With --schema, the answer must be a JSON object.")
    return value
