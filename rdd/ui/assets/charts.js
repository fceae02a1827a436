// Draws timelines and graphs as SVG.
"use strict";

// Each bar has a span, a lane, a title, and perhaps a class and a link. lanes are their labels.
function timeline(bars, lanes) {
  const width = Math.max(640, document.querySelector("main").clientWidth - 84);
  const left = lanes.some(Boolean) ? 20 + 6.5 * largest(lanes, (name) => name.length) : 4;
  const row = lanes.length > 16 ? 13 : 24;
  const bottom = lanes.length * row + 2;
  const from = bars.reduce((first, bar) => Math.min(first, bar.span.start), Infinity);
  const length = Math.max(largest(bars, (bar) => endOf(bar.span)) - from, 0.01);
  const x = (time) => left + ((time - from) / length) * (width - left - 4);

  const magnitude = 10 ** Math.floor(Math.log10(length / 8));
  const step = magnitude * [1, 2, 5, 10].find((factor) => factor * magnitude >= length / 8);
  const ticks = [];
  for (let i = 0; i * step < length * 0.95; i++) {
    const at = x(from + i * step);
    ticks.push(svg("line", { class: "grid", x1: at, x2: at, y1: 0, y2: bottom + 14 }));
    ticks.push(svg("text", { class: "quiet", x: at + 4, y: bottom + 13 }, i === 0 ? timeOfDay(from) : `+${duration(i * step)}`));
  }
  const draw = ({ span, lane, title, kind, href }) => {
    const shape = svg("rect", {
      class: `bar ${span.status === "succeeded" && kind ? kind : span.status}`,
      x: x(span.start), y: lane * row + 2, width: Math.max(2, x(endOf(span)) - x(span.start)), height: row - 4, rx: 2,
    }, svg("title", {}, `${title}: ${duration(lengthOf(span))}, ${span.status}`));
    return href ? svg("a", { href }, shape) : shape;
  };
  const labels = lanes.map((name, i) => svg("text", { class: "quiet", x: 0, y: (i + 0.5) * row + 4 }, name));
  return svg("svg", { width, height: bottom + 18, role: "img", "aria-label": "Timeline" }, ticks, labels, bars.map(draw));
}

const hue = (id) => `hue${id % 5}`;

function jobTimeline(jobs) {
  const busyUntil = [];
  const bars = [...jobs].sort((a, b) => a.start - b.start).map((job) => {
    const free = busyUntil.findIndex((end) => end <= job.start);
    const lane = free < 0 ? busyUntil.length : free;
    busyUntil[lane] = endOf(job);
    return { span: job, lane, title: `Job ${job.id}`, kind: hue(job.query ?? job.id), href: `#/jobs/${job.id}` };
  });
  return timeline(bars, busyUntil.map(() => ""));
}

function taskTimeline(stages) {
  const tasks = stages.flatMap((stage) => stage.attempts ?? []);
  if (tasks.length === 0) return note("No task has started.");
  const laneOf = (task) => (task.executor ? `executor ${task.executor}, core ${task.core}` : `core ${task.core}`);
  const lanes = [...new Set(tasks.map(laneOf))].sort(new Intl.Collator("en", { numeric: true }).compare);
  const bars = stages.flatMap((stage) => (stage.attempts ?? []).map((task) => (
    { span: task, lane: lanes.indexOf(laneOf(task)), title: `Stage ${stage.id}, partition ${task.partition}`, kind: hue(stage.id), href: `#/stages/${stage.id}` }
  )));
  return timeline(bars, lanes);
}

// Draws nodes below their inputs, in levels. Each has inputs (other nodes), a height, a weight for
// the edge that leaves it, and draw(width), which returns it at the origin.
function graph(nodes, label) {
  const [width, across, down] = [244, 16, 20];
  const inputs = new Set(nodes.flatMap((node) => node.inputs));
  const roots = nodes.filter((node) => !inputs.has(node));
  const deepen = (node, level) => {
    if (node.level >= level) return;
    node.level = level;
    node.inputs.forEach((input) => deepen(input, level + 1));
  };
  roots.forEach((root) => deepen(root, 0));

  let columns = 0;
  const place = (node) => {
    const own = node.inputs.filter((input) => input.x === undefined);
    own.forEach((input) => input.x === undefined && place(input));
    node.x = own.length > 0 ? (own[0].x + own.at(-1).x) / 2 : columns++ * (width + across) + 2;
  };
  roots.forEach(place);
  let height = 2;
  for (let level = largest(nodes, (node) => node.level); level >= 0; level--) {
    const peers = nodes.filter((node) => node.level === level);
    peers.forEach((node) => { node.y = height; });
    height += largest(peers, (node) => node.height) + down;
  }

  const edges = nodes.flatMap((node) => node.inputs.map((input) => {
    const [x1, y1, x2] = [input.x + width / 2, input.y + input.height, node.x + width / 2];
    const bend = node.y - down;
    return svg("path", { class: "edge", "stroke-width": input.weight, d: `M${x1} ${y1}V${bend}C${x1} ${node.y} ${x2} ${bend} ${x2} ${node.y}` });
  }));
  const boxes = nodes.map((node) => svg("g", { transform: `translate(${node.x} ${node.y})` }, node.draw(width)));
  const size = { width: columns * (width + across) - across + 4, height: height - down + 2 };
  const picture = svg("svg", { viewBox: `0 0 ${size.width} ${size.height}`, role: "img", "aria-label": label }, edges, boxes);
  Object.assign(picture.style, { width: "100%", maxWidth: `${size.width}px`, minWidth: `${size.width * 0.7}px` });
  return picture;
}

const box = (width, height) => svg("rect", { class: "box", width, height, rx: 8 });

function stageGraph(stages) {
  if (stages.length === 0) return note("No stage is kept.");
  const nodes = new Map(stages.map((stage) => {
    const height = 50 + 15 * stage.steps.length;
    const draw = (width) => svg("a", { href: `#/stages/${stage.id}` }, svg("g", { class: `node ${stage.status}` },
      box(width, height),
      svg("circle", { class: `bar ${hue(stage.id)}`, cx: 17, cy: 15, r: 5 }),
      svg("text", { class: "title", x: 28, y: 20 }, `Stage ${stage.id}`),
      svg("text", { class: "quiet", x: width - 12, y: 20, "text-anchor": "end" }, duration(lengthOf(stage))),
      stage.steps.map((step, i) => svg("text", { class: "code", x: 12, y: 38 + 15 * i }, clip(brief(step), 34))),
      svg("text", { x: 12, y: height - 10 }, `${count(stage.succeededTasks)}/${plural(stage.tasks, "task")}`,
        stage.shuffleBytes > 0 && ` · shuffles ${bytes(stage.shuffleBytes)}`)));
    return [stage.id, { height, draw, weight: 2 }];
  }));
  const elsewhere = (id) => {
    const draw = (width) => svg("a", { href: `#/stages/${id}` }, svg("g", { class: "node reused" },
      box(width, 32), svg("text", { x: 12, y: 20 }, `Shuffle of stage ${id}`)));
    return nodes.set(id, { height: 32, draw, weight: 2, inputs: [] }).get(id);
  };
  for (const stage of stages) {
    nodes.get(stage.id).inputs = (stage.inputs ?? []).map((id) => nodes.get(id) ?? elsewhere(id));
  }
  return graph([...nodes.values()], "Stages");
}

function planGraph(plan) {
  const total = sum(plan, (operator) => operator.nanoseconds);
  const most = largest(plan, (operator) => operator.nanoseconds);
  const costliest = most > 0 && plan.find((operator) => operator.nanoseconds === most);
  const nodes = plan.map((operator) => {
    const share = total > 0 ? operator.nanoseconds / total : 0;
    const height = 62;
    const draw = (width) => svg("g", { class: operator === costliest ? "node costliest" : "node" },
      svg("title", {}, `${operator.name} ${operator.detail}`),
      box(width, height),
      svg("text", { class: "title", x: 12, y: 19 }, operator.name),
      operator === costliest && svg("text", { class: "tag", x: width - 12, y: 19, "text-anchor": "end" }, "costliest"),
      svg("text", { class: "code", x: 12, y: 34 }, clip(operator.name === "Scan" ? brief(operator.detail) : operator.detail, 35)),
      operator.rows >= 0 && svg("text", { x: 12, y: 51 }, plural(operator.rows, "row")),
      share > 0 && svg("text", { x: width - 12, y: 51, "text-anchor": "end" }, `${duration(operator.nanoseconds / 1e6)} · ${Math.round(100 * share)}%`),
      svg("rect", { class: "share", x: 12, y: height - 6, width: share * (width - 24), height: 3, rx: 1.5 }));
    return { height, draw, weight: 1.5 + Math.log10(Math.max(1, operator.rows)) / 2 };
  });
  plan.forEach((operator, i) => { nodes[i].inputs = (operator.inputs ?? []).map((input) => nodes[input]); });
  return graph(nodes, "Physical plan");
}
