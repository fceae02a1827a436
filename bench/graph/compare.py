"""Times gosql's graph algorithms against Spark's GraphX, and compares their answers.

Run it with a Python that has pyspark, pyarrow and numpy, and with a JDK on the
path. bench/README.md has the method.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pyspark
from pyspark.sql import SparkSession

RANK_TOLERANCE = 1e-4
WARM_UP_EDGES = 300_000


@dataclass(frozen=True)
class Algorithm:
    name: str
    call: str
    columns: str


ALGORITHMS = [
    Algorithm("pagerank", "pagerank({edges}, 10)", "id LONG, rank DOUBLE"),
    Algorithm("components", "connected_components({edges})", "id LONG, component LONG"),
    Algorithm(
        "paths",
        "shortest_paths({edges}, array({landmarks}))",
        "id LONG, landmark LONG, distance INT",
    ),
    Algorithm("triangles", "triangle_count({edges})", "id LONG, triangles INT"),
]
CONVERGED = Algorithm("pagerank_converged", "pagerank({edges})", "id LONG, rank DOUBLE")


def generate(edges: int, path: Path) -> list[int]:
    """Writes a graph with hubs, communities, islands and sinks. Returns landmarks."""
    random = np.random.default_rng(1)
    vertices = max(edges // 10, 100)
    mainland = vertices * 9 // 10 // 32 * 32
    src = (vertices * random.random(edges) ** 1.5).astype(np.int64)
    src -= src % 16 == 15
    near = src // 32 * 32 + random.integers(0, 32, edges)
    far = (mainland * random.random(edges) ** 3).astype(np.int64)
    dst = np.where((src >= mainland) | (random.random(edges) < 0.4), near, far)
    ids = random.permutation(vertices + 32) * 1009
    table = pa.table({"src": ids[src], "dst": ids[dst]})
    pyarrow.parquet.write_table(table, path, row_group_size=250_000)
    return [int(ids[vertex]) for vertex in (dst.min(), dst[0], dst[1], dst.max())]


def start_spark(cores: int, folder: Path) -> SparkSession:
    jars = Path(pyspark.__file__).parent / "jars" / "*"
    source = Path(__file__).with_name("GraphPeer.java")
    compile_peer = ["javac", "-proc:none", "-cp", str(jars), "-d", str(folder)]
    subprocess.run([*compile_peer, str(source)], check=True)
    spark = (
        SparkSession.builder.master(f"local[{cores}]")
        .config("spark.driver.memory", "10g")
        .config("spark.driver.extraJavaOptions", "-XX:+UseParallelGC -Xss32m")
        .config("spark.driver.extraClassPath", str(folder))
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.local.dir", str(folder / "spark"))
        .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
        .config("spark.graphx.pregel.checkpointInterval", "20")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .getOrCreate()
    )
    spark.sparkContext.setLogLevel("ERROR")
    spark.sparkContext.setCheckpointDir(str(folder / "checkpoints"))
    return spark


def run_graphx(
    spark: Any, cores: int, algorithm: Algorithm, edges: Path, landmarks: list[int]
) -> tuple[float, float]:
    """Returns the seconds to load and to compute. The answer goes beside edges."""
    start = time.perf_counter()
    peer = spark._jvm.GraphPeer(spark._jsparkSession, str(edges), cores)
    loaded = time.perf_counter()
    peer.run(algorithm.name, landmarks)
    done = time.perf_counter()
    peer.save(algorithm.columns, str(edges.with_name(f"graphx-{algorithm.name}")))
    peer.close()
    return loaded - start, done - loaded


def run_gosql(
    command: list[str], algorithm: Algorithm, edges: Path, landmarks: list[int]
) -> tuple[float, pa.Table]:
    """Returns the seconds of the whole process, and its answer."""
    call = algorithm.call.format(
        edges=f"TABLE (SELECT * FROM '{edges.name}')",
        landmarks=", ".join(map(str, landmarks)),
    )
    answer = edges.with_name("gosql.parquet")
    answer.unlink(missing_ok=True)
    statement = f"COPY (SELECT * FROM {call}) TO '{answer.name}'"
    start = time.perf_counter()
    subprocess.run([*command, "-e", statement], check=True, cwd=edges.parent)
    return time.perf_counter() - start, read_sorted(answer)


def read_sorted(path: Path) -> pa.Table:
    table = pyarrow.parquet.read_table(path)
    return table.sort_by([(name, "ascending") for name in table.column_names[:-1]])


def write_csv(table: pa.Table, path: Path) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, table.column_names, lineterminator="\n")
        writer.writeheader()
        writer.writerows(table.to_pylist())


def agreement(ours: pa.Table, theirs: pa.Table) -> tuple[bool, str]:
    if ours.num_rows != theirs.num_rows:
        return False, f"{ours.num_rows} rows, not {theirs.num_rows}"
    verdict = "equal"
    for name in theirs.column_names:
        a, b = ours[name].to_numpy(), theirs[name].to_numpy()
        if name == "rank":
            gap = float(np.abs(a - b).max())
            if not gap <= RANK_TOLERANCE:
                return False, f"ranks differ by {gap:.1e}"
            verdict = f"within {gap:.1e}"
        elif not np.array_equal(a, b):
            return False, f"{name} differs in {int((a != b).sum())} rows"
    return True, f"{ours.num_rows} rows {verdict}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gosql", type=Path, required=True)
    parser.add_argument("--edges", type=int, default=10_000_000)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--min-speedup", type=float, default=3)
    parser.add_argument("--also-master", help="check gosql's answers on this one too")
    parser.add_argument(
        "--converged", action="store_true", help="add PageRank until convergence"
    )
    parser.add_argument(
        "--record", type=Path, help="only write the edges and GraphX's answers here"
    )
    return parser.parse_args()


def compare(arguments: argparse.Namespace, folder: Path) -> bool:
    cores, edges = arguments.cores, folder / "edges.parquet"
    algorithms = ALGORITHMS + [CONVERGED] * arguments.converged
    spark = start_spark(cores, folder)
    if not arguments.record:
        landmarks = generate(min(WARM_UP_EDGES, arguments.edges), edges)
        for algorithm in ALGORITHMS:
            run_graphx(spark, cores, algorithm, edges, landmarks)
    landmarks = generate(arguments.edges, edges)
    times = [run_graphx(spark, cores, each, edges, landmarks) for each in algorithms]
    spark.stop()
    answers = [read_sorted(folder / f"graphx-{each.name}") for each in algorithms]
    if arguments.record:
        tables = {each.name: answer for each, answer in zip(algorithms, answers)}
        tables["edges"] = pyarrow.parquet.read_table(edges)
        for name, table in tables.items():
            write_csv(table, arguments.record / f"{name}.csv")
        return True

    passed, gosql = True, [os.fspath(arguments.gosql.resolve()), "--master"]
    print(f"{arguments.edges} edges, {cores} cores; times in seconds")
    print(f"{'':20}{'GraphX load':>12}{'+ compute':>10}{'gosql':>8}{'speed-up':>10}")
    for algorithm, (load, compute), theirs in zip(algorithms, times, answers):
        seconds, ours = run_gosql(
            [*gosql, f"local[{cores}]"], algorithm, edges, landmarks
        )
        agrees, verdict = agreement(ours, theirs)
        speedup = (load + compute) / seconds
        passed = passed and agrees and speedup >= arguments.min_speedup
        figures = f"{load:12.2f}{compute:10.2f}{seconds:8.2f}{speedup:9.1f}x"
        print(f"{algorithm.name:20}{figures}  {verdict}")
        if arguments.also_master:
            seconds, other = run_gosql(
                [*gosql, arguments.also_master], algorithm, edges, landmarks
            )
            agrees, verdict = agreement(other, ours)
            passed = passed and agrees
            print(f"  {arguments.also_master:40}{seconds:8.2f}{'':12}{verdict}")
    print("PASS" if passed else "FAIL")
    return passed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="gosql-graph-") as scratch:
        sys.exit(0 if compare(parse_arguments(), Path(scratch)) else 1)
