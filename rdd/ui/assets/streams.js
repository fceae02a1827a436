// The page of streams: for each, its figures, how they have moved, and its last batches.
"use strict";

const shownBatches = 8;
const compact = (n) => n.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const batchTime = (batch) => batch.nanoseconds / 1e6;

// An event time may be any instant, and is shown in UTC to the second.
function instant(milliseconds) {
  const date = new Date(milliseconds ?? NaN);
  return Number.isNaN(date.getTime()) ? "–" : date.toISOString().replace("T", " ").replace(/\.\d+Z$/, "");
}

// Draws one line for each series, which is [name, its value in a batch], from zero up.
function trend(title, batches, format, ...series) {
  const [width, height, left, top] = [380, 116, 50, 8];
  const bottom = height - 18;
  const most = largest(series, ([, value]) => largest(batches, value)) || 1;
  const x = (i) => left + (i / Math.max(1, batches.length - 1)) * (width - left - 6);
  const y = (value) => bottom - (value / most) * (bottom - top);
  const grid = [0, most].map((value) => [
    svg("line", { class: "grid", x1: left, x2: width, y1: y(value), y2: y(value) }),
    svg("text", { class: "quiet", x: left - 6, y: y(value) + 4, "text-anchor": "end" }, format(value)),
  ]);
  const lines = series.map(([name, value], n) => svg("g", { class: hue(n) },
    svg("polyline", { class: "trend", points: batches.map((batch, i) => `${x(i)},${y(value(batch))}`).join(" ") }),
    batches.map((batch, i) => svg("circle", { class: "point", cx: x(i), cy: y(value(batch)), r: batches.length > 30 ? 1.5 : 2.5 },
      svg("title", {}, `Batch ${batch.id}, ${name}: ${format(value(batch))}`)))));
  const ends = [
    svg("text", { class: "quiet", x: left, y: height - 3 }, `batch ${batches[0].id}`),
    batches.length > 1 && svg("text", { class: "quiet", x: width, y: height - 3, "text-anchor": "end" }, batches.at(-1).id),
  ];
  const legend = series.length > 1 && series.map(([name], n) => html("span", { class: `status ${hue(n)}` }, name));
  return card([title, legend], svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title }, grid, lines, ends));
}

const streamTrends = (batches) => html("div", { class: "trends" },
  trend("Rows a second", batches, compact, ["arrived", (batch) => batch.inputRate], ["processed", (batch) => batch.processRate]),
  trend("Batch time", batches, duration, ["time", batchTime]),
  trend("Rows in state", batches, compact, ["rows", (batch) => batch.stateRows]));

const batchTable = (batches) => table(batches.slice(-shownBatches).reverse(), [
  ["Batch", (batch) => batch.id],
  ["Started", (batch) => timeOfDay(Date.parse(batch.started))],
  ["Duration", (batch) => duration(batchTime(batch)), "number"],
  ["Rows in", (batch) => count(batch.inputRows), "number"],
  ["Rows out", (batch) => count(batch.outputRows), "number"],
  ["Late", (batch) => html("span", { class: batch.lateRows > 0 ? "skewed" : "" }, count(batch.lateRows)), "number"],
  ["State", (batch) => count(batch.stateRows), "number"],
  ["Watermark (UTC)", (batch) => instant(batch.watermark), "number"],
], "No batch has run yet.");

function streamView(stream) {
  const last = stream.recent.at(-1);
  const about = Object.fromEntries([
    ...stream.sources.map((source, i) => [`Source ${i + 1}`, `${source.name}, read up to ${source.to}`]),
    ["Sink", `${stream.sink}, in ${stream.mode} mode`],
    ["Trigger", stream.trigger],
    ["Checkpoint", stream.checkpoint || "–"],
    ["ID", stream.id],
  ]);
  return html("article", {},
    html("h1", {}, stream.name || stream.id, badge(stream), html("span", { class: "quiet" }, `started at ${timeOfDay(stream.start)}`)),
    failure(stream),
    figures({
      Batches: count(stream.batches),
      "Rows in": count(stream.inputRows),
      "Rows out": count(stream.outputRows),
      "Late rows dropped": count(stream.lateRows),
      "Last batch": last ? duration(batchTime(last)) : "–",
      State: bytes(last?.stateBytes ?? 0),
    }),
    last && streamTrends(stream.recent),
    html("div", { class: "columns" }, card("Last batches", batchTable(stream.recent)), card("Definition", pairs(about))));
}

lists.streams = (streams) => (streams.length > 0 ? streams.map(streamView) : [
  html("h1", {}, "Streaming"), card(null, note("No stream has started. CREATE STREAMING TABLE starts one, and so does streaming.Write in Go.")),
]);
