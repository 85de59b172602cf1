"""Parquet, a few rows at a time."""

from collections.abc import Iterator
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from producers.errors import DamageError, InputError
from producers.files.table import Row
from producers.limits import MAX_RECORD_BYTES, Unpacking, check_width

_BATCH, _CAUTIOUS_BATCH = 1024, 64
_BATCH_BYTES = 64 << 20
_ROW_BYTES = 16  # the least that a row counts for, or a few bytes could stand for billions


def parquet_rows(name: str, file: IO[bytes], size: int) -> Iterator[Row]:
    """Give each row, with the fields of a struct as `user.id`. Lists are left out."""
    number = 0
    try:
        metadata = pq.read_metadata(file)
        _check(name, metadata, size)
        leaves = map(metadata.schema.column, range(metadata.num_columns))
        columns = [leaf.path for leaf in leaves if not leaf.max_repetition_level]
        unpacking = Unpacking(name, lambda: size)
        for group in range(metadata.num_row_groups):
            rows = _safe_batch(file, metadata, group, columns)
            for table in _batches(file, metadata, group, columns, rows):
                unpacking.add(table.nbytes)
                if table.nbytes > _BATCH_BYTES:
                    raise _too_large(name)
                names = table.column_names
                for cells in zip(*map(_values, table.columns), strict=True):
                    number += 1
                    yield Row(number, dict(zip(names, cells, strict=True)))
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        cause = str(error).partition("\n")[0][:120].rstrip(".")
        raise DamageError(
            f"{name} is damaged after row {number} ({cause}); copy it again."
        ) from None


def _check(name: str, metadata: Any, size: int) -> None:
    check_width(name, metadata.num_columns)
    unpacking = Unpacking(name, lambda: size)
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        chunks = [group.column(at) for at in range(group.num_columns)]
        unpacked = sum(chunk.total_uncompressed_size for chunk in chunks)
        unpacking.add(max(unpacked, _ROW_BYTES * group.num_rows))
        if unpacked > max(_BATCH_BYTES, MAX_RECORD_BYTES * group.num_rows):
            raise _too_large(name)


def _too_large(name: str) -> InputError:
    return InputError(f"{name} has rows of over 64 MiB a thousand; keep the columns of the posts.")


def _batches(
    file: IO[bytes], metadata: Any, group: int, columns: list[str], rows: int, coded: bool = False
) -> Iterator[Any]:
    """If `coded`, texts are left as indices into their dictionaries."""
    reader = pq.ParquetFile(
        file,
        metadata=metadata,
        read_dictionary=columns if coded else None,
        buffer_size=1 << 18,
        pre_buffer=False,
    )
    for batch in reader.iter_batches(rows, [group], columns, use_threads=False):
        table = pa.Table.from_batches([batch])
        while any(pa.types.is_struct(kind) for kind in table.schema.types):
            table = table.flatten()
        yield table if coded else _decoded(table)


def _decoded(table: Any) -> Any:
    """A data frame's categories come back as dictionaries."""
    kinds = (getattr(kind, "value_type", kind) for kind in table.schema.types)
    return table.cast(pa.schema(zip(table.column_names, kinds, strict=True)))


def _safe_batch(file: IO[bytes], metadata: Any, group: int, columns: list[str]) -> int:
    """Give the rows to decode at once, since a long text that is stored once may be in them all."""
    chunks = map(metadata.row_group(group).column, range(metadata.num_columns))
    texts = [c for c in chunks if c.physical_type == "BYTE_ARRAY" and c.path_in_schema in columns]
    if any("DELTA" in encoding for chunk in texts for encoding in chunk.encodings):
        return _CAUTIOUS_BATCH
    coded = [chunk.path_in_schema for chunk in texts if chunk.has_dictionary_page]
    first = next(_batches(file, metadata, group, coded, 1, coded=True), None) if coded else None
    longest = sum(
        pc.max(pc.binary_length(column.chunk(0).dictionary)).as_py() or 0
        for column in (first.columns if first else ())
        if pa.types.is_dictionary(column.type)
    )
    return max(1, min(_BATCH, _BATCH_BYTES // 4 // (longest + 1)))


def _values(values: Any) -> list[object]:
    kind = values.type
    if pa.types.is_timestamp(kind) and kind.tz:
        values = values.cast(pa.timestamp(kind.unit))  # which leaves it in UTC
        return [time and f"{time}Z" for time in values.cast(pa.string()).to_pylist()]
    if pa.types.is_floating(kind):
        return [None if number != number else number for number in values.to_pylist()]
    if pa.types.is_temporal(kind) or pa.types.is_decimal(kind):
        values = values.cast(pa.string())
    found: list[object] = values.to_pylist()
    if pa.types.is_binary(kind) or pa.types.is_large_binary(kind):
        return [
            text.decode(errors="replace") if isinstance(text, bytes) else None for text in found
        ]
    return found
