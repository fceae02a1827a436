// Each page is a function from what the API returns to elements.
"use strict";

const statusColumn = ["Status", badge];
const startColumn = ["Started", (span) => timeOfDay(span.start)];
const durationColumn = ["Duration", (span) => duration(lengthOf(span)), "number"];
const shuffleColumn = ["Shuffle", (work) => bytes(work.shuffleBytes), "number"];
const spillColumn = ["Spill", (work) => bytes(work.spillBytes), "number"];

function skew(stage) {
  if (stage.succeededTasks < 2 || stage.medianMilliseconds === 0) return "–";
  const ratio = stage.slowestMilliseconds / stage.medianMilliseconds;
  const matters = ratio >= 3 && stage.slowestMilliseconds >= 100;
  return html("span", { class: matters ? "skewed" : "", title: "The slowest task against the median one" }, `${ratio.toFixed(1)}×`);
}

const jobTable = (jobs) => table(jobs, [
  ["Job", (job) => link("jobs", job.id)],
  ["Description", (job) => link("jobs", job.id, job.name), "wide"],
  statusColumn, startColumn, durationColumn,
  ["Stages", (job) => count(job.stages?.length ?? 0), "number"],
  ["Tasks", progress], shuffleColumn,
], "No job has run yet.");

const stageTable = (stages) => table(stages, [
  ["Stage", (stage) => link("stages", stage.id)],
  ["Job", (stage) => link("jobs", stage.job)],
  ["Steps", (stage) => link("stages", stage.id, stage.steps.map(brief).join(" → ")), "wide"],
  statusColumn, durationColumn, ["Tasks", progress], ["Skew", skew, "number"], shuffleColumn, spillColumn,
], "No stage has run yet.");

const executorTable = (executors) => table(executors, [
  ["Executor", (executor) => executor.id],
  ["Address", (executor) => executor.address, "wide"],
  ["State", (executor) => html("span", { class: executor.alive ? "status succeeded" : "status failed" }, executor.alive ? "alive" : "gone")],
  ["Busy slots", (executor) => [meter(executor.runningTasks, executor.slots), `${executor.runningTasks}/${executor.slots}`]],
  ["Tasks done", (executor) => count(executor.succeededTasks), "number"],
  ["Tasks failed", (executor) => count(executor.failedTasks), "number"],
  ["Memory limit", (executor) => bytes(executor.limitBytes), "number"],
]);

function outcomes(spans) {
  const of = (status) => count(spans.filter((span) => span.status === status).length);
  return figures({ Running: of("running"), Succeeded: of("succeeded"), Failed: of("failed"), Cancelled: of("cancelled") });
}

const workFigures = (work) => ({
  Duration: duration(lengthOf(work)),
  Tasks: `${count(work.succeededTasks)}/${count(work.tasks)}`,
  "Task time": duration(work.taskMilliseconds),
  "Shuffle written": bytes(work.shuffleBytes),
  Spilled: bytes(work.spillBytes),
});

const pairs = (values) => table(Object.entries(values), [["Name", ([name]) => name], ["Value", ([, value]) => value, "wrapped"]]);

const lists = {
  jobs: (jobs) => [html("h1", {}, "Jobs"), outcomes(jobs), jobs.length > 0 && card("Timeline", jobTimeline(jobs)), card(null, jobTable(jobs))],

  stages: (stages) => [html("h1", {}, "Stages"), outcomes(stages), card(null, stageTable(stages))],

  queries: (queries) => [html("h1", {}, "Queries"), outcomes(queries), card(null, table(queries, [
    ["Query", (query) => link("queries", query.id)],
    ["Text", (query) => link("queries", query.id, query.text), "wide"],
    statusColumn, startColumn, durationColumn,
    ["Rows", (query) => count(query.rows), "number"],
    ["Jobs", (query) => count(query.jobs?.length ?? 0), "number"],
  ], "No query has run yet."))],

  storage: (cached) => [html("h1", {}, "Storage"), card(null, table(cached, [
    ["Name", (kept) => kept.name, "wide"],
    ["Level", (kept) => kept.level],
    ["Partitions kept", (kept) => [meter(kept.inMemory + kept.onDisk, kept.partitions), `${kept.inMemory + kept.onDisk}/${kept.partitions}`]],
    ["On disk", (kept) => count(kept.onDisk), "number"],
    ["Rows", (kept) => count(kept.rows), "number"],
    ["Memory", (kept) => bytes(kept.bytes), "number"],
  ], "Nothing is cached. CACHE TABLE, and Cache on a DataFrame or an RDD, keep rows for later jobs."))],

  executors: ([executor, ...others]) => [
    html("h1", {}, "Executors"),
    figures({
      "Busy slots": `${executor.runningTasks}/${executor.slots}`,
      "Tasks done": count(executor.succeededTasks),
      "Tasks failed": count(executor.failedTasks),
      "Shuffle written": bytes(executor.shuffleBytes),
      Spilled: bytes(executor.spillBytes),
      "Go heap": bytes(executor.heapBytes),
    }),
    others.length > 0 && card("Executors of the cluster", executorTable(others)),
    card(`Memory of the ${executor.id}`, meter(executor.reservedBytes, executor.limitBytes),
      `${executor.reservedBytes > 0 ? bytes(executor.reservedBytes) : "None"} of ${bytes(executor.limitBytes)} reserved, ${plural(executor.collections, "garbage collection")}`),
    card(`Cores of the ${executor.id}`, table(executor.cores.map((core, id) => ({ id, ...core })), [
      ["Core", (core) => core.id],
      ["State", (core) => html("span", { class: core.busy ? "status running" : "status quiet" }, core.busy ? "busy" : "idle")],
      ["Tasks", (core) => count(core.tasks), "number"],
      ["Task time", (core) => [meter(core.taskMilliseconds, largest(executor.cores, (c) => c.taskMilliseconds)), duration(core.taskMilliseconds)]],
    ])),
  ],

  environment: ({ runtime, settings }) => [html("h1", {}, "Environment"), card("Runtime", pairs(runtime)), card("Settings", pairs(settings))],
};

const details = {
  jobs: (job) => [
    html("h1", {}, `Job ${job.id}`, badge(job), job.query && link("queries", job.query, `Query ${job.query}`)),
    figures(workFigures(job)),
    failure(job),
    card("Description", html("pre", {}, job.name)),
    card("Stages", stageGraph(job.stages)),
    card("Tasks by core", taskTimeline(job.stages)),
    card(null, stageTable(job.stages)),
  ],

  stages(stage) {
    const attempts = stage.attempts ?? [];
    const failures = attempts.filter((task) => task.error);
    const started = stage.succeededTasks + stage.failedTasks + stage.runningTasks;
    const taskColumns = [["Partition", (task) => task.partition], ["Attempt", (task) => task.attempt + 1]];
    if (attempts.some((task) => task.executor)) taskColumns.push(["Executor", (task) => task.executor ?? "driver"]);
    return [
      html("h1", {}, `Stage ${stage.id}`, badge(stage), link("jobs", stage.job, `Job ${stage.job}`)),
      figures({ ...workFigures(stage), "Median task": duration(stage.medianMilliseconds), Skew: skew(stage) }),
      failure(stage),
      failures.length > 0 && card("Failed tasks", table(failures, [...taskColumns, ["Error", (task) => task.error, "wrapped"]])),
      card("Steps", stageGraph([stage])),
      card("Tasks by core", taskTimeline([stage])),
      card("Tasks", started > attempts.length && note(`${count(attempts.length)} of ${count(started)} are kept.`), table(attempts, [
        ...taskColumns, ["Core", (task) => task.core], statusColumn,
        ["Started", (task) => `+${duration(task.start - stage.start)}`],
        ["Duration", (task) => [meter(lengthOf(task), stage.slowestMilliseconds), duration(lengthOf(task))]],
        shuffleColumn,
      ])),
    ];
  },

  queries(query) {
    const plan = query.plan ?? [];
    const rule = ({ name, times }) => html("li", {}, name, times > 1 && html("span", { class: "quiet" }, ` ×${times}`));
    const planCard = card("Physical plan", plan.length > 0 ? planGraph(plan) : note("There is no plan."));
    const about = html("div", {},
      card("Text", html("pre", {}, query.text)),
      card("Optimizer rules that changed the plan", query.rules.length > 0 ? html("ul", { class: "rules" }, query.rules.map(rule)) : note("None.")),
      card("Jobs", table(query.jobs, [["Job", (job) => link("jobs", job.id)], statusColumn, durationColumn, ["Tasks", progress]])));
    const narrow = plan.filter((operator) => !operator.inputs).length <= 3;
    return [
      html("h1", {}, `Query ${query.id}`, badge(query)),
      figures({
        Duration: duration(lengthOf(query)),
        Planning: duration(query.planningMilliseconds),
        Rows: count(query.rows),
        Tasks: count(sum(query.jobs, (job) => job.tasks)),
        "Shuffle written": bytes(sum(query.jobs, (job) => job.shuffleBytes)),
        Spilled: bytes(sum(query.jobs, (job) => job.spillBytes)),
      }),
      failure(query),
      narrow ? html("div", { class: "columns" }, planCard, about) : [planCard, about],
      card("Operators", table(plan, [
        ["Operator", (operator) => operator.name],
        ["Rows", (operator) => count(operator.rows), "number"],
        ["Time", (operator) => (operator.nanoseconds > 0 ? duration(operator.nanoseconds / 1e6) : "–"), "number"],
        ["Detail", (operator) => operator.detail, "wrapped"],
      ])),
    ];
  },
};
