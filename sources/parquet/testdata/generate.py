"""Writes the test files in this folder with pyarrow: one table, in layouts that gosql's writer never uses."""

import decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 600
FOLDER = Path(__file__).parent


def table() -> pa.Table:
    """Returns the rows that fixtureRow in the Go tests expects."""
    rows = range(ROWS)
    return pa.table(
        {
            "id": pa.array([2 * i for i in rows], pa.int64()),
            "small": pa.array([None if i % 7 == 0 or 200 <= i < 330 else i % 11 - 5 for i in rows], pa.int32()),
            "word": [None if i % 13 == 0 else f"word-{i // 3}" for i in rows],
            "ratio": [float("nan") if i == 77 else i / 4 for i in rows],
            "flag": [None if i % 10 == 0 else i % 3 == 0 for i in rows],
            "price": pa.array([decimal.Decimal(i - 300) / 100 for i in rows], pa.decimal128(12, 2)),
            "list": pa.array([None if i % 9 == 0 else list(range(i, i + i % 4)) for i in rows], pa.list_(pa.int32())),
        }
    )


def write(name: str, **options: Any) -> None:
    """Writes the table in pages of a few rows."""
    pq.write_table(table(), FOLDER / f"{name}.parquet", store_schema=False, data_page_size=1, write_batch_size=70, **options)


def write_types() -> None:
    """Writes one row of the types that gosql reads as another."""
    columns = {
        "u8": pa.array([255], pa.uint8()),
        "u32": pa.array([2**32 - 1], pa.uint32()),
        "u64": pa.array([2**64 - 1], pa.uint64()),
        "millis": pa.array([-1], pa.timestamp("ms", "UTC")),
        "clock": pa.array([1500], pa.time32("ms")),
        "half": pa.array([b"\x00\xbe"], pa.binary(2)).view(pa.float16()),
        "uuid": pa.array([bytes(range(16))], pa.uuid()),
        "nanos": pa.array([-1001], pa.timestamp("ns")),
    }
    pq.write_table(pa.table(columns), FOLDER / "types.parquet", store_schema=False)
    late = pa.table({"late": pa.array([253402300799000001], pa.timestamp("us"))})
    pq.write_table(late, FOLDER / "int96.parquet", store_schema=False, use_deprecated_int96_timestamps=True)


def write_julian() -> None:
    """Writes early dates and a timestamp as Spark 2 did."""
    days = pa.array([-719164, -141428, -141427], pa.date32())
    early = pa.table({"day": days, "time": pa.array([0, 0, -(2**55)], pa.timestamp("us", "UTC"))})
    with pq.ParquetWriter(FOLDER / "julian.parquet", early.schema, store_schema=False) as writer:
        writer.write_table(early)
        writer.add_key_value_metadata({"org.apache.spark.version": "2.4.8"})


write("fallback", dictionary_pagesize_limit=600, compression="zstd")
write("indexed", use_dictionary=False, write_page_index=True, bloom_filter_options={"id": {"ndv": ROWS, "fpp": 0.001}})
write(
    "second_version",
    data_page_version="2.0",
    use_dictionary=False,
    compression="gzip",
    column_encoding={
        "id": "DELTA_BINARY_PACKED",
        "small": "DELTA_BINARY_PACKED",
        "word": "DELTA_BYTE_ARRAY",
        "ratio": "BYTE_STREAM_SPLIT",
        "flag": "RLE",
        "price": "BYTE_STREAM_SPLIT",
    },
)
write(
    "uncompressed",
    use_dictionary=["small", "list.list.element"],
    compression="none",
    column_encoding={"id": "DELTA_BINARY_PACKED", "word": "DELTA_LENGTH_BYTE_ARRAY", "price": "DELTA_BYTE_ARRAY"},
)
write_types()
write_julian()
