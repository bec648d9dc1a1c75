// The project switcher, which also finds and indexes the projects under a folder.

import { records } from "./api.js";
import { dialog, form } from "./dialogs.js";
import { fill, h } from "./dom.js";
import { count } from "./format.js";
import { change } from "./notices.js";
import { badge, button, field, progressBar, searchBox } from "./parts.js";
import { current, link } from "./route.js";

// The project shown may be the one that is wrong.
const ANYWHERE = { project: null };

function row(project, close) {
  const { name, root, files, tags = [], available } = project;
  const href = link(current().tab, { project: root });
  return h(
    "a.row",
    { href, onclick: close, "data-key": root, ariaCurrent: root === current().params.project },
    h(".grow", h("b", name), h("small.clip", root)),
    tags.map((tag) => badge(tag, "blue")),
    available === false ? badge("missing", "red") : h("small", files ? count(files, "file") : "not indexed"),
  );
}

export async function switchProject() {
  const projects = await records("project list", ANYWHERE);
  const list = h(".rows.capped", { "data-list": "" });
  const draw = () => {
    const wanted = filter.value.toLowerCase();
    const found = projects.filter(({ name, root }) => `${name} ${root}`.toLowerCase().includes(wanted));
    fill(
      list,
      found.length
        ? found.map((each) => row(each, () => box.close()))
        : h("p.muted", "No project is listed here. Scan a folder to find yours."),
    );
  };
  const onkeydown = (event) => event.key === "Enter" && list.querySelector("a")?.click();
  const filter = searchBox("Filter projects", { oninput: draw, onkeydown });
  const scan = button("Scan a folder…", () => {
    box.close();
    scanFolder();
  });
  const box = dialog("Projects", filter, list, h(".buttons.end", scan));
  draw();
}

export function scanFolder() {
  const [bar, list] = [progressBar(), h(".rows.capped", { "data-list": "" })];
  const found = (project) => {
    if (project.state === "indexed") return row(project, () => box.close());
    const index = async () => {
      const given = { ...ANYWHERE, target: [project.root] };
      const [added] = await bar.during(`Indexing ${project.name}`, (live) =>
        change("project add", given, live),
      );
      element.replaceWith(row(added, () => box.close()));
    };
    const element = h(
      ".row",
      h(".grow", h("b", project.name), h("small.clip", project.root)),
      project.state === "failed" ? badge("failed", "red") : h("small", count(project.files, "file")),
      button("Index", index),
    );
    return element;
  };
  const fields = [
    field("Folder", h("input", { name: "target", required: true, placeholder: "~/code" })),
    h(
      "label.check",
      h("input", { type: "checkbox", name: "index", checked: true }),
      "Index the small ones at once",
    ),
    bar,
    list,
  ];
  const box = form("Scan a folder", fields, "Scan", async ({ target, index }) => {
    const given = { ...ANYWHERE, target, index: Boolean(index) };
    const projects = await bar.during("Scanning", (live) => change("project scan", given, live));
    fill(
      list,
      projects.length ? projects.map(found) : h("p.muted", "There is no project under that folder."),
    );
    return false;
  });
}
