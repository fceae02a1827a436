// Shows the page that the address names, and keeps it up to date.
"use strict";

const token = new URLSearchParams(location.search).get("token");
const refreshMilliseconds = 1000;
let timer;
// shown is what the page was last made from. It is made again only when that changes.
let shown;

const get = (path) => fetch(`api/${path}`, { headers: { Authorization: `Bearer ${token}` } });

function route() {
  const [, name, id] = location.hash.match(/^#\/([a-z]+)(?:\/(\d+))?$/) ?? [];
  if (id && Object.hasOwn(details, name)) return { name, path: `${name}/${id}`, render: details[name] };
  const list = Object.hasOwn(lists, name) ? name : "jobs";
  return { name: list, path: list, render: lists[list] };
}

function show({ name, path, render }, ok, body) {
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.hash === `#/${name}` ? "page" : null;
  }
  document.getElementById("json").href = `api/${path}?token=${encodeURIComponent(token)}`;
  const main = document.querySelector("main");
  const content = html("div", {}, ok ? render(JSON.parse(body)) : card(null, note(body)));
  const scrolled = [...main.querySelectorAll("section")].map((section) => section.scrollLeft);
  main.replaceChildren(content);
  if (shown?.path === path) {
    main.querySelectorAll("section").forEach((section, i) => { section.scrollLeft = scrolled[i] ?? 0; });
  }
  shown = { path, body, width: main.clientWidth };
}

function setConnected(connected) {
  const light = document.getElementById("connection");
  light.textContent = connected ? "live" : "the program has ended";
  light.className = connected ? "" : "lost";
}

async function refresh() {
  const page = route();
  try {
    if (document.hidden && shown) return;
    const response = await get(page.path).catch(() => null);
    setConnected(response !== null && response.status !== 401);
    if (response === null || response.status === 401) return;
    const body = await response.text();
    const moved = shown?.path !== page.path || shown.width !== document.querySelector("main").clientWidth;
    const stale = shown?.body !== body || body.includes('"status":"running"');
    // Making the page again would undo what the reader has selected to copy.
    if (page.path === route().path && (moved || (stale && getSelection().isCollapsed))) show(page, response.ok, body);
  } finally {
    clearTimeout(timer);
    timer = setTimeout(refresh, refreshMilliseconds);
  }
}

addEventListener("hashchange", () => refresh().then(() => scrollTo(0, 0)));
refresh();
get("environment").then((response) => response.json()).then(({ name }) => {
  document.getElementById("application").textContent = name;
  document.title = name ? `${name} · gosql` : "gosql";
});
