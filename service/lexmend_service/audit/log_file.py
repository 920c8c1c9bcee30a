"""Opens a log as a table: decompresses it, and reads Parquet."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from itertools import chain
from typing import BinaryIO, TextIO, cast

from lexmend.tabular import Row, decode_stream, normalize_name
from lexmend_service.errors import CommandError

COMPRESSION_SUFFIXES = (".gz", ".gzip", ".zst", ".zstd")
READ_ERRORS = (OSError, EOFError, zlib.error, zstd.ZstdError)
_GZIP_MAGIC, _ZSTD_MAGIC, _PARQUET_MAGIC = b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"PAR1\x15"
_PARQUET_BATCH_ROWS = 128
_PARQUET_BUFFER_BYTES = 2**20


def open_text(file: io.BufferedReader) -> TextIO:
    """Return the text of `file`, decompressed if it is gzip or zstd."""
    if file.peek().startswith(_GZIP_MAGIC):
        return decode_stream(cast(BinaryIO, gzip.open(file)))
    if file.peek().startswith(_ZSTD_MAGIC):
        return decode_stream(cast(BinaryIO, zstd.open(file)))
    return decode_stream(file)


def is_parquet(file: io.BufferedReader) -> bool:
    return file.peek().startswith(_PARQUET_MAGIC)


def read_parquet(
    file: BinaryIO, name: str, is_used: Callable[[str], bool]
) -> tuple[list[str], Iterator[Row]]:
    """Return the normalized names of the columns that satisfy `is_used`, and a stream of their rows."""
    if not file.seekable():
        raise CommandError(f"{name} is Parquet, which cannot be read from a pipe; pass the file's path")
    try:
        from pyarrow import ArrowException, parquet
    except ImportError as error:
        raise CommandError(f"{name} is Parquet, which needs an extra: pip install '.[parquet]'") from error
    try:
        source = parquet.ParquetFile(file, buffer_size=_PARQUET_BUFFER_BYTES, pre_buffer=False)
    except ArrowException as error:
        raise CommandError(f"{name} is a truncated or damaged Parquet file ({error})") from error
    columns = [column for column in source.schema_arrow.names if is_used(normalize_name(column))]

    def read_rows() -> Iterator[Row]:
        batches = source.iter_batches(_PARQUET_BATCH_ROWS, columns=columns, use_threads=False)
        rows = chain.from_iterable(batch.to_pylist(maps_as_pydicts="lossy") for batch in batches)
        try:
            for number, row in enumerate(rows, 1):
                yield Row(number, {normalize_name(column): value for column, value in row.items()})
        except (ArrowException, UnicodeDecodeError) as error:
            raise OSError(str(error)) from error

    return list(map(normalize_name, columns)), read_rows()
