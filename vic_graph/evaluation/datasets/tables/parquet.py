"""Hugging Face parquet, read a few rows at a time."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from vic_graph.errors import VicInputError
from vic_graph.evaluation.datasets.tables.row import Row, row_of


def read_parquet(file: Path) -> Iterator[Row]:
    try:
        # Without a buffer size, pyarrow loads a row group's whole column of images at once.
        with pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False) as table:
            batches = table.iter_batches(batch_size=16, use_threads=False)
            records = (record for batch in batches for record in batch.to_pylist())
            for number, record in enumerate(records, 1):
                yield row_of(file, number, record)
    except pa.ArrowException as error:
        raise VicInputError(
            f"{file} is not a whole parquet file. Download it again (a clone needs Git LFS)."
        ) from error
    finally:
        pa.default_memory_pool().release_unused()
