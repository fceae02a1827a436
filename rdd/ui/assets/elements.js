// Builds elements and formats figures. Data enters the page only as text nodes, never as markup.
"use strict";

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child !== null && child !== undefined && child !== false));
  return element;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const count = (n) => (n < 0 ? "–" : n.toLocaleString("en-US"));
const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const largest = (items, value) => items.reduce((most, item) => Math.max(most, value(item)), 0);
const clip = (text, length) => (text.length > length ? text.slice(0, length - 1) + "…" : text);
// Where room is short, a file goes by its name without its folders.
const brief = (text) => text.replace(/^(Scan )?[^\s'"]*\/(?=[^\s/]+)/, "$1");
const timeOfDay = (milliseconds) => new Date(milliseconds).toLocaleTimeString("en-GB");
const endOf = (span) => span.end ?? Math.max(Date.now(), span.start);
const lengthOf = (span) => endOf(span) - span.start;

function duration(milliseconds) {
  const round = (x) => Number(x.toPrecision(3));
  if (milliseconds === 0) return "0";
  if (milliseconds < 1) return `${Math.round(milliseconds * 1000)} µs`;
  if (milliseconds < 1000) return `${round(milliseconds)} ms`;
  if (milliseconds < 120e3) return `${round(milliseconds / 1000)} s`;
  return milliseconds < 7200e3 ? `${round(milliseconds / 60e3)} min` : `${round(milliseconds / 3600e3)} h`;
}

function bytes(n) {
  if (n === 0) return "–";
  const power = Math.min(4, Math.floor(Math.log2(n) / 10));
  return `${Number((n / 1024 ** power).toFixed(1))} ${["B", "KB", "MB", "GB", "TB"][power]}`;
}

const link = (page, id, label = id) => html("a", { href: `#/${page}/${id}` }, label);
const badge = (span) => html("span", { class: `status ${span.status}` }, span.status);
const note = (text) => html("p", { class: "quiet" }, text);
const card = (title, ...children) => html("section", {}, title && html("h2", {}, title), children);
const failure = (span) => span.error && card("Error", html("pre", { class: "failed" }, span.error));

function meter(part, whole, kind = "running") {
  const filled = html("span", { class: kind });
  filled.style.width = `${whole > 0 ? Math.min(100, (100 * part) / whole) : 0}%`;
  return html("span", { class: "meter" }, filled);
}

function progress(work) {
  return [
    meter(work.succeededTasks, work.tasks, work.status),
    `${count(work.succeededTasks)}/${count(work.tasks)}`,
    work.failedTasks > 0 && html("span", { class: "failed" }, ` (${count(work.failedTasks)} failed)`),
  ];
}

function figures(values) {
  const figure = ([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value));
  return html("dl", { class: "figures" }, Object.entries(values).map(figure));
}

// Each column is [heading, the cell of a row, class].
function table(rows, columns, whenEmpty = "None.") {
  if (rows.length === 0) return note(whenEmpty);
  const heading = ([name, , kind = ""]) => html("th", { class: kind }, name);
  const line = (row) => html("tr", {}, columns.map(([, cell, kind = ""]) => html("td", { class: kind }, cell(row))));
  return html("table", {}, html("thead", {}, html("tr", {}, columns.map(heading))), html("tbody", {}, rows.map(line)));
}
