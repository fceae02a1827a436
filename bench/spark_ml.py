"""The Spark side of cmd/ml: fits MLlib's models in one local JVM.

Usage: spark_ml.py THREADS DATA RUNS. Standard input is a JSON list of cases, and standard output gets a
JSON object with the result of each. DATA has a folder of Parquet files for each table. If RUNS is 0,
each case is fitted once with no warming up.
"""

import functools
import json
import os
import sys
import time
from typing import Any

from pyspark.ml.classification import LogisticRegression, RandomForestClassifier
from pyspark.ml.clustering import KMeans
from pyspark.ml.functions import array_to_vector
from pyspark.ml.recommendation import ALS
from pyspark.ml.regression import LinearRegression, RandomForestRegressor
from pyspark.sql import DataFrame, SparkSession
from spark_peer import start

ESTIMATORS: dict[str, Any] = {
    "kmeans": KMeans,
    "linear_regression": LinearRegression,
    "logistic_regression": LogisticRegression,
    "random_forest_classifier": RandomForestClassifier,
    "random_forest_regressor": RandomForestRegressor,
    "als": ALS,
}


@functools.cache
def table(spark: SparkSession, path: str) -> DataFrame:
    """Returns a table that is in memory, with its features as MLlib's vectors."""
    rows = spark.read.parquet(path)
    if "features" in rows.columns:
        rows = rows.withColumn("features", array_to_vector(rows["features"]))
    rows = rows.cache()
    rows.count()
    return rows


def estimator_of(case: dict[str, Any]) -> Any:
    estimator = ESTIMATORS[case["algorithm"]](**case.get("options", {}))
    if estimator.hasParam("labelCol"):
        estimator.setLabelCol(case["label"])
    if estimator.hasParam("seed"):
        estimator.setSeed(0)
    return estimator


def quality(spark: SparkSession, data: str, case: dict[str, Any], model: Any) -> list[float]:
    """Returns the case's metric, or all coefficients followed by the intercepts."""
    if case["metric"] == "cost":
        return [model.summary.trainingCost]
    if case["algorithm"] == "linear_regression":
        return [*model.coefficients.toArray().tolist(), model.intercept]
    if case["algorithm"] == "logistic_regression":
        return [*model.coefficientMatrix.toArray().flatten().tolist(), *model.interceptVector.toArray().tolist()]
    label = case["label"]
    metric = {"accuracy": f"avg(double(prediction = {label}))", "rmse": f"sqrt(avg(pow(prediction - {label}, 2)))"}
    predicted = model.transform(table(spark, f"{data}/{case['test']}"))
    return [predicted.selectExpr(metric[case["metric"]]).collect()[0][0]]


def run(spark: SparkSession, data: str, case: dict[str, Any], runs: int) -> dict[str, Any]:
    rows, estimator = table(spark, f"{data}/{case['train']}"), estimator_of(case)
    if runs > 0:
        estimator.fit(rows.filter("id % 5 = 0"))
    times = []
    for _ in range(max(runs, 1)):
        began = time.perf_counter()
        model = estimator.fit(rows)
        times.append(time.perf_counter() - began)
    result: dict[str, Any] = {"quality": quality(spark, data, case, model)}
    if runs > 0:
        result["seconds"] = min(times)
    return result


def main() -> None:
    threads, data, runs = int(sys.argv[1]), sys.argv[2], int(sys.argv[3])
    cases = json.load(sys.stdin)
    # ALS overflows the default stack with its lineage. The other remedy, checkpoints, would slow it.
    os.environ["JDK_JAVA_OPTIONS"] = "-Xss64m"
    spark = start(threads)
    spark.sparkContext.setLogLevel("ERROR")
    try:
        json.dump({case["name"]: run(spark, data, case, runs) for case in cases}, sys.stdout)
    finally:
        spark.stop()


if __name__ == "__main__":
    main()
