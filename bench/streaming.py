"""Times a windowed aggregation of a stream in gosql and in Spark, and checks that they agree.

Run it with a Python that has pyspark. README.md has the method.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pyspark.sql import SparkSession

SCHEMA = "ts TIMESTAMP, device STRING, reading BIGINT"
DELAY_SECONDS = 5
QUERY = """SELECT window.start AS start, device, count(*) AS n, sum(reading) AS total, max(reading) AS peak
FROM {source} GROUP BY window(ts, '10 seconds'), device"""


@dataclass(frozen=True)
class Workload:
    name: str
    batches: int
    files_per_batch: int
    rows_per_batch: int
    devices: int
    seconds_per_batch: int
    """How far event time moves in one batch."""


@dataclass(frozen=True)
class Bench:
    spark: SparkSession
    gosql: str
    threads: int
    format: str
    runs: int
    scratch: Path

    def generate(self, load: Workload) -> Path:
        """Writes events that are up to 3 seconds out of order, in files whose times ascend."""
        folder = self.scratch / load.name
        step = load.seconds_per_batch * 1_000_000 // load.rows_per_batch
        self.spark.range(0, load.batches * load.rows_per_batch, 1, load.batches * load.files_per_batch).selectExpr(
            f"timestamp_micros(1700000000000000 + id * {step} - pmod(xxhash64(id, 1), 3000000)) AS ts",
            f"concat('device-', pmod(xxhash64(id, 2), {load.devices})) AS device",
            "pmod(xxhash64(id, 3), 10000) AS reading",
        ).write.format(self.format).save(str(folder))
        for position, file in enumerate(sorted(folder.glob("part-*"))):
            os.utime(file, (1_700_000_000 + position,) * 2)
        for checksum in folder.glob(".*.crc"):  # which only Spark would spend time on
            checksum.unlink()
        return folder

    def run_spark(self, load: Workload, source: Path, work: Path) -> None:
        reader = self.spark.readStream.format(self.format).schema(SCHEMA).option("maxFilesPerTrigger", load.files_per_batch)
        reader.load(str(source)).withWatermark("ts", f"{DELAY_SECONDS} seconds").createOrReplaceTempView("events")
        writer = self.spark.sql(QUERY.format(source="events")).writeStream.option("checkpointLocation", str(work / "checkpoint"))
        writer.trigger(availableNow=True).format("parquet").start(str(work / "out")).awaitTermination()

    def run_gosql(self, load: Workload, source: Path, work: Path) -> None:
        stream = (
            f"STREAM {self.format}.`../{source.name}` WITH (schema '{SCHEMA}', maxFilesPerTrigger {load.files_per_batch})"
            f" WATERMARK ts DELAY OF INTERVAL {DELAY_SECONDS} SECONDS"
        )
        create = "CREATE STREAMING TABLE totals USING parquet LOCATION 'out' OPTIONS (trigger 'available-now', checkpoint 'checkpoint') AS "
        flags = ["--master", f"local[{self.threads}]", "--warehouse", "warehouse", "--conf", "spark.sql.session.timeZone=UTC"]
        subprocess.run([self.gosql, *flags, "-e", create + QUERY.format(source=stream)], cwd=work, check=True)

    def measure(self, run: Callable[[Workload, Path, Path], None], load: Workload, source: Path) -> tuple[float, list[str]]:
        """Returns the best seconds of some runs, each from an empty checkpoint, and the rows of the last."""
        times = []
        for _ in range(self.runs):
            work = Path(tempfile.mkdtemp(dir=self.scratch))
            begin = time.perf_counter()
            run(load, source, work)
            times.append(time.perf_counter() - begin)
        print(f"{load.name} {run.__name__}: {', '.join(f'{t:.3f} s' for t in times)}", file=sys.stderr)
        return min(times), sorted(str(row) for row in self.spark.read.parquet(str(work / "out")).collect())

    def compare(self, load: Workload) -> tuple[float, float]:
        """Returns the seconds of gosql and of Spark."""
        source = self.generate(load)
        theirs, expected = self.measure(self.run_spark, load, source)
        ours, answer = self.measure(self.run_gosql, load, source)
        if answer != expected or not expected:
            sys.exit(f"FAIL {load.name}: gosql's {len(answer)} rows are not Spark's {len(expected)}")
        print(f"{load.name}: both give the same {len(answer):,} rows", file=sys.stderr)
        return ours, theirs


def start_spark(threads: int) -> SparkSession:
    spark = (
        SparkSession.builder.master(f"local[{threads}]")
        .config("spark.driver.memory", "4g")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.sql.shuffle.partitions", threads)
        .config("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")
        .config("spark.sql.session.timeZone", "UTC")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .getOrCreate()
    )
    spark.sparkContext.setLogLevel("ERROR")
    return spark


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gosql", required=True, type=Path, help="the binary")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--format", choices=["parquet", "json"], default="parquet", help="of the input")
    parser.add_argument("--rows", type=int, default=4_000_000, help="in each of the 10 large batches")
    parser.add_argument("--small-batches", type=int, default=60)
    parser.add_argument("--runs", type=int, default=3, help="of each engine; the first warms the JVM")
    parser.add_argument("--min-throughput", type=float, default=5, help="the least ratio to Spark's that passes")
    parser.add_argument("--max-latency", type=float, default=0.1, help="the greatest ratio to Spark's that passes")
    options = parser.parse_args()
    large = Workload("large", 10, options.threads, options.rows, devices=1000, seconds_per_batch=60)
    small = Workload("small", options.small_batches, 1, 1000, devices=100, seconds_per_batch=10)

    with tempfile.TemporaryDirectory() as scratch:
        spark = start_spark(options.threads)
        bench = Bench(spark, str(options.gosql.resolve()), options.threads, options.format, options.runs, Path(scratch))
        # The small batches come first, which leaves the code that runs once a batch compiled for the large.
        our_time, their_time = (1000 * seconds / small.batches for seconds in bench.compare(small))
        our_rate, their_rate = (large.batches * large.rows_per_batch / seconds / 1e6 for seconds in bench.compare(large))
        version = spark.version
        spark.stop()

    throughput, latency = our_rate / their_rate, our_time / their_time
    print(f"{'':28}{'gosql':>10}{'Spark ' + version:>14}{'ratio':>8}")
    print(f"{'million rows a second':28}{our_rate:10.1f}{their_rate:14.1f}{throughput:8.1f}")
    print(f"{'ms for a batch of 1,000 rows':28}{our_time:10.1f}{their_time:14.1f}{latency:8.3f}")
    passed = throughput >= options.min_throughput and latency <= options.max_latency
    print(f"{'PASS' if passed else 'FAIL'} throughput_ratio={throughput:.2f} latency_ratio={latency:.3f}")
    sys.exit(not passed)


if __name__ == "__main__":
    main()
