"""Builds the lexicon and the lists of foreign words, word pairs, misspellings and homophones."""

import argparse
import logging
import sys
from collections.abc import Sequence
from pathlib import Path

from training.corpus.repositories import MissingInputError
from training.word_lists.build import build_word_lists


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m training.word_lists", description=__doc__)
    parser.add_argument(
        "--repositories", type=Path, required=True, metavar="DIR", help="clones, each at DIR/owner+name/repo"
    )
    parser.add_argument(
        "--scowl",
        type=Path,
        default=Path("/usr/share/dict/scowl"),
        metavar="DIR",
        help="the lists of Debian's scowl package (default: %(default)s)",
    )
    parser.add_argument("--corpus", type=Path, required=True, metavar="DIR", help="output of training.corpus")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="directory for the word lists")
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> None:
    arguments = parse_arguments(argv)
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        build_word_lists(arguments.repositories, arguments.scowl, arguments.corpus, arguments.out)
    except (MissingInputError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
