"""The Spark application in whose slots gosql's executors live.

The gosql driver gives it orders, a line of JSON each. They hold a secret, and so come through a pipe.
With the path of a named pipe as its argument it serves the driver that writes to it, and ends with that
driver. Without, it starts the driver itself, as driver.json says.
"""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Iterable

from pyspark import SparkContext, SparkFiles

PROGRAM = "gosql-program"


def host(order: dict[str, str]) -> None:
    """Runs an executor, and then fails, so that Spark starts another."""
    environment = dict(os.environ, GOSQL_EXECUTOR=order["Assignment"])
    folders = environment.get("LOCAL_DIRS") or environment.get("SPARK_LOCAL_DIRS")
    if folders:
        environment["TMPDIR"] = folders.split(",")[0]
    command = [os.path.abspath(SparkFiles.get(PROGRAM)), "executor"]
    # The executor exits when its input ends, as it does if this process dies.
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=sys.stderr, stderr=subprocess.PIPE, text=True, errors="replace"
    ) as executor:
        assert executor.stdin and executor.stderr
        print(order["Secret"], file=executor.stdin, flush=True)
        threading.Thread(target=kill_if_stopped, args=(executor,), daemon=True).start()
        last = ""
        for last in executor.stderr:
            sys.stderr.write(last)
    raise RuntimeError(f"the executor ended with status {executor.returncode}. {last}")


def kill_if_stopped(executor: "subprocess.Popen[str]") -> None:
    """Frees the slot that a stopped process would hold for ever."""
    try:
        os.waitid(os.P_PID, executor.pid, os.WSTOPPED)
    except ChildProcessError:
        return
    executor.kill()


def hold(context: SparkContext, order: dict[str, str]) -> None:
    """Fills the slots, until the job is cancelled or Spark gives the application up."""
    slots = int(order["Slots"])
    context.parallelize(range(slots), slots).foreach(lambda _: host(order))


def report_failures(context: SparkContext) -> None:
    """Tells the gosql driver of each failed slot, whatever Spark's level of logging is."""
    tracker, told = context.statusTracker(), 0
    while True:
        time.sleep(1)
        stages = (tracker.getStageInfo(stage) for stage in tracker.getActiveStageIds())
        if sum(stage.numFailedTasks for stage in stages if stage) > told:
            told += 1
            print("gosql: a slot failed", flush=True)


def serve(pipe: str) -> None:
    """Serves the driver that started this application. The pipe's folder is this application's to remove."""

    def leave(status: int) -> None:
        shutil.rmtree(os.path.dirname(pipe), ignore_errors=True)
        os._exit(status)  # the JVM then stops the application

    def follow(orders: Iterable[str]) -> None:
        for _ in orders:
            pass
        leave(0)

    try:
        # Opening would wait for a writer, and the driver may be gone already.
        orders = os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), encoding="utf-8")
        os.set_blocking(orders.fileno(), True)
        order = json.loads(orders.readline())
        threading.Thread(target=follow, args=(orders,), daemon=True).start()
        context = SparkContext()
        threading.Thread(target=report_failures, args=(context,), daemon=True).start()
        hold(context, order)
    finally:
        traceback.print_exc()
        leave(1)


def drive() -> int:
    """Runs the driver, gives each context that it makes the slots, and returns its status."""
    with open("driver.json", encoding="utf-8") as file:
        job = json.load(file)
    context = SparkContext()
    reading, writing = os.pipe()
    environment = {**os.environ, **job["Environment"], "GOSQL_SPARK_ORDERS": f"/dev/fd/{writing}"}
    command = [os.path.abspath(PROGRAM), *(job["Args"] or [])]
    for script in job["Scripts"] or []:
        command += ["-f", os.path.abspath(script)]
    os.mkdir("read-only", 0o500)  # what the driver wrote to a relative path would be lost with the container
    driver = subprocess.Popen(command, cwd="read-only", env=environment, pass_fds=[writing])
    os.close(writing)
    with open(reading, encoding="utf-8") as orders:
        for line in orders:
            context.cancelAllJobs()
            threading.Thread(target=hold, args=(context, json.loads(line)), daemon=True).start()
    return driver.wait()  # the JVM stops the application, and tells YARN whether it succeeded


if __name__ == "__main__":
    if len(sys.argv) > 1:
        serve(sys.argv[1])
    sys.exit(drive())
