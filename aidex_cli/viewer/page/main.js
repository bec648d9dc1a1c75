// The frame: letting the browser in, and showing the tab that the address names.
// A tab's module exports `mount(root, signal)`, which returns a function that is given each new address.

import { enter, isLetIn } from "./api.js";
import { fill, h } from "./dom.js";
import { baseName } from "./format.js";
import { listen, showKeys } from "./keys.js";
import { button, empty, sentence } from "./parts.js";
import { scanFolder, switchProject } from "./projects.js";
import { amended, current, go, link } from "./route.js";
import { switchTheme } from "./theme.js";

const TABS = ["code", "search", "tasks", "knowledge", "transcripts", "logs", "live", "settings"];
const WITHOUT_PROJECT = ["transcripts", "logs", "live"];

const byId = (id) => document.getElementById(id);
const titled = (tab) => tab[0].toUpperCase() + tab.slice(1);

// Where each tab of this project was left.
let places = {};
let shown = {};

const links = TABS.map((tab, at) => h("a", { title: `${titled(tab)} (${at + 1})` }, titled(tab)));
fill(byId("tabs"), links);

async function mount(tab, project, signal) {
  const root = h(`.tab.${tab}`);
  fill(byId("main"), root);
  if (!isLetIn()) {
    fill(
      root,
      empty("Open this page with aidex", "Run `aidex view`. Only the browser that it opens gets in."),
    );
  } else if (!project && !WITHOUT_PROJECT.includes(tab)) {
    const actions = [
      button("Choose a project", switchProject, "primary"),
      button("Scan a folder…", scanFolder),
    ];
    fill(root, empty("No project is open", "Pick one, or run `aidex view` in a project's folder.", actions));
  } else {
    const module = await import(`./tabs/${tab}.js`);
    if (!signal.aborted) return module.mount(root, signal);
  }
}

async function navigate() {
  const { ticket } = current().params;
  if (ticket) {
    history.replaceState(null, "", amended({ ticket: "" }));
    await enter(ticket);
    shown.tab = null;
  }
  const { tab, params } = current();
  const project = params.project ?? localStorage.project;
  if (!TABS.includes(tab) || project !== params.project) {
    history.replaceState(null, "", link(TABS.includes(tab) ? tab : TABS[0], { ...params, project }));
    return navigate();
  }
  if (project !== shown.project) places = {};
  if (project) localStorage.project = project;
  places[tab] = location.hash;
  links.forEach((each, at) => {
    each.href = places[TABS[at]] ?? link(TABS[at]);
    each.ariaCurrent = TABS[at] === tab ? "page" : null;
  });
  byId("project").textContent = project ? baseName(project) : "Projects";
  document.title = [titled(tab), project && baseName(project), "aidex"].filter(Boolean).join(" · ");
  if (tab !== shown.tab || project !== shown.project) {
    shown.controller?.abort();
    // After the browser's Back, a form would otherwise save into whichever project is then shown.
    for (const each of document.querySelectorAll("dialog")) each.close();
    const controller = new AbortController();
    shown = { tab, project, controller, mounted: mount(tab, project, controller.signal) };
  }
  const { mounted, controller } = shown;
  const update = await mounted;
  if (!controller.signal.aborted) await update?.(current().params);
}

function search() {
  const box = byId("main").querySelector("input[type=search]");
  if (box) box.select();
  else go(links[TABS.indexOf("search")].hash);
  box?.focus();
}

addEventListener("hashchange", navigate);
addEventListener("connection", ({ detail }) => {
  byId("connection").hidden = !detail;
  if (detail) fill(byId("connection"), sentence(detail));
});
// Another window of this browser was let in to a new run.
addEventListener("storage", ({ key, oldValue }) => {
  if (key !== "token" || oldValue) return;
  shown.tab = null;
  navigate();
});
byId("project").onclick = switchProject;
byId("theme").onclick = switchTheme;
byId("help").onclick = showKeys;
listen({
  ...Object.fromEntries(links.map((each, at) => [at + 1, () => each.click()])),
  "/": search,
  "?": showKeys,
  p: switchProject,
  t: switchTheme,
});
navigate();
