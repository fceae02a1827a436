"""The timing of .ci/cluster-speed.

Each engine keeps one session. It first runs every query at scale 0.1, untimed, so that executors have
started and the JVM has compiled. Then it runs each query once, timed, and fetches all of its rows.
"""

import itertools
import subprocess
import sys
import time
from pathlib import Path

from pyspark.sql import SparkSession

WARM_UP_SCALE = "0.1"
MARK = "SELECT concat('mark ', unix_micros(current_timestamp()))"
MOST_OVER_LOCAL, MOST_OVER_SPARK = 3.0, 0.2

gosql, master, memory, query_folder, data, scale = sys.argv[1:]
query_files = sorted(Path(query_folder).glob("q??.sql"))


def tables(size: str) -> list[Path]:
    return sorted(Path(data, f"tpch-sf{size}").glob("*.parquet"))


def views(size: str) -> list[str]:
    return [f"CREATE OR REPLACE TEMPORARY VIEW {table.stem} AS SELECT * FROM parquet.`{table}`" for table in tables(size)]


def queries(size: str) -> list[str]:
    return [file.read_text().replace("${scale}", size).strip().rstrip(";") for file in query_files]


def untimed() -> list[str]:
    return views(WARM_UP_SCALE) + queries(WARM_UP_SCALE) + views(scale)


def time_gosql(*options: str) -> tuple[list[float], list[str]]:
    """Returns the seconds of each query, and the lines of all answers."""
    script = [*untimed(), MARK, *(statement for query in queries(scale) for statement in (query, MARK))]
    command = [gosql, "--format", "hive", *options]
    lines = subprocess.run(command, input=";\n".join(script), stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    marks = [int(line.split()[1]) / 1e6 for line in lines if line.startswith("mark ")]
    return [end - start for start, end in itertools.pairwise(marks)], [line for line in lines if not line.startswith("mark ")]


def time_spark() -> list[float]:
    settings = {
        "spark.executor.memory": memory,
        "spark.driver.memory": "2g",
        "spark.sql.shuffle.partitions": "8",
        "spark.log.level": "ERROR",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    spark = SparkSession.builder.master(master).config(map=settings).getOrCreate()
    for statement in untimed():
        spark.sql(statement).collect()
    seconds = []
    for query in queries(scale):
        start = time.perf_counter()
        spark.sql(query).collect()
        seconds.append(time.perf_counter() - start)
    spark.stop()
    return seconds


def main() -> int:
    subprocess.run(["cat", *tables(scale)], stdout=subprocess.DEVNULL, check=True)  # into the page cache
    local, expected = time_gosql("--master", "local[2]")
    cluster, answers = time_gosql("--master", master, "--num-executors", "2", "--executor-cores", "1", "--executor-memory", memory)
    print(f"local[2] {sum(local):.2f} s, cluster {sum(cluster):.2f} s; Spark SQL is next", flush=True)
    spark = time_spark()
    print(f"{'seconds':8}{'local[2]':>10}{'cluster':>10}{'Spark SQL':>10}")
    rows = [*zip((file.stem for file in query_files), local, cluster, spark, strict=True), ("total", sum(local), sum(cluster), sum(spark))]
    for name, *seconds in rows:
        print(f"{name:8}" + "".join(f"{value:10.3f}" for value in seconds))
    over_local, over_spark = sum(cluster) / sum(local), sum(cluster) / sum(spark)
    passed = answers == expected and over_local <= MOST_OVER_LOCAL and over_spark <= MOST_OVER_SPARK
    print("PASS" if passed else "FAIL", f"same_answers={answers == expected} over_local={over_local:.2f} over_spark={over_spark:.3f}")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
