// Chooses the view from the address, signs in, and keeps the list and the connection notice current.

import { forgetToken, get, hasStopped, hasToken, session, setToken } from "./api.js";
import { acting, byId, say } from "./dom.js";
import { JobForm } from "./form.js";
import { JobView } from "./job.js";
import { Known } from "./known.js";
import { JobList } from "./list.js";

const REFRESH_MS = 2500;
const VIEWS = ["sign-in", "new", "missing", "job"];

const known = new Known();
const list = new JobList(known);
const form = new JobForm(known, (job) => go(`#/jobs/${encodeURIComponent(job.id)}`));
const view = new JobView(known, {
  onChange(job) {
    show(job ? "job" : "missing");
    if (job) list.update(job);
  },
  onDelete: () => go("#/new"),
});

/** "starting" until the service has first answered, then "open", or "locked" while it wants a token. */
let state = "starting";
let shown = null;

function show(name) {
  if (name === shown) return;
  for (const id of VIEWS) byId(id).hidden = id !== name;
  shown = name;
  if (name !== "job") document.title = "graphgauge";
  if (name) byId(name).querySelector(name === "sign-in" ? "input" : "h1").focus({ preventScroll: true });
}

function go(address) {
  location.hash = address;
  refresh();
}

function route() {
  if (state !== "open") return;
  const id = /^#\/jobs\/([\w-]+)$/.exec(location.hash)?.[1] ?? null;
  list.select(id);
  view.open(id);
  show(id === null ? "new" : null);
  scrollTo(0, 0);
}

function setState(next) {
  state = next;
  for (const id of ["jobs", "new-link", "jobs-link"]) byId(id).hidden = state !== "open";
  byId("sign-out").hidden = state !== "open" || !hasToken();
}

function lock() {
  forgetToken();
  setState("locked");
  view.open(null);
  show("sign-in");
}

async function enter() {
  await list.refresh();
  const [description] = await Promise.all([get("openapi.json"), known.learnDemo()]);
  form.build(description.components.schemas);
  setState("open");
  route();
}

async function refresh() {
  if (state === "locked" || (document.hidden && state === "open")) return;
  try {
    await (state === "open" ? list.refresh() : enter());
    if (view.job && !hasStopped(view.job)) await known.learnWorkers();
    say(byId("offline"), "");
  } catch (error) {
    const cause = error.status ? error.message : "The connection to the service is lost.";
    say(byId("offline"), error.status !== 401 && `${cause} Trying again…`);
    return;
  }
  if (!view.job) return;
  // A stopped job has no stream, but may be resumed or deleted from elsewhere.
  const listed = list.jobs.find((job) => job.id === view.id);
  if (hasStopped(view.job) && listed?.updated_at !== view.job.updated_at) view.watch();
  if (!listed) await known.learnGraphs([view.job]).catch(() => {});
  view.render();
}

byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  const { target } = event;
  acting(target.querySelector("button"), target.querySelector("[role=alert]"), async () => {
    const wrong = new Error("The service does not accept this token.");
    const token = target.elements.token.value.trim();
    if (/[^ -~]/.test(token)) throw wrong; // a header cannot carry it
    setToken(token);
    await enter().catch((error) => Promise.reject(error.status === 401 ? wrong : error));
    target.reset();
  });
};
byId("sign-out").onclick = () => {
  forgetToken();
  location.reload();
};
byId("jobs-link").onclick = (event) => {
  event.preventDefault();
  byId("jobs-title").focus();
};
session.addEventListener("unauthorized", lock);
addEventListener("hashchange", route);

for (;;) {
  await refresh();
  await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
}
