"""The `derive` command. Each subcommand imports what it needs only when it runs."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NoReturn

from derive.cli import check, exam, grade, listings, prove, solve
from derive.cli.streams import reopened, show, tell
from numeric.errors import InputError, suggestion


class Parser(argparse.ArgumentParser):
    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """Each command refuses what it does not know, since only it has the options to suggest."""
        options, unknown = super().parse_known_args(args, namespace)
        if typed := next((word.partition("=")[0] for word in unknown if word.startswith("--")), None):
            known = (name for name in self._option_string_actions if name.startswith("--"))
            raise InputError(f"'{self.prog}' has no option {typed}. {suggestion(typed, known)}")
        if unknown:
            self.error(f"cannot place '{' '.join(unknown)}'. Put anything that has spaces between quotes")
        return options, unknown

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See '{self.prog} --help'.")

    def print_help(self, file: Any = None) -> None:
        show(self.format_help(), end="")


class Release(argparse.Action):
    """--version. The number is looked up only if it is asked for, since that is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> NoReturn:
        from importlib.metadata import version

        show(f"derive {version('derive-regression')}")
        parser.exit()


def parser() -> Parser:
    top = Parser(prog="derive", allow_abbrev=False)
    top.description = "Derives, proves and checks the algebra of a regression course."
    top.add_argument("--version", action=Release, nargs=0, help="show the release and exit")
    commands = top.add_subparsers(metavar="COMMAND", required=True)
    for module in (prove, solve, check, grade, exam, listings):
        module.register(commands)
    return top


def main(arguments: Sequence[str]) -> int:
    try:
        options = parser().parse_args(arguments or ["--help"])
        return int(options.command(options))
    except InputError as error:
        tell(f"derive: {error}")
    except MemoryError:
        tell("derive: this needs more memory than is free: try fewer rows or columns.")
    except Exception as error:
        from derive.steps.verifier import VerificationError

        if not isinstance(error, VerificationError):
            raise
        tell(f"derive: stopped, because a step could not be verified: {error}")
    return 2


def run() -> NoReturn:
    # The libraries' imports make many objects and no garbage, so a collection before this many is wasted.
    gc.set_threshold(500_000, 20, 100)
    sys.stdout, sys.stderr = reopened(1), reopened(2)
    ending: list[int] = []
    # Registered first, so it runs after the libraries' own handlers.
    atexit.register(_leave, ending)
    try:
        ending.append(main(sys.argv[1:]))
    except KeyboardInterrupt:
        ending.append(130)
    sys.exit(ending[0])


def _leave(ending: list[int]) -> None:
    """Freeing every module and tree, one object at a time, would add a tenth to a short command."""
    if not ending:  # An unforeseen error keeps Python's own exit.
        return
    with suppress(OSError, ValueError):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(ending[0])
