"""Records what Spark's Structured Streaming emits, batch by batch, for the cases in testdata.

Usage: python record.py [FILE...], with pyspark 4.1 installed. It rewrites the text below each
"----" of the files, by default all. oracle_test.go describes the cases, and defines the same views.
"""

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from pyspark.errors import AnalysisException, StreamingQueryException
from pyspark.sql import DataFrame, SparkSession

TESTDATA = Path(__file__).parent / "testdata"
INPUT = sorted((TESTDATA / "input").iterdir())
SCHEMA = "id INT, who STRING, kind STRING, amount INT, ts TIMESTAMP"
TEAMS = "SELECT * FROM VALUES ('ann', 'red'), ('bob', 'red'), ('bob', 'blue'), ('cy', NULL), (NULL, 'none') t(who, team)"
CASE = re.compile(r"^stream (.*)\n((?:.+\n)+?)----\n(?:.+\n)*", re.MULTILINE)


def define_views(spark: SparkSession, folder: Path) -> None:
    events = spark.readStream.schema(SCHEMA).option("maxFilesPerTrigger", 1).json(str(folder))
    events.createOrReplaceTempView("events")
    events.withWatermark("ts", "10 seconds").createOrReplaceTempView("timed")
    events.where("kind = 'view'").withWatermark("ts", "10 seconds").createOrReplaceTempView("views")
    events.where("kind = 'click'").withWatermark("ts", "5 seconds").createOrReplaceTempView("clicks")
    spark.sql(TEAMS).createOrReplaceTempView("teams")


def deliver(folder: Path, count: int) -> None:
    """Gives the folder the first count files, with times that ascend."""
    for position, file in enumerate(INPUT[:count]):
        if not (folder / file.name).exists():
            shutil.copy(file, folder)
            os.utime(folder / file.name, (1_700_000_000 + position,) * 2)


def drain(rows: DataFrame, mode: str, checkpoint: Path) -> list[str]:
    """Runs a stream over the files that are there, and returns the lines of its batches."""
    emitted: dict[int, list[str]] = {}

    def keep(batch: DataFrame, number: int) -> None:
        plain = batch.toDF(*(f"c{i}" for i in range(len(batch.columns))))
        emitted[number] = sorted(row[0] for row in plain.selectExpr("CAST(struct(*) AS STRING)").collect())

    writer = rows.writeStream.outputMode(mode).option("checkpointLocation", str(checkpoint))
    query = writer.trigger(availableNow=True).foreachBatch(keep).start()
    query.awaitTermination()
    watermarks = {progress["batchId"]: progress["eventTime"].get("watermark", "1970") for progress in query.recentProgress}
    lines = []
    for number, batch in emitted.items():
        watermark = "" if watermarks[number].startswith("1970") else f" watermark {watermarks[number]}"
        lines += [f"batch {number}{watermark}", *batch]
    return lines


def record(spark: SparkSession, arguments: dict[str, str], text: str, scratch: Path) -> list[str]:
    folder = scratch / "input"
    folder.mkdir()
    define_views(spark, folder)
    rows = spark.sql(text)
    if "unique" in arguments:
        rows = rows.dropDuplicates(arguments["unique"].strip("()").split(","))
    if "within" in arguments:
        rows = rows.dropDuplicatesWithinWatermark(arguments["within"].strip("()").split(","))
    lines = []
    for count in [int(arguments["restart"]), len(INPUT)] if "restart" in arguments else [len(INPUT)]:
        deliver(folder, count)
        try:
            lines += drain(rows, arguments["mode"], scratch / "checkpoint")
        except AnalysisException:
            return ["refused"]
        except StreamingQueryException as error:
            return ["failed: " + str(error).splitlines()[0]]
    return lines


def main() -> None:
    spark = (
        SparkSession.builder.master("local[1]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        .config("spark.sql.shuffle.partitions", 1)
        .config("spark.sql.session.timeZone", "UTC")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .getOrCreate()
    )
    spark.sparkContext.setLogLevel("ERROR")

    def rewrite(case: re.Match[str]) -> str:
        arguments = dict(argument.split("=") for argument in case[1].split())
        with tempfile.TemporaryDirectory() as scratch:
            lines = record(spark, arguments, case[2], Path(scratch))
        return f"stream {case[1]}\n{case[2]}----\n" + "".join(line + "\n" for line in lines)

    for file in [Path(name) for name in sys.argv[1:]] or sorted(TESTDATA.glob("*.txt")):
        file.write_text(CASE.sub(rewrite, file.read_text()))
    spark.stop()


if __name__ == "__main__":
    main()
