"""The `derive` command. Each subcommand imports what it needs only when it runs."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from derive.cli import check, exam, listings, solve
from numeric.errors import InputError


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See '{self.prog} --help'.")


def parser() -> Parser:
    top = Parser(
        prog="derive",
        description="Derives, proves and checks the algebra of a regression course.",
        allow_abbrev=False,
    )
    commands = top.add_subparsers(metavar="COMMAND", required=True)
    for module in (solve, check, exam, listings):
        module.register(commands)
    return top


def main(arguments: Sequence[str]) -> int:
    try:
        options = parser().parse_args(arguments or ["--help"])
        status: int = options.command(options)
    except InputError as error:
        print(f"derive: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print("derive: this needs more memory than is free: try fewer rows or columns.", file=sys.stderr)
        return 2
    except Exception as error:
        from derive.steps.verifier import VerificationError

        if not isinstance(error, VerificationError):
            raise
        print(f"derive: stopped, because a step could not be verified: {error}", file=sys.stderr)
        return 2
    return status


def run() -> NoReturn:
    # Importing SymPy makes many objects and no garbage, so frequent collections only cost time.
    gc.set_threshold(200_000, 20, 100)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        status = main(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 141
    gc.freeze()
    sys.exit(status)
