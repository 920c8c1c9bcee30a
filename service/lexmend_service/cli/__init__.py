"""The `lexmend` command. The detector and the server are imported only by the subcommand that runs."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from lexmend_service.cli import audit, config, serve, text
from lexmend_service.errors import CommandError, UsageError, format_suggestion

COMMANDS = {
    command.name: command for command in (text.REPAIR, text.SCORE, audit.AUDIT, serve.SERVE, serve.PREPARE)
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see {self.prog} --help")


def main(argv: Sequence[str] | None = None) -> int:
    try:
        arguments = parse_arguments(sys.argv[1:] if argv is None else argv)
        if arguments.version:
            print(f"lexmend {version('lexmend')}")
        else:
            command = COMMANDS[arguments.command]
            command.run(arguments, config.load_settings(command.settings_class, arguments))
        sys.stdout.flush()
    except CommandError as error:
        print(f"lexmend: {error}", file=sys.stderr)
        return error.exit_code
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except OSError as error:
        # Python would get an error of standard output again when it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # the reader has exited, as with `| head`
            return 128 + signal.SIGPIPE
        print(f"lexmend: {error}", file=sys.stderr)
        return 1
    return 0


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    arguments, unknown = _build_parser().parse_known_args(argv)
    command = COMMANDS.get(arguments.command)
    if unknown and not unknown[0].startswith("-"):
        raise UsageError("too many arguments; put a text or a name that has spaces in quotes")
    if unknown:
        names = [*vars(arguments), *(command.settings_class.model_fields if command else ())]
        flag = unknown[0].partition("=")[0]
        raise UsageError(f"unknown argument {flag}{format_suggestion(flag, map(config.format_flag, names))}")
    if not (command or arguments.version):
        raise UsageError(f"give a command: {', '.join(COMMANDS)}; see lexmend --help")
    return arguments


def _build_parser() -> argparse.ArgumentParser:
    description = "Scores LLM prompts for typos and repairs them."
    parser = _Parser(prog="lexmend", description=description, allow_abbrev=False, suggest_on_error=True)
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    subparsers = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND")
    for command in COMMANDS.values():
        subparser = subparsers.add_parser(
            command.name,
            help=command.summary,
            description=command.summary,
            usage=f"%(prog)s {command.usage}",
            allow_abbrev=False,
            suggest_on_error=True,
        )
        command.add_arguments(subparser)
        config.add_setting_flags(subparser, command.settings_class)
    return parser
