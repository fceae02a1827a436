"""Checks that gosql reads every Parquet file of a folder as pyarrow does.

    python parquet_testing.py GOSQL FOLDER

gosql copies each file to a new one, so that values are compared exactly and not through text.
That checks its writer too. The last line is `N passed, N failed`.
"""

import math
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

type Plain = None | bool | int | str | bytes | list[Plain]

NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}

# What pyarrow cannot read: it refuses a map whose keys are not declared as required, and it
# overflows on the last of these timestamps, which are in nanoseconds here.
KNOWN: dict[str, list[Plain]] = {
    "incorrect_map_schema.parquet": [[[[b"parent", b"another"], [b"name", b"report"]]]],
    "int96_from_spark.parquet": [
        [1704141296123456000, 1704070800000000000, 253402225200000000000, 1735599600000000000, None, 9089380393200000000000]
    ],
}


def plain(value: pa.Scalar) -> Plain:
    """Returns a value in a form that does not depend on which of the equivalent types it has."""
    kind = value.type
    if not value.is_valid:
        return None
    if isinstance(kind, pa.UuidType):
        return str(uuid.UUID(bytes=value.value.as_py())).encode()
    if isinstance(kind, pa.BaseExtensionType) or pa.types.is_dictionary(kind):
        return plain(value.value)
    if isinstance(value, pa.ListScalar):
        return [plain(element) for element in value.values]
    if pa.types.is_struct(kind):
        return [plain(value[i]) for i in range(kind.num_fields)]
    if pa.types.is_timestamp(kind):
        return int(value.value) * NANOSECONDS[kind.unit]
    if isinstance(value, pa.BinaryScalar):
        return bytes(value.as_buffer())
    if pa.types.is_floating(kind):
        number = float(value.as_py())
        return "NaN" if math.isnan(number) else number.hex()
    return str(value.as_py())


def columns(path: Path) -> list[Plain]:
    """Returns the values of each column of a file."""
    table = pq.ParquetFile(path, coerce_int96_timestamp_unit="us").read()
    return [[plain(value) for value in column] for column in table.columns]


def difference(gosql: str, path: Path, copy: Path) -> str | None:
    """Returns how gosql's reading of a file is wrong, or None if it is right."""
    statement = f"COPY (SELECT * FROM parquet.`{path}`) TO '{copy}'"
    run = subprocess.run([gosql, "-e", statement], capture_output=True, text=True, check=False, timeout=60)
    if run.returncode != 0:
        return run.stderr.strip()
    want = KNOWN.get(path.name) or columns(path)
    got = columns(copy)
    if len(got) != len(want):
        return f"{len(got)} columns, want {len(want)}"
    if path.name not in KNOWN and pq.read_schema(copy).names != pq.read_schema(path).names:
        return "the columns have other names"
    for i, (mine, theirs) in enumerate(zip(got, want, strict=True)):
        if mine != theirs:
            return f"column {i} is {mine!s:.200}, want {theirs!s:.200}"
    return None


def main() -> int:
    """Checks each file, and returns the exit status."""
    if len(sys.argv) != 3:
        print(__doc__, file=sys.stderr)
        return 2
    paths = sorted(Path(sys.argv[2]).resolve().glob("*.parquet"))
    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        for path in paths:
            if problem := difference(sys.argv[1], path, Path(folder) / path.name):
                print(f"{path.name}: {problem}")
                failed += 1
    print(f"{len(paths) - failed} passed, {failed} failed")
    return int(failed > 0 or not paths)


if __name__ == "__main__":
    sys.exit(main())
