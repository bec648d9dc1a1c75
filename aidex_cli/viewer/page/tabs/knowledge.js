// The Knowledge tab: the graph of one namespace, beside its health, a search or the chosen entity.

import { ask, records } from "../api.js";
import { fill, h, write } from "../dom.js";
import { count, number } from "../format.js";
import { change, notify } from "../notices.js";
import { button, empty, failed, searchBox, select } from "../parts.js";
import { amend, amended, current, go } from "../route.js";
import { debounced, differs, latest, poll } from "../timing.js";
import { graphCanvas } from "./knowledge/canvas.js";
import { remember, showEntity } from "./knowledge/entity.js";
import { showHealth } from "./knowledge/health.js";
import { ingest } from "./knowledge/ingest.js";
import { exportPack, importPack } from "./knowledge/packs.js";
import { showRecall } from "./knowledge/recall.js";

export function mount(root, signal) {
  const [next, isNewMap, isNewPanel, isNewList, isNewView] = [
    latest(signal),
    differs(),
    differs(),
    differs(),
    differs(),
  ];
  let [params, namespace, refreshPanel] = [current().params, undefined, () => {}];
  const changed = () => {
    refresh();
    refreshPanel();
  };
  const open = (dialog) => () => dialog(namespace, changed);
  const undo = async () => {
    const [{ summary }] = await change("curate undo", { namespace });
    notify(`Undone: ${summary}`);
    changed();
  };

  const graph = graphCanvas(signal, {
    onChoose: (node) => go(amended({ entity: node?.name })),
    onFocus: (node) => go(amended({ entity: node.name, around: node.name })),
  });
  const spaces = select(
    {},
    {
      ariaLabel: "Namespace",
      onchange: () => go(amended({ namespace: spaces.value, entity: "", around: "" })),
    },
  );
  const text = searchBox("Search the graph", {
    oninput: debounced(signal, 150, () => amend({ q: text.value, entity: "" })),
  });
  const around = button("", () => go(amended({ around: "", depth: "" })), "around", {
    ariaPressed: true,
    title: "Show the whole graph",
  });
  const depth = select(
    { 1: "1 step", 2: "2 steps", 3: "3 steps" },
    { ariaLabel: "Depth", onchange: () => amend({ depth: depth.value }) },
  );
  const [side, notice, totals] = [h("aside.side"), h(".cover", { hidden: true }), h("small.totals")];
  const toolbar = h(
    ".toolbar",
    [spaces, text, around, depth, h(".grow")],
    button("Undo", undo, "quiet"),
    button("Ingest", open(ingest)),
    button("Import", open(importPack)),
    button("Export", open(exportPack)),
    button("New fact", open(remember), "primary", { "data-shortcut": "n" }),
  );
  graph.element.append(totals, notice);
  fill(root, toolbar, h(".panes", graph.element, side));

  function cover(content) {
    notice.hidden = !content;
    fill(notice, content);
  }

  function showPanel() {
    if (!namespace || !isNewPanel([namespace, params.entity, params.entity || params.q])) return;
    const panel = h(".scroll.padded.stack");
    fill(side, panel);
    const show = params.entity ? showEntity : params.q ? showRecall : showHealth;
    refreshPanel = show(panel, next(), { ...params, namespace, graph }, changed);
  }

  // The map is read again only when the counts or the history of changes say that it may differ.
  const refresh = poll(
    signal,
    2000,
    async () => {
      const asked = params;
      const listed = await records("graph namespaces", {}, { signal });
      namespace = asked.namespace ?? listed.find((each) => each.current).namespace;
      if (isNewList(listed))
        fill(
          spaces,
          listed.map((each) =>
            h("option", { value: each.namespace }, `${each.namespace} (${number(each.entities)})`),
          ),
        );
      spaces.value = namespace;
      showPanel();
      const history = await records("curate history", { namespace, limit: 20 }, { signal });
      const view = { namespace: [namespace], around: asked.around, depth: asked.depth };
      if (!isNewMap([listed, history, view])) return;
      refreshPanel();
      const { records: map, warnings } = await ask("graph map", view, { signal });
      const { entity: nodes = [], relation: edges = [] } = Object.groupBy(map, (each) => each.type);
      graph.setGraph(nodes, edges, isNewView(view));
      graph.mark(params.entity, params.q);
      write(
        totals,
        `${warnings.length ? "The best connected " : ""}${count(nodes.length, "entity", "entities")}, ${count(edges.length, "relation")}`,
      );
      const advice =
        "Agents add to it with `aidex graph remember`. Or fill it now from your code, notes or transcripts.";
      cover(
        !nodes.length &&
          empty("Nothing is known here yet", advice, button("Ingest…", open(ingest), "primary")),
      );
    },
    (error) => {
      isNewMap(null);
      cover(failed(error));
    },
  );

  return (given) => {
    params = given;
    if (document.activeElement !== text) text.value = params.q ?? "";
    Object.assign(around, { hidden: !params.around, textContent: `Around ${params.around} ✕` });
    Object.assign(depth, { hidden: !params.around, value: params.depth ?? 1 });
    namespace = params.namespace ?? namespace;
    graph.mark(params.entity, params.q);
    showPanel();
    refresh();
  };
}
