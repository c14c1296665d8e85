"""The `vic` command. Results go to standard output, progress and errors to standard error."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from pydantic import ValidationError

from vic_graph.cli import ask, calibrate, check, evaluate, plan, report, score, table
from vic_graph.display.terminal import printable
from vic_graph.errors import VicError, VicInputError
from vic_graph.models.redaction import redacted, secrets_of

_COMMANDS = {
    "ask": ask,
    "check": check,
    "plan": plan,
    "eval": evaluate,
    "score": score,
    "report": report,
    "table": table,
    "calibrate": calibrate,
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(_fail(f"{message}. See '{self.prog} --help'.", 2))


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. Bad input exits 2, a failed run 1."""
    parser = _Parser(prog="vic", description="Plan blind, look, then answer.")
    parser.add_argument("--version", action="version", version=version("vic-graph"))
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, module in _COMMANDS.items():
        summary = str(module.__doc__).partition("\n")[0]
        command = commands.add_parser(name, help=summary, description=summary)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    args = parser.parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # An answer is paid for: spell out what the terminal's encoding lacks, and do not fail.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
            return int(args.run(args))
    except KeyboardInterrupt:
        return _fail("stopped.", 130)
    except BrokenPipeError:  # A reader such as `head` has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except VicInputError as error:
        return _fail(str(error), 2)
    except VicError as error:
        return _fail(str(error), 1)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        return _fail("; ".join(faults), 2)
    except Exception as error:
        if os.environ.get("VIC_DEBUG"):
            raise
        return _fail(redacted(f"{type(error).__name__}: {error}", secrets_of([])), 1)


def _say(message: str) -> None:
    print(f"vic: {printable(' '.join(message.split()))}", file=sys.stderr)


def _fail(message: str, status: int) -> int:
    _say(message)
    return status
