"""Builds the training corpus. A source whose shards are complete is skipped."""

import argparse
import json
import logging
import sys
from collections.abc import Sequence
from pathlib import Path

from training.corpus.build import build_source
from training.corpus.exclusion import ExclusionIndex
from training.corpus.repositories import MissingInputError
from training.corpus.shards import format_document, is_source_complete, write_shards
from training.corpus.sources import SOURCES


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m training.corpus", description=__doc__)
    parser.add_argument(
        "--repositories", type=Path, required=True, metavar="DIR", help="clones, each at DIR/owner+name/repo"
    )
    parser.add_argument(
        "--exclude",
        type=Path,
        nargs="+",
        required=True,
        metavar="FILE",
        help="JSON Lines evaluation sets whose texts must stay out of the corpus",
    )
    parser.add_argument(
        "--prompts",
        type=Path,
        metavar="FILE",
        help="JSON Lines of correctly typed `text`, as the source `own`",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="directory for the shards")
    parser.add_argument(
        "sources", nargs="*", choices=list(SOURCES), metavar="SOURCE", help="%(choices)s (default: all)"
    )
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> None:
    arguments = parse_arguments(argv)
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        exclusions = ExclusionIndex.from_files(arguments.exclude)
        arguments.out.mkdir(parents=True, exist_ok=True)
        if arguments.prompts:
            texts = [json.loads(line)["text"] for line in arguments.prompts.read_bytes().splitlines()]
            write_shards(arguments.out, "own", [format_document(text) for text in texts])
        for name in arguments.sources or SOURCES:
            if not is_source_complete(arguments.out, name):
                build_source(SOURCES[name], arguments.repositories, exclusions, arguments.out)
    except (MissingInputError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
