"""Collects the documents of a source and writes its shards."""

import logging
import random
from collections.abc import Iterator
from pathlib import Path

from training.corpus import shards
from training.corpus.exclusion import ExclusionIndex
from training.corpus.repositories import MissingInputError, read_files
from training.corpus.sources import Dataset, Source

MIN_DOCUMENT_LENGTH = 12

logger = logging.getLogger(__name__)


def build_source(
    source: Source, repositories_directory: Path, exclusions: ExclusionIndex, output_directory: Path
) -> None:
    """Write the distinct documents of `source`, shuffled, within its size limit and those of its datasets."""
    unique_documents: dict[str, None] = {}
    remaining_bytes = source.size_limit_mb * 1e6
    for dataset in source.datasets:
        limit_bytes = min(remaining_bytes, dataset.size_limit_mb * 1e6)
        size_bytes = 0
        for document in _read_dataset(dataset, repositories_directory, exclusions):
            if size_bytes >= limit_bytes:
                break
            if document not in unique_documents:
                unique_documents[document] = None
                size_bytes += len(document.encode()) + 1
        remaining_bytes -= size_bytes
        logger.info("%s: %.1f MB from %s", source.name, size_bytes / 1e6, dataset.repository)
    if not unique_documents:
        raise MissingInputError(f"source {source.name} has no documents")

    documents = list(unique_documents)
    random.Random(0).shuffle(documents)
    shards.write_shards(output_directory, source.name, documents)
    logger.info("%s: wrote %d documents", source.name, len(documents))


def _read_dataset(
    dataset: Dataset, repositories_directory: Path, exclusions: ExclusionIndex
) -> Iterator[str]:
    for content in read_files(repositories_directory, dataset.repository, dataset.path_pattern):
        for record in dataset.parser(content):
            texts = [record] if isinstance(record, str) else record
            if any(map(exclusions.is_excluded, texts)):
                continue
            for document in map(shards.format_document, texts):
                if len(document) >= MIN_DOCUMENT_LENGTH and shards.has_balanced_markers(document):
                    yield document
